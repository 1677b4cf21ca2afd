import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from training_samples import plain_recurrence

from salstm.config import Config
from salstm.training.network import StackLSTM
from salstm.training.recurrence import pop_sources, recur

# Nested and adjacent marks, a POP at the start, a stray one, and a new file while a bracket is open.
IDS = np.array([[16, 65, 18, 19, 17, 17, 20, 1, 21, 66, 14, 15], [15, 65, 16, 16, 66, 17, 17, 20, 67, 68, 21, 69]])


def check(run, alpha, head, dtype, ids=IDS):
    """Values and all gradients, against autograd through the plain loop."""
    torch.manual_seed(0)
    gates = {"summarization": 4, "fully_connected": 1, "max_pooling": 0}[alpha]
    shapes = [(*ids.shape, 2, 4, head), (2, 4, head, head)]
    shapes += [(2, gates, head, head), (2, gates, head, head), (2, gates, head)] * bool(gates)
    x, *weights = inputs = [(torch.randn(shape, dtype=dtype) * 0.4).requires_grad_() for shape in shapes]
    direction = torch.randn(*ids.shape, 2, head, dtype=dtype)
    ours, plain = (
        (hidden, *torch.autograd.grad(hidden, inputs, direction, materialize_grads=True))
        for hidden in (run(x, torch.from_numpy(pop_sources(ids)), *weights), plain_recurrence(x, ids, alpha, *weights))
    )
    torch.testing.assert_close(ours, plain)


def test_pop_sources():
    assert pop_sources(IDS)[0].tolist() == [-2, -2, -2, 1, -1, -1, -2, -2, -1, -2, -2, 9]


@pytest.mark.parametrize("alpha", ["summarization", "fully_connected", "max_pooling"])
@pytest.mark.parametrize("ids", [IDS, IDS[:1], np.full((2, 3), 65)], ids=["batch", "one_row", "no_pops"])
def test_batched_loop_matches_the_plain_one(alpha, ids):
    check(lambda x, sources, *weights: recur(x, sources, alpha, *weights), alpha, 5, torch.float64, ids)


def test_one_head_without_a_stack_is_torch_lstm():
    layer = StackLSTM(Config(width=200, head=200, stack=False), inputs=7)
    lstm = torch.nn.LSTM(7, 200, batch_first=True)
    weights = {"weight_ih_l0": layer.input.weight, "weight_hh_l0": layer.recurrent.flatten(0, 2)}
    lstm.load_state_dict(weights | {"bias_ih_l0": layer.input.bias, "bias_hh_l0": torch.zeros(800)})
    x = torch.randn(*IDS.shape, 7)
    torch.testing.assert_close(layer(x, torch.from_numpy(pop_sources(IDS))), lstm(x)[0])


def kernel_matches():
    from salstm.training.kernel import recur_on_gpu

    check(recur_on_gpu, "summarization", 16, torch.float32)


def kernel_compiles():
    from triton import compile
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource

    from salstm.training import kernel

    sizes = {"STEPS": 4096, "HEADS": 8, "HEAD": 64}
    types = dict.fromkeys(["X", "WA", "UA", "H_IN", "SUMS", "ALPHA_SUMS", "D_SUMS", "D_ALPHA"], "*bf16")
    types |= {"SOURCES": "*i32"} | dict.fromkeys(sizes, "constexpr")
    for function in kernel._forward, kernel._backward:
        source = ASTSource(function, {name: types.get(name, "*fp32") for name in function.arg_names}, sizes)
        assert compile(source, GPUTarget("cuda", 90, 32), {"num_warps": kernel._WARPS}).asm["cubin"]


@pytest.mark.skipif(sys.platform != "linux", reason="Triton is built for Linux only")
@pytest.mark.parametrize(("function", "interpret"), [("kernel_matches", "1"), ("kernel_compiles", "0")])
def test_triton(function, interpret, tmp_path):
    """In a process of its own, because Triton chooses between interpreter and compiler as it is imported."""
    environment = os.environ | {"TRITON_INTERPRET": interpret, "TRITON_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", f"import test_recurrence; test_recurrence.{function}()"]
    done = subprocess.run(command, cwd=os.path.dirname(__file__), env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
