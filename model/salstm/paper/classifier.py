"""A network that gives a program a label."""

from collections.abc import Sequence
from itertools import islice

import torch
from torch import Tensor, nn
from torch.nn import functional

from salstm.paper.batches import in_batches, pad
from salstm.paper.encoders import SequenceEncoder, TreeEncoder, tensor
from salstm.paper.fitting import Example, Learner
from salstm.paper.recipe import Recipe
from salstm.paper.records import Record
from salstm.paper.trees import MAX_STREAM, flatten
from salstm.paper.words import FIRST_WORD, PADDING, UNKNOWN, WordIds, Words


def stream(record: Record) -> list[str]:
    return list(islice(flatten(record.code, record.language), MAX_STREAM))


def as_read(program: Sequence[str], recipe: Recipe) -> Sequence[str]:
    return program if recipe.network.kind == "tree-lstm" else program[: recipe.training.window]


class Classifier(Learner):
    def __init__(self, recipe: Recipe, words: Words, labels: Words) -> None:
        super().__init__()
        shape = recipe.network
        self.recipe, self.words, self.targets = recipe, words, labels
        self._tree = shape.kind == "tree-lstm"
        self.encoder = (TreeEncoder if self._tree else SequenceEncoder)(shape, words.size, recipe.training.dropout)
        self.output = nn.Linear(shape.width, len(labels.words))

    def forward(self, streams: Sequence[WordIds]) -> Tensor:
        """Logits [batch, labels]."""
        ids = pad(streams)
        states = self.encoder(ids)
        if self.recipe.network.pooled:
            counted = (ids == UNKNOWN) | (ids >= FIRST_WORD) if self._tree else ids != PADDING
            features = states.masked_fill(tensor(counted)[..., None] == 0, -1).max(1).values
        elif self._tree:
            features = states[:, 0]
        else:
            features = states[range(len(ids)), [len(row) - 1 for row in streams]]
        logits: Tensor = self.output(features)
        return logits.float()

    def loss(self, examples: Sequence[Example]) -> Tensor:
        streams, labels = zip(*examples, strict=True)
        return functional.cross_entropy(self(streams), tensor(pad(labels)[:, 0] - FIRST_WORD))

    @torch.no_grad()
    def predict(self, programs: Sequence[Sequence[str]]) -> list[tuple[str, float]]:
        """The likeliest label of each program, and its probability."""

        def best(streams: list[WordIds]) -> list[tuple[str, float]]:
            shares, labels = self(streams).softmax(1).max(1)
            return [
                (self.targets.words[label], share)
                for label, share in zip(labels.tolist(), shares.tolist(), strict=True)
            ]

        return in_batches(best, [self.words.encode(as_read(program, self.recipe)) for program in programs])
