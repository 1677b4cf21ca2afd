"""Which ids the network reads before a cursor: a function of the text and the cursor alone.

The network was trained on 4,096 ids at a time, and its state drifts beyond that: sliding one window down a long file
gets a fifth fewer names right than starting afresh. So a long file is read in overlapping windows, and each but the
first begins with the top of the file and the statements that enclose its start.
"""

import re
from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from salstm.stream import Ids, Vocabulary
from salstm_lsp.engine.document import Document
from salstm_lsp.engine.passages import standalone

FIRST_IDS = 3800  # passages that begin within this many ids are read from the top of the file
STRIDE_IDS = 2300  # each further window serves this many,
OVERLAP_IDS = 1500  # and reads at least this many before them
MAX_WINDOW_IDS = 6000
MAX_SEGMENT_IDS = 96
_TOP_IDS = 400
_MIN_SEGMENT_IDS, _LONG_SEGMENT_IDS = 28, 64
_COMMENTS = re.compile(rb"\n*\x1e[^\x1f]*\x1f|\n+\x1a[^\x1b]*\x1b")  # with a module's docstring


class Window(NamedTuple):
    """Segments are runs of a few lines, as packed ids: the unit in which reading is stored and reused."""

    number: int
    segments: tuple[bytes, ...]
    rest: tuple[int, ...]  # the ids after the last whole segment


class Windows:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._breaks_line = np.array([piece.startswith(b"\n") for piece in vocabulary.pieces])
        self._whole_segments = lru_cache(256)(self._split_all)
        self._top = lru_cache(4)(self._first_code)
        self._encode = lru_cache(16)(lambda marked: vocabulary.encode_marked(marked).tobytes())

    def at(self, document: Document, passages: int, marked: bytes) -> Window:
        """The window for `marked`, the text so far of the passage after the first `passages`."""
        number = number_of(document.edge(passages)[1])
        parts = [self._encode(document.header)]
        first = 0
        if number:
            anchor = FIRST_IDS + (number - 1) * STRIDE_IDS - OVERLAP_IDS
            first = min(passages, bisect_right(document.passages, anchor, key=lambda passage: passage.offset)) - 1
        if first > 0:
            heads, text = standalone(document.passages[first].marked, document.passages[first].before)
            top = b"".join(passage.marked for passage in document.passages[: min(first, 4)])[: 20 * _TOP_IDS]
            parts += self._top(top), self._encode(heads + text)
            first += 1
        parts += [passage.ids.tobytes() for passage in document.passages[first:passages]]
        segments = [segment for part in parts for segment in self._whole_segments(part)]
        *whole, rest = self._split(self._vocabulary.encode_marked(marked)[-MAX_WINDOW_IDS:])
        segments += whole
        excess = sum(map(len, segments)) // 2 - MAX_WINDOW_IDS
        while excess > 0:  # only a vast passage gets here
            excess -= len(segments.pop(1)) // 2
        return Window(number, tuple(segments), tuple(unpack(rest)))

    def _first_code(self, top: bytes) -> bytes:
        """A file's first lines of code, which hold its imports."""
        ids = self._vocabulary.encode_marked(_COMMENTS.sub(b"", top))[:_TOP_IDS]
        return ids[: max(np.flatnonzero(self._breaks_line[ids]), default=0)].tobytes()

    def _split_all(self, packed: bytes) -> list[bytes]:
        return [segment for segment in self._split(np.frombuffer(packed, np.uint16)) if segment]

    def _split(self, ids: Ids) -> list[bytes]:
        """Cuts come before line breaks chosen by the ids just before, so after an edit they soon fall as they did."""
        values, cuts = ids.tolist(), [0]
        for at in (*np.flatnonzero(self._breaks_line[ids]).tolist(), len(values)):
            while at - cuts[-1] > MAX_SEGMENT_IDS:
                cuts.append(cuts[-1] + MAX_SEGMENT_IDS)
            size = (at - cuts[-1]) * (at < len(values))
            if size >= _LONG_SEGMENT_IDS or (size >= _MIN_SEGMENT_IDS and sum(values[at - 5 : at]) % 3 == 0):
                cuts.append(at)
        return [ids[start:stop].tobytes() for start, stop in zip(cuts, [*cuts[1:], None], strict=True)]


def number_of(offset: int) -> int:
    """The window that serves a passage which begins after `offset` ids."""
    return 0 if offset < FIRST_IDS else 1 + (offset - FIRST_IDS) // STRIDE_IDS


def unpack(segment: bytes) -> list[int]:
    return memoryview(segment).cast("H").tolist()
