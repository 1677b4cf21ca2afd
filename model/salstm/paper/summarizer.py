"""A network that describes a method in words: an encoder of its stream, and an LSTM decoder with attention."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, takewhile

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from salstm.paper.batches import in_batches, pad
from salstm.paper.encoders import SequenceEncoder, tensor
from salstm.paper.fitting import Example, Learner, bias_by_frequency
from salstm.paper.recipe import Recipe
from salstm.paper.records import Record
from salstm.paper.trees import MAX_STREAM, flatten, terminal, text_of
from salstm.paper.words import BOUNDARY, FIRST_WORD, PADDING, WordIds, Words
from salstm.training.loss import logit_loss

MAX_SUMMARY = 30  # words
# TL-CodeSum has these in place of literals, so all code gets them.
PLACEHOLDERS = {"_NUM": r"\.?\d", "_STR": r"\w{0,2}[\"']", "_BOOL": r"(?i:true|false)\Z"}
_NAME = re.compile(r"[^\W\d]\w*\Z")
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z\d]+|\d+")

_State = tuple[Tensor, Tensor]


def stream(record: Record) -> list[str]:
    return list(map(_without_literal, islice(flatten(record.code, record.language, method=True), MAX_STREAM)))


def with_names_split(program: Sequence[str]) -> Iterator[str]:
    return chain.from_iterable(map(_name_parts, program))


@lru_cache(1 << 16)
def _without_literal(word: str) -> str:
    text = text_of(word) or ""
    found = (name for name, pattern in PLACEHOLDERS.items() if text == name or re.match(pattern, text))
    return terminal("literal", name) if (name := next(found, None)) else word


@lru_cache(1 << 16)
def _name_parts(word: str) -> list[str]:
    text = text_of(word) or ""
    parts = _NAME_PART.findall(text) if _NAME.match(text) and text not in PLACEHOLDERS else []
    return [terminal("part", part.lower()) for part in parts] or [word]


def as_read(program: Sequence[str], recipe: Recipe) -> list[str]:
    return list(with_names_split(program) if recipe.network.split_names else program)


class Summarizer(Learner):
    def __init__(self, recipe: Recipe, words: Words, summary_words: Words) -> None:
        super().__init__()
        width = recipe.network.width
        self.recipe, self.words, self.targets = recipe, words, summary_words
        self.encoder = SequenceEncoder(recipe.network, words.size, recipe.training.dropout)
        self.embedding = nn.Embedding(summary_words.size, width)
        self.decoder = nn.LSTM(width, width, batch_first=True)
        self.query = nn.Linear(width, width, bias=False)
        self.merge = nn.Linear(2 * width, width)
        self.output = nn.Linear(width, summary_words.size)

    def prime(self, examples: Sequence[Example]) -> None:
        bias_by_frequency(self.output, np.concatenate([np.append(example.target, BOUNDARY) for example in examples]))

    def loss(self, examples: Sequence[Example]) -> Tensor:
        streams, summaries = zip(*examples, strict=True)
        words = tensor(pad([np.array([BOUNDARY, *summary, BOUNDARY]) for summary in summaries]))
        features, _ = self._decode(words[:, :-1], *self._read(streams))
        real = words[:, 1:] != PADDING
        return logit_loss(self.output(features[real]), words[:, 1:][real])

    @torch.no_grad()
    def predict(self, programs: Sequence[Sequence[str]]) -> list[list[str]]:
        """The words of each program's summary, chosen greedily."""
        window = self.recipe.training.window
        return in_batches(self._write, [self.words.encode(as_read(words, self.recipe)[:window]) for words in programs])

    def _write(self, streams: list[WordIds]) -> list[list[str]]:
        memory, real, state = self._read(streams)
        written = tensor(np.full((len(streams), 1), BOUNDARY))
        while written.shape[1] <= MAX_SUMMARY and not (written[:, 1:] == BOUNDARY).any(1).all():
            features, state = self._decode(written[:, -1:], memory, real, state)
            logits = self.output(features)
            logits[..., :BOUNDARY] = logits[..., BOUNDARY + 1 : FIRST_WORD] = -torch.inf  # no word, or an unknown one
            written = torch.cat([written, logits.argmax(2)], 1)
        return [self.targets.decode(takewhile(BOUNDARY.__ne__, row)) for row in written[:, 1:].tolist()]

    def _read(self, streams: Sequence[WordIds]) -> tuple[Tensor, Tensor, _State]:
        """The encoder's states, which of them are not padding, and the decoder's first state."""
        memory = self.encoder(ids := pad(streams))
        last = memory[range(len(ids)), [len(row) - 1 for row in streams]][None]
        return memory, (tensor(ids) != PADDING)[:, None], (last, last)

    def _decode(self, words: Tensor, memory: Tensor, real: Tensor, state: _State) -> tuple[Tensor, _State]:
        with torch.autocast(words.device.type, enabled=False):  # each new shape would cost a new bfloat16 kernel
            hidden, state = self.decoder(self.embedding(words), state)
            context = functional.scaled_dot_product_attention(self.query(hidden), memory, memory, real, scale=1)
        return self.merge(torch.cat([hidden, context], 2)).tanh(), state
