"""Networks that read a batch of streams: the SA-LSTM, which without its stack is an LSTM, and a Tree-LSTM."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from salstm.config import Config
from salstm.paper.batches import tree_of
from salstm.paper.recipe import ALPHAS, Shape
from salstm.paper.words import WordIds
from salstm.training import hardware
from salstm.training.network import StackLSTM
from salstm.training.recurrence import pop_sources


def tensor(values: NDArray[np.integer]) -> Tensor:
    return torch.from_numpy(values.astype(np.int64)).to(hardware.device())


class SequenceEncoder(nn.Module):
    def __init__(self, shape: Shape, ids: int, dropout: float) -> None:
        super().__init__()
        alpha = ALPHAS.get(shape.kind)
        config = Config(width=shape.width, head=shape.width, stack=bool(alpha), alpha=alpha or "summarization")
        self.embedding = nn.Sequential(nn.Embedding(ids, shape.width), nn.Dropout(dropout))
        self.layers = nn.ModuleList(StackLSTM(config) for _ in range(shape.layers))

    def forward(self, ids: WordIds) -> Tensor:
        """Hidden states [batch, time, width]."""
        states: Tensor = self.embedding(tensor(ids))
        sources = tensor(pop_sources(ids))
        for layer in self.layers:
            states = layer(states, sources)
        return states


class TreeEncoder(nn.Module):
    """The child-sum Tree-LSTM of Tai, Socher and Manning (2015). It takes a whole depth at a time, deepest first."""

    def __init__(self, shape: Shape, ids: int, dropout: float) -> None:
        super().__init__()
        self.width = width = shape.width
        self.embedding = nn.Sequential(nn.Embedding(ids, width), nn.Dropout(dropout))
        self.input = nn.Linear(width, 4 * width)  # the gates i, o and u, then f
        self.from_children = nn.Linear(width, 3 * width, bias=False)
        self.from_child = nn.Linear(width, width, bias=False)
        nn.init.constant_(self.input.bias[3 * width :], 1)

    def forward(self, ids: WordIds) -> Tensor:
        """Hidden states [batch, time, width]: each node's at its position, and zeros at the brackets."""
        levels, parents = tree_of(ids)
        nodes, width = np.concatenate(levels), self.width
        inputs = self.input(self.embedding(tensor(ids.ravel()[nodes]))).float().split(list(map(len, levels)))
        h = c = inputs[0].new_zeros(0, width)
        below, states = nodes[:0], []
        with torch.autocast(h.device.type, enabled=False):  # each new shape would cost a new bfloat16 kernel
            for level, gates in zip(levels[::-1], inputs[::-1], strict=True):
                parent, zeros = tensor(np.searchsorted(level, parents[below])), h.new_zeros(len(level), width)
                gates, forget = gates.split([3 * width, width], 1)
                kept = zeros.index_add(0, parent, (forget.index_select(0, parent) + self.from_child(h)).sigmoid() * c)
                i, o, u = (gates + self.from_children(zeros.index_add(0, parent, h))).chunk(3, 1)
                c = i.sigmoid() * u.tanh() + kept
                h, below = o.sigmoid() * c.tanh(), level
                states.append(h)
        placed: Tensor = h.new_zeros(ids.size, width).index_copy(0, tensor(nodes), torch.cat(states[::-1]))
        return placed.view(*ids.shape, width)
