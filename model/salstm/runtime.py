"""A model loaded for inference: its stages on ONNX Runtime, and its recurrences in NumPy."""

import os
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from salstm.modelfile import BUNDLED, load_model
from salstm.stream import Vocabulary
from salstm.tensorfile import Tensors

# Otherwise importing it stores an id for the machine, and starts a thread that reports to its makers over HTTPS.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

onnxruntime.disable_telemetry_events()  # for builds that report through Windows
# All stages share one arena. With none, their passing arrays fragment the heap; with one each, the arenas add up.
_ARENA = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR
onnxruntime.create_and_register_allocator(
    onnxruntime.OrtMemoryInfo("Cpu", _ARENA, 0, onnxruntime.OrtMemType.DEFAULT), None
)

Floats = NDArray[np.float32]


class Runtime:
    def __init__(self, path: Path = BUNDLED) -> None:
        model = load_model(path)
        self.config, weights = model.config, model.weights
        self.vocabulary = Vocabulary(model.pieces)
        self._stages = [_session(graph, weights) for graph in model.graphs]
        self._embedding = weights["embedding"]  # its scales are not needed: the first stage normalises each row
        self._nodes = weights["nodes.weight"].astype(np.float32), weights["nodes.bias"].astype(np.float32)
        self.cells = [
            Cell(self.config.alpha, weights, f"layers.{index}.")
            for index, kind in enumerate(self.config.layers)
            if kind == "S"
        ]

    def embed(self, ids: list[int]) -> Floats:
        embeddings: Floats = self._embedding[ids].astype(np.float32)
        return embeddings

    def run(self, stage: int, inputs: dict[str, Floats]) -> list[Floats]:
        """The outputs of a stage, in the order that `salstm.graphs` lists them, with `y` last."""
        outputs: list[Floats] = self._stages[stage].run(None, inputs)
        return outputs

    def next_nodes(self, features: Floats, language: str) -> list[tuple[str, float]]:
        """The node types that may start at the next token, likeliest first."""
        outputs = self.config.node_outputs(language)
        logits = self._nodes[0][outputs] @ features + self._nodes[1][outputs]
        shares = np.exp(logits - np.logaddexp.reduce(logits)).tolist()
        return sorted(zip(self.config.nodes.get(language, ()), shares, strict=True), key=lambda pair: -pair[1])


def _session(graph: bytes, weights: Tensors) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a second thread gains nothing on so few rows, and spins while it waits
    options.log_severity_level = 3
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False  # shapes vary; these would only hold memory
    options.add_session_config_entry("session.use_env_allocators", "1")
    options.add_session_config_entry("session.use_device_allocator_for_initializers", "1")
    # Processors without VNNI add pairs of signed int8 products in 16 bits, which overflows; this avoids that kernel.
    options.add_session_config_entry("session.x64quantprecision", "1")
    names = sorted(
        {name.decode() for name in re.findall(rb"(?:layers|embedding|gain)[a-z0-9.]*", graph)} & set(weights)
    )
    arrays = [np.ascontiguousarray(weights[name].T) for name in names]
    options.add_external_initializers(names, [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in arrays])
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"], enable_fallback=False)


class Cell:
    """One SA-LSTM layer's step. A state is [2, heads, head]: h, then c."""

    def __init__(self, alpha: str, weights: Tensors, prefix: str) -> None:
        def matrix(name: str) -> Floats:  # [gates, heads, head in, head out]
            return np.ascontiguousarray(weights[prefix + name].transpose(1, 0, 3, 2), np.float32)

        self._alpha, self._recurrent = alpha, matrix("recurrent")
        if prefix + "alpha_bias" in weights:
            self._alpha_input, self._alpha_recurrent = matrix("alpha_input"), matrix("alpha_recurrent")
            self._alpha_bias = weights[prefix + "alpha_bias"].transpose(1, 0, 2).astype(np.float32)
        # sigmoid(x) = (tanh(x / 2) + 1) / 2, so one tanh serves the gates i, f, g and o.
        self._slope = np.empty(self._recurrent.shape[:3], np.float32)
        self._slope[:] = np.array([0.5, 0.5, 1, 0.5])[:, None, None]
        self._offset = 1 - self._slope

    def step(self, gates: Floats, before: Floats, popped: Floats | None, after: Floats) -> None:
        """`gates` is [4, heads, head]; `popped` is the state saved at the PUSH, if this token is a POP."""
        h = before[0] if popped is None else self._merge(popped, before[0], after)
        self._update(gates + _times(h, self._recurrent), before[1], after)

    def _merge(self, popped: Floats, h: Floats, scratch: Floats) -> Floats:
        merged: Floats = scratch[0]
        if self._alpha == "max_pooling":
            np.maximum(h, popped[0], out=merged)
        else:
            gates = _times(h, self._alpha_input) + _times(popped[0], self._alpha_recurrent) + self._alpha_bias
            if self._alpha == "summarization":
                self._update(gates, popped[1], scratch)
            else:
                merged[:] = gates[0]
        return merged

    def _update(self, gates: Floats, c: Floats, after: Floats) -> None:
        gates *= self._slope
        np.tanh(gates, gates)
        gates *= self._slope
        gates += self._offset
        i, f, g, o = gates
        c = np.add(f * c, i * g, after[1])
        np.multiply(o, np.tanh(c), after[0])


def _times(h: Floats, matrices: Floats) -> Floats:
    product: Floats = np.matmul(h[:, None], matrices)[:, :, 0]
    return product
