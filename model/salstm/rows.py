"""The network's live state, as a tree of rows.

A row is one token read after its parent row. It holds the hidden state of each SA-LSTM layer, the top of the stack (a
link to the row that pushed it, so pushing copies nothing), and a key and value for each attention layer. Typing adds
rows, an edit resumes from an earlier one, and the guesses of a search are short side branches.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from salstm.marks import FILE_STARTS, MARKS
from salstm.runtime import Floats, Runtime

ROOT = 0  # the row before any token
_HIDDEN, _SEEN = np.float32(-1e30), np.float32(0)


class Prediction(NamedTuple):
    log_probabilities: Floats  # of the next id
    features: Floats


class Rows:
    """`memory` is the keys and values, as `export` gives them, of other text that every row may attend to."""

    def __init__(self, runtime: Runtime, capacity: int, memory: Sequence[Floats] = ()) -> None:
        config = runtime.config
        self.runtime, self.capacity = runtime, capacity
        self._kinds = config.layers.replace("M", "")
        self._base = sum(part.shape[2] for part in memory) - 1  # row r has its key at _base + r
        shape = self._kinds.count("A"), 2, self._base + capacity + 1, config.head
        self._keys_and_values = np.empty(shape, np.float32)
        if memory:
            np.concatenate(memory, 2, self._keys_and_values[:, :, : self._base + 1])
        self._states = np.empty((capacity + 1, len(runtime.cells), 2, config.heads, config.head), np.float32)
        self._states[ROOT] = 0
        self._ancestors = np.zeros((capacity + 1, capacity + 1), np.bool_)  # a row is among its own
        # The inputs of the last stage, which runs only for rows that predict.
        last = config.queries * config.head if self._kinds[-1] == "A" else config.width
        self._unfinished = np.empty((capacity + 1, config.width + last), np.float32)
        self._parents, self._ids, self._tops = [ROOT], [-1], [ROOT]
        self._children: dict[tuple[int, int], int] = {}
        self._predictions: dict[int, Prediction] = {}

    def __len__(self) -> int:
        return len(self._parents) - 1

    def follow(self, ids: Iterable[int], row: int = ROOT) -> list[int]:
        """The rows that have already read the beginning of `ids` after `row`."""
        path = []
        for token in ids:
            if not (row := self._children.get((row, token), ROOT)):
                break
            path.append(row)
        return path

    def read(self, paths: Iterable[Iterable[int]], start: int = ROOT) -> list[list[int]]:
        """The rows of each path of ids after the row `start`. Those that are new are computed, in one pass."""
        first, found = len(self._parents), []
        popped: list[int | None] = []
        for path in paths:
            row, rows = start, []
            for token in path:
                if (row, token) not in self._children:
                    popped.append(self._append(row, token))
                rows.append(row := self._children[row, token])
            found.append(rows)
        if popped:
            self._compute(first, popped)
        return found

    def predict(self, rows: Sequence[int]) -> list[Prediction]:
        if new := [row for row in dict.fromkeys(rows) if row not in self._predictions]:
            unfinished, width = self._unfinished[new], self.runtime.config.width
            x, last = np.ascontiguousarray(unfinished[:, :width]), np.ascontiguousarray(unfinished[:, width:])
            inputs = self._attention_inputs(-1, last, self._mask(new)) if self._kinds[-1] == "A" else {"hidden": last}
            features, log_probabilities = self.runtime.run(-1, {"x": x, **inputs})
            self._predictions.update(zip(new, map(Prediction, log_probabilities, features), strict=True))
        return [self._predictions[row] for row in rows]

    def export(self, start: int = 0) -> Floats:
        """Keys and values [attention layers, 2, rows, head] of the rows after the first `start`."""
        return self._keys_and_values[:, :, self._base + 1 + start : self._base + len(self._parents)]

    def prune(self, row: int) -> None:
        """Drop all but the path to `row`. The rows that stay are numbered anew, from 1."""
        kept = np.flatnonzero(self._ancestors[row])
        count = len(kept) + 1
        moved = kept[kept != np.arange(1, count)]
        first = count - len(moved)
        self._keys_and_values[:, :, self._base + first : self._base + count] = self._keys_and_values[
            :, :, self._base + moved
        ]
        self._states[first:count], self._unfinished[first:count] = self._states[moved], self._unfinished[moved]
        self._ancestors[first : len(self._parents)] = False
        tokens = [self._ids[old] for old in moved]
        for old in range(first, len(self._parents)):
            del self._children[self._parents[old], self._ids[old]]
        del self._parents[first:], self._ids[first:], self._tops[first:]
        self._predictions.clear()
        for parent, token in enumerate(tokens, first - 1):
            self._append(parent, token)

    def _append(self, parent: int, token: int) -> int | None:
        """Link a new row. If its token is a POP, return the row whose state it pops."""
        row, top, popped = len(self._parents), self._tops[parent], None
        if token in FILE_STARTS:
            top = ROOT
        elif token in MARKS and self.runtime.config.stack:
            if token % 2:
                popped = self._parents[top]
                top = self._tops[popped]
            else:
                top = row
        self._ancestors[row] = self._ancestors[parent]
        self._ancestors[row, row] = True
        self._parents.append(parent)
        self._ids.append(token)
        self._tops.append(top)
        self._children[parent, token] = row
        return popped

    def _compute(self, first: int, popped: list[int | None]) -> None:
        new, runtime = slice(first, len(self._parents)), self.runtime
        mask = self._mask(new)
        inputs = {"x": runtime.embed(self._ids[new])}
        for stage, kind in enumerate(self._kinds):
            projected, *key_and_value, x = runtime.run(stage, inputs)
            layer = self._kinds.count(kind, 0, stage)
            if kind == "S":
                projected = self._recur(layer, first, projected, popped)
                inputs = {"x": x, "hidden": projected}
            else:
                self._keys_and_values[layer, :, self._base + first : self._base + new.stop] = key_and_value
                inputs = {"x": x, **self._attention_inputs(layer, projected, mask)}
        np.concatenate([x, projected], 1, self._unfinished[new])

    def _recur(self, layer: int, first: int, gates: Floats, popped: list[int | None]) -> Floats:
        config, states, step = self.runtime.config, self._states[:, layer], self.runtime.cells[layer].step
        by_gate = np.ascontiguousarray(gates.reshape(-1, config.heads, 4, config.head).swapaxes(1, 2))
        for row, (inputs, source) in enumerate(zip(by_gate, popped, strict=True), first):
            step(inputs, states[self._parents[row]], None if source is None else states[source], states[row])
        return np.ascontiguousarray(states[first : first + len(gates), 0]).reshape(len(gates), -1)

    def _mask(self, rows: slice | list[int]) -> Floats:
        visible = self._ancestors[rows, 1 : len(self._parents)]
        mask = np.zeros((len(visible), 1, self._base + len(self._parents)), np.float32)
        mask[:, 0, self._base + 1 :] = np.where(visible, _SEEN, _HIDDEN)
        return mask

    def _attention_inputs(self, layer: int, queries: Floats, mask: Floats) -> dict[str, Floats]:
        keys, values = self._keys_and_values[layer, :, : mask.shape[2]]
        return {"queries": queries, "keys": keys, "values": values, "mask": mask}
