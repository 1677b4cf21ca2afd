"""The network's state for each document, kept segment by segment and resumed from where the text changed.

A segment that was read after other text than now precedes it is nearly right, so it is spliced in as it is and the
answer goes out at once. Reading it again, to make the state exact, waits until the user pauses.
"""

from collections import Counter, OrderedDict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from salstm.rows import ROOT, Checkpoint, Rows
from salstm.runtime import Floats, Runtime
from salstm_lsp.engine.steps import Steps
from salstm_lsp.engine.windows import MAX_WINDOW_IDS, Window, unpack

MAX_STORED_IDS = 48_000  # over all documents, at about 700 bytes each
_URGENT_IDS = 512  # the most that is read while a request waits; past that, it gets a shorter context
_SLICE_IDS = 32
_ROWS = 512
_SPARE_ROWS = 224  # what one request may add

SegmentKey = tuple[bytes, int]  # its ids, and how often they came earlier in the window


class Segment(NamedTuple):
    history: int  # a hash of all that was read before it
    keys_and_values: NDArray[np.int8]
    scales: Floats
    end: Checkpoint

    @property
    def size(self) -> int:
        return int(self.scales.shape[2])


Shelf = dict[SegmentKey, Segment]


class Reader:
    """Rows that follow a run of segments."""

    def __init__(self, runtime: Runtime) -> None:
        self.rows = Rows(runtime, _ROWS, MAX_WINDOW_IDS)
        self.shelf: Shelf = {}
        self.keys: list[SegmentKey] = []
        self._segments: list[Segment] = []
        self._histories = [0]

    @property
    def exact(self) -> bool:
        return all(
            segment.history == history for segment, history in zip(self._segments, self._histories, strict=False)
        )

    def load(self, shelf: Shelf, keys: Sequence[SegmentKey], *, exact: bool) -> Iterator[None]:
        """Follow these segments. Those that the shelf lacks, or with `exact` holds only nearly right, are read."""
        kept = 0
        while shelf is self.shelf and kept < min(len(keys), len(self.keys)) and keys[kept] == self.keys[kept]:
            if exact and self._segments[kept].history != self._histories[kept]:
                break
            kept += 1
        if kept < len(self.keys):
            del self.keys[kept:], self._segments[kept:], self._histories[kept + 1 :]
            self._resume(())
        self.shelf = shelf
        for key in keys[kept:]:
            segment = shelf.get(key)
            if segment is None or (exact and segment.history != self._histories[-1]):
                segment = shelf[key] = yield from self._read_segment(key[0])
            self.keys.append(key)
            self._histories.append(hash((self._histories[-1], segment.history, key[0])))
            self._resume([segment])

    def read(self, ids: Sequence[int]) -> Steps[list[int]]:
        """The rows for `ids`, after the segments, with room left for a search."""
        path = self.rows.follow(ids)
        if len(self.rows) + len(ids) - len(path) > _ROWS - _SPARE_ROWS:
            self.rows.prune(path[-1] if path else ROOT)
            path = self.rows.follow(ids)
        while len(path) < len(ids):
            path += self.rows.read([ids[len(path) : len(path) + _SLICE_IDS]], path[-1] if path else ROOT)[0]
            yield
        return path

    def _read_segment(self, packed: bytes) -> Steps[Segment]:
        path = yield from self.read(unpack(packed))
        exported = self.rows.export(path)
        scales = np.abs(exported).max(3, keepdims=True) / 127 + 1e-20
        quantized = np.rint(exported / scales).astype(np.int8)
        return Segment(self._histories[-1], quantized, scales, self.rows.checkpoint(path[-1]))

    def _resume(self, added: Sequence[Segment]) -> None:
        kept = sum(len(key[0]) for key in self.keys[: len(self._segments)]) // 2
        self._segments += added
        more = [segment.keys_and_values * segment.scales for segment in added]
        self.rows.resume(kept, more, self._segments[-1].end if self._segments else None)


class Reading:
    """One reader stays at the cursor to answer; the other reads ahead, and makes exact, in the background."""

    def __init__(self, runtime: Runtime) -> None:
        self._front, self._back = Reader(runtime), Reader(runtime)
        self._shelves: OrderedDict[tuple[object, int, bool], Shelf] = OrderedDict()  # least recently used first

    def reach(self, owner: object, window: Window, more: Sequence[int] = ()) -> Steps[tuple[Rows, list[int]]]:
        """The rows after a window's last segment, to its end and on through `more`, as soon as may be."""
        shelf, keys = self._shelf(owner, window.number), _keys(window)
        if _missing(shelf, keys) > _URGENT_IDS:
            # Make do with the header and the nearest lines, on a shelf of their own.
            shelf, near, size = self._shelf(owner, window.number, rough=True), len(keys), 0
            while near > 1 and size < _URGENT_IDS * 2 // 3:
                near -= 1
                size += len(keys[near][0]) // 2
            while near > 1 and keys[near - 1] in shelf:
                near -= 1
            keys = [keys[0], *keys[near:]]
        yield from self._front.load(shelf, keys, exact=False)
        path = yield from self._front.read([*window.rest, *more])
        return self._front.rows, path

    def is_read(self, owner: object, window: Window) -> bool:
        return _missing(self._shelves.get((owner, window.number, False), {}), _keys(window)) <= _URGENT_IDS

    def read_ahead(self, owner: object, window: Window) -> Iterator[None]:
        """Read what has never been read, so that a jump into this window is quick. It must be whole."""
        shelf, keys = self._shelf(owner, window.number), _keys(window)
        if _missing(shelf, keys):
            yield from self._back.load(shelf, keys, exact=False)
        for key in shelf.keys() - {*keys, *self._front.keys}:
            del shelf[key]

    def make_exact(self, owner: object, window: Window) -> Steps[bool]:
        """Give the cursor the state of a fresh reading, and say whether it had another."""
        shelf, keys = self._shelf(owner, window.number), _keys(window)
        if self._front.shelf is shelf and self._front.keys == keys and self._front.exact:
            return False
        yield from self._back.load(shelf, keys, exact=True)
        yield from self._back.read(window.rest)
        self._front, self._back = self._back, self._front
        self._back.rows.prune(ROOT)  # its guesses are of no more use, and their predictions are large
        return True

    def forget(self, owner: object) -> None:
        for key in [key for key in self._shelves if key[0] is owner]:
            del self._shelves[key]

    def _shelf(self, owner: object, number: int, *, rough: bool = False) -> Shelf:
        key = owner, number, rough
        if key not in self._shelves:
            stored = sum(segment.size for shelf in self._shelves.values() for segment in shelf.values())
            while stored > MAX_STORED_IDS - MAX_WINDOW_IDS:
                stored -= sum(segment.size for segment in self._shelves.popitem(last=False)[1].values())
            self._shelves[key] = {}
        self._shelves.move_to_end(key)
        shelf = self._shelves[key]
        if len(shelf) > MAX_WINDOW_IDS // 24:  # edits without a pause leave old versions behind
            for old in shelf.keys() - {*self._front.keys, *self._back.keys}:
                del shelf[old]
        return shelf


def _keys(window: Window) -> list[SegmentKey]:
    seen: Counter[bytes] = Counter()
    keys = []
    for segment in window.segments:
        keys.append((segment, seen.get(segment, 0)))
        seen[segment] = keys[-1][1] + 1
    return keys


def _missing(shelf: Shelf, keys: Sequence[SegmentKey]) -> int:
    return sum(len(key[0]) for key in keys if key not in shelf) // 2
