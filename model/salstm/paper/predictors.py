"""Networks that predict the next word of the stream."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from salstm.paper.batches import pad, tree_of
from salstm.paper.encoders import SequenceEncoder, tensor
from salstm.paper.fitting import Example, Learner, bias_by_frequency
from salstm.paper.recipe import Recipe
from salstm.paper.words import PADDING, UNKNOWN, WordIds
from salstm.training.loss import logit_loss

POINTER_WINDOW = 50


class Predictor(Learner):
    """Its ids come from `Words.encode_openly`."""

    def __init__(self, recipe: Recipe, size: int) -> None:
        super().__init__()
        self.size = size
        self.encoder = SequenceEncoder(recipe.network, size, recipe.training.dropout)
        self.output = nn.Linear(recipe.network.width, size)

    def prime(self, examples: Sequence[Example]) -> None:
        bias_by_frequency(self.output, self._closed(np.concatenate([example.ids for example in examples])))

    def loss(self, examples: Sequence[Example]) -> Tensor:
        ids = pad([example.ids for example in examples])
        targets = tensor(self._closed(ids[:, 1:]))
        real = targets != PADDING
        return logit_loss(self.output(self._states(ids[:, :-1])[real]), targets[real])

    @torch.no_grad()
    def ranks(self, streams: Sequence[WordIds]) -> list[WordIds]:
        """For each stream, the rank of every word but the first, from 1 on; 0 if the network cannot give the word."""
        ids = pad(streams)
        # One array, made first. A small one kept between each two streams' scores would fragment the heap by gigabytes.
        ranks = [row[1 : len(stream)] for row, stream in zip(np.empty_like(ids), streams, strict=True)]
        for row, states, found in zip(streams, self._states(ids[:, :-1]), ranks, strict=True):
            scores = self._scores(row[:-1], states[: len(row) - 1])
            scores[:, UNKNOWN] = -torch.inf
            targets = tensor(np.where(row[1:] < scores.shape[1], row[1:], UNKNOWN))
            wanted = scores.gather(1, targets[:, None])
            found[:] = ((scores >= wanted).sum(1) * wanted[:, 0].isfinite()).cpu().numpy()
        return ranks

    def _closed(self, ids: WordIds) -> WordIds:
        return np.where(ids < self.size, ids, UNKNOWN)

    def _states(self, ids: WordIds) -> Tensor:
        states: Tensor = self.encoder(self._closed(ids))
        return states

    def _scores(self, ids: WordIds, states: Tensor) -> Tensor:
        """[time, ids], for one stream."""
        scores: Tensor = self.output(states)
        return scores


class PointerMixture(Predictor):
    """After Li, Wang, Lyu and King (2018): an LSTM that attends to its latest states and to that of the parent node,
    and copies a word from the window when the vocabulary lacks it."""

    def __init__(self, recipe: Recipe, size: int) -> None:
        super().__init__(recipe, size)
        width = recipe.network.width
        self.query = nn.Linear(width, width, bias=False)
        self.merge = nn.Linear(3 * width, width)
        self.switch = nn.Linear(2 * width, 1)
        nn.init.constant_(self.switch.bias, -4)  # copying is rare

    def loss(self, examples: Sequence[Example]) -> Tensor:
        ids = pad([example.ids for example in examples])
        features, attention, copying = self._attend(ids[:, :-1], self._states(ids[:, :-1]))
        read, targets = tensor(ids[:, :-1]), tensor(ids[:, 1:])
        found = (attention * (read[:, None] == targets[..., None])).sum(2)
        copied = (targets >= self.size) & (found > 0)
        named = (targets != PADDING) & ~copied
        by_name = logit_loss(self.output(features[named]), tensor(self._closed(ids[:, 1:]))[named]) * named.sum()
        by_name = by_name - functional.logsigmoid(-copying[named]).sum()
        by_copy = -(functional.logsigmoid(copying[copied]) + (found[copied] + 1e-12).log()).sum()
        return (by_name + by_copy) / (targets != PADDING).sum()

    def _scores(self, ids: WordIds, states: Tensor) -> Tensor:
        features, attention, copying = (part[0] for part in self._attend(ids[None], states[None]))
        share = copying.sigmoid()[:, None]
        shares = functional.pad(self.output(features).softmax(1) * (1 - share), (0, len(ids)))
        return shares.index_add(1, tensor(ids), attention * share).log()

    def _attend(self, ids: WordIds, states: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Features for the vocabulary, attention [batch, time, time], and the logit of copying."""
        window = states.new_ones(ids.shape[1], ids.shape[1], dtype=torch.bool).tril().triu(1 - POINTER_WINDOW)
        with torch.autocast(states.device.type, enabled=False):
            attention = (self.query(states) @ states.mT).masked_fill(~window, -torch.inf).softmax(2)
            context = attention @ states
        rows = functional.pad(states.flatten(0, 1), (0, 0, 1, 0))  # zeros first, for what has no parent
        parents = rows.index_select(0, tensor(tree_of(ids)[1] + 1)).view_as(states)
        features = self.merge(torch.cat([states, context, parents], 2)).tanh()
        return features, attention, self.switch(torch.cat([states, context], 2))[..., 0].float()
