"""Small projects and networks for the training tests."""

import json
import random
from dataclasses import replace
from pathlib import Path

import torch

from salstm.config import Config
from salstm.training.network import Network

GOLDEN = json.loads((Path(__file__).parents[1] / "data" / "golden.json").read_text("utf-8"))
BYTES = [bytes([byte]) for byte in range(256)]
SMALL = Config("SAMSM", vocabulary=256, width=32, head=16, queries=2, nodes={"c": ["a", "b"], "java": ["c", "d", "e"]})
VARIANTS = {
    "summarization": SMALL,
    "fully_connected": replace(SMALL, alpha="fully_connected"),
    "max_pooling": replace(SMALL, alpha="max_pooling", layers="SMAM"),
    "no_stack": replace(SMALL, stack=False),
}
RECIPE = """
[network]
layers = "SAM"
width = 32
head = 16

[training]
batch = 4
window = 64
warmup_steps = 5
dropout = 0.1
validations = 2
validation_windows = 2
checkpoint_seconds = 0
"""
_FUNCTIONS = {
    ".py": "def {0}({1}, {2}):\n    if {1} > len({2}) + {1}:\n        return [{1}, {2}, {1}]\n    return None\n\n\n",
    ".c": "int {0}(int {1}, int {2}) {{\n    if ({1} > {2}) {{\n        return {1} - {2} * {1};\n    }}\n}}\n\n",
}


def source_text(seed, suffix=".py"):
    """Code with no long line in common with that of another seed."""
    dice = random.Random(seed)
    names = ([f"{part}_{''.join(dice.choices('abcdefgh', k=6))}" for part in ("get", "x", "y")] for _ in range(4))
    return "".join(_FUNCTIONS[suffix].format(*three) for three in names)


def write_project(folder, files=4, suffix=".py"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "Makefile").touch()
    for index in range(files):
        (folder / f"part{index}{suffix}").write_text(source_text(f"{folder.name}{index}", suffix))
    return folder


def random_network(config):
    """Unlike a new network's, every layer of this one has an effect."""
    torch.manual_seed(0)
    network = Network(config)
    with torch.no_grad():
        for name, parameter in network.named_parameters():
            if name.endswith(
                ("output.weight", "embedding", "gain", "recurrent", "alpha_input", "alpha_bias")
            ) or name.startswith("nodes"):
                parameter.normal_(0, 1 if name == "layers.0.output.weight" else 0.15 if "output" in name else 0.35)
    return network


def plain_recurrence(gates, ids, alpha, recurrent, *alpha_weights):
    """The paper's equation 3, one token at a time, with a real stack."""

    def times(weight, h):
        return torch.einsum("ngoi,ni->ngo", weight, h)

    def cell(sums, c):
        i, f, g, o = sums.unbind(1)
        c = f.sigmoid() * c + i.sigmoid() * g.tanh()
        return o.sigmoid() * c.tanh(), c

    hidden = []
    for row, tokens in zip(gates, ids.tolist(), strict=True):
        h = c = zero = torch.zeros_like(row[0, :, 0])
        stack = []
        for sums, token in zip(row, tokens, strict=True):
            if 1 <= token <= 8:
                stack = []
            elif 14 <= token < 32 and token % 2 == 0:
                stack.append((h, c))
            elif 14 <= token < 32:
                h_begin, c_begin = stack.pop() if stack else (zero, zero)
                if alpha == "max_pooling":
                    h = torch.maximum(h, h_begin)
                else:
                    merged = times(alpha_weights[0], h) + times(alpha_weights[1], h_begin) + alpha_weights[2]
                    h = cell(merged, c_begin)[0] if alpha == "summarization" else merged[:, 0]
            h, c = cell(sums + times(recurrent, h), c)
            hidden.append(h)
    return torch.stack(hidden).unflatten(0, ids.shape)
