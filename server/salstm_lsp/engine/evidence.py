"""What followed, elsewhere, the tokens that stand before the cursor."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from salstm.runtime import Floats
from salstm_lsp.engine.index import CONTEXT, PADDING, Index
from salstm_lsp.engine.lexicon import UNKNOWN, Lexicon, Tokens, distinct

_RUNS = 1, 2, 3, 5, 8  # of tokens in common, just before the cursor
_ALIGNED = (1.6 * 0.87 ** np.arange(CONTEXT)[::-1]).astype(np.float32)  # what a token in common at each place counts
_SHARED_NAME = 0.45  # and what a name in common counts at any place
_MAX_ROWS = 3000
_ROW = np.arange(CONTEXT + 1)

RUN_OF_THREE, SHARE, LIKENESS = _RUNS.index(3), len(_RUNS), len(_RUNS) + 1  # columns
COLUMNS = len(_RUNS) + 3


class Followers:
    """The tokens that followed a context in one source, each with a row of `table`.

    The columns are its share among the places with each length of run in common, its share with the places weighed by
    how alike they are, the greatest such likeness, and the log of its count.
    """

    def __init__(self, rows: Tokens, context: Tokens, lexicon: Lexicon) -> None:
        """Each of `rows` is CONTEXT tokens, of which the last is that of `context`, and the token that followed."""
        before, same = rows[:, :CONTEXT], rows[:, :CONTEXT] == context
        in_context = np.zeros(len(lexicon.is_name), np.bool_)
        in_context[context] = lexicon.is_name[context]
        likeness = same @ _ALIGNED + _SHARED_NAME * np.count_nonzero(in_context[before], 1)
        runs = np.argmin(same[:, ::-1], 1) + CONTEXT * same.all(1)
        self.tokens = distinct(rows[:, CONTEXT])
        size, which = len(self.tokens), self.tokens.searchsorted(rows[:, CONTEXT])
        self.table = np.zeros((size + 1, COLUMNS), np.float32)  # the last row is for tokens that never followed
        lengths = np.searchsorted(_RUNS, runs, "right")
        counts = np.bincount(which * (len(_RUNS) + 1) + lengths, minlength=size * (len(_RUNS) + 1))
        counts = counts.reshape(size, len(_RUNS) + 1)[:, :0:-1].cumsum(1)[:, ::-1]
        totals, weights = counts.sum(0), np.exp(likeness)
        self.table[:size, :SHARE] = counts / (totals + 0.5)
        self.table[:size, SHARE] = np.bincount(which, weights, size) / (weights.sum() + 5)
        np.maximum.at(self.table[:, LIKENESS], which, (likeness / 8).astype(np.float32))
        self.table[:size, -1] = np.log1p(counts[:, 0]) / 3
        self.summary: Floats = np.append(np.log1p(totals[[0, 1, 3]]) / 4, self.table[:, LIKENESS].max()).astype(
            np.float32
        )

    def of(self, tokens: Tokens) -> Floats:
        return self.table[locate(self.tokens, tokens)]

    def column(self, column: int, tokens: Tokens) -> Floats:
        return self.table[:, column].take(locate(self.tokens, tokens))


@dataclass(frozen=True)
class Sources:
    """Where to look: the document, the files most like it, and the whole project."""

    document: Tokens  # begins with PADDING
    cursor: int  # where in it the line being typed breaks off
    related: Tokens
    index: Index
    key: Hashable  # the document's own in the index, which is out of date
    lexicon: Lexicon

    def context(self, back: int = 0) -> Tokens:
        """The tokens before the cursor, or before the place `back` tokens earlier."""
        return self.document[self.cursor - back - CONTEXT : self.cursor - back]

    def followers(self, context: Tokens, limit: int = _MAX_ROWS) -> list[Followers]:
        if context[-1] == UNKNOWN:
            return [Followers(np.empty((0, CONTEXT + 1), np.int32), context, self.lexicon)] * 3
        project = self.index.followers(context, self.key, limit // 6)
        found = _rows_after(self.document, context, limit), _rows_after(self.related, context, limit // 2), project
        return [Followers(rows, context, self.lexicon) for rows in found]


class Mentions:
    """The names in some tokens, with how often and how near to `cursor` each stands above and below it."""

    COLUMNS = 5

    def __init__(self, tokens: Tokens, cursor: int, lexicon: Lexicon) -> None:
        places = np.flatnonzero(lexicon.is_name[tokens])
        names, split = tokens[places], places.searchsorted(cursor)
        self.tokens = distinct(names)
        size, slots = len(self.tokens), np.empty(len(lexicon.is_name), np.int32)
        slots[self.tokens] = np.arange(size)
        which, nearness = slots[names], 1 - np.log1p(np.abs(places - cursor), dtype=np.float32) / 14
        self.table = np.zeros((size + 1, self.COLUMNS), np.float32)
        for column, side in (0, slice(split)), (2, slice(split, None)):
            self.table[:size, column] = np.log1p(np.bincount(which[side], minlength=size)) / 3
            np.maximum.at(self.table[:, column + 1], which[side], nearness[side])
        near = slice(*places.searchsorted([cursor - 150, cursor + 150]))
        self.table[:size, 4] = np.log1p(np.bincount(which[near], minlength=size)) / 2

    def of(self, tokens: Tokens) -> Floats:
        return self.table[locate(self.tokens, tokens)]

    def nearness(self, tokens: Tokens) -> Floats:
        places = locate(self.tokens, tokens)
        nearness: Floats = np.maximum(self.table[places, 1], self.table[places, 3])
        return nearness


def locate(ordered: Tokens, tokens: Tokens) -> NDArray[np.intp]:
    """Where each token stands in `ordered`, or the length of `ordered` if nowhere."""
    places = ordered.searchsorted(tokens)
    if len(ordered):
        places[ordered.take(places, mode="clip") != tokens] = len(ordered)
    return places


def join(parts: Sequence[Tokens]) -> Tokens:
    return np.concatenate([PADDING, *(piece for part in parts for piece in (part, PADDING))])


def _rows_after(tokens: Tokens, context: Tokens, limit: int) -> Tokens:
    """The rows whose last token of context is that of `context`; if there are too many, the likest go first."""
    places = np.flatnonzero(tokens[CONTEXT - 1 : -1] == context[-1])
    for back in range(2, 5):
        if len(places) <= limit:
            break
        alike = tokens[places + (CONTEXT - back)] == context[-back]
        places = places[alike | (np.arange(len(places)) % (1 + 2 * len(places) // limit) == 0)]
    rows: Tokens = tokens.take(places[:: 1 + len(places) // (2 * limit), None] + _ROW)
    return rows.compress(rows[:, CONTEXT] != UNKNOWN, 0)
