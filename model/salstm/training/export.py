"""From the torch network to the serving format, and back."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from salstm.errors import SalstmError
from salstm.graphs import build_graphs
from salstm.languages import LANGUAGES
from salstm.modelfile import ModelFile
from salstm.nodes import node_types
from salstm.tensorfile import Tensors
from salstm.training.network import Network, NodeLayer


def export(network: Network, pieces: Sequence[bytes]) -> ModelFile:
    """Weights that `restore` gave and training left alone come out bit for bit as they went in."""
    weights: Tensors = {}
    for name, tensor in network.state_dict().items():
        value = tensor.float().cpu().numpy()
        if not np.abs(value).max(initial=0) < np.finfo(np.float16).max:
            raise SalstmError(f"Training diverged: {name} has overflowed. Lower `learning_rate`.")
        if value.ndim == 2 and name != "nodes.weight":
            scale = np.maximum(np.abs(value).max(1) / np.float32(127), np.float32(1e-12))
            weights[name], weights[f"{name}.scale"] = np.rint(value / scale[:, None]).astype(np.int8), scale
        else:
            weights[name] = value.astype(np.float16 if value.ndim in (2, 4) else np.float32)
    return ModelFile(network.config, list(pieces), weights, build_graphs(network.config, weights))


def restore(model: ModelFile) -> Network:
    state = {}
    for name, value in model.weights.items():
        if not name.endswith(".scale"):
            scale = model.weights[f"{name}.scale"][:, None] if value.dtype == np.int8 else np.float32(1)
            state[name] = torch.from_numpy(value.astype(np.float32) * scale)
    network = Network(model.config)
    network.load_state_dict(state)
    return network


@torch.no_grad()
def update_node_types(network: Network, languages: Sequence[str]) -> None:
    """Give the node layer the installed grammars' types for these languages. Those that it has keep their weights."""
    old = network.nodes
    nodes = old.config.nodes | {name: node_types(LANGUAGES[name]) for name in languages}
    network.config = replace(old.config, nodes=nodes)
    network.nodes = NodeLayer(network.config)
    outputs = [(language, name) for language, names in nodes.items() for name in names]
    for row, output in enumerate((language, name) for language, names in old.config.nodes.items() for name in names):
        if output in outputs:
            network.nodes.weight[outputs.index(output)] = old.weight[row]
            network.nodes.bias[outputs.index(output)] = old.bias[row]
