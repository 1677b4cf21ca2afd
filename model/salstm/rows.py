"""The network's live state, as a tree of rows.

A row is one token read after its parent row. It holds the hidden state of each SA-LSTM layer, the top of the stack (a
linked list, so pushing copies nothing), and a key and value for each attention layer. Typing adds rows, an edit
resumes from an earlier one, and the guesses of a search are short side branches.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from salstm.marks import FILE_STARTS, MARKS
from salstm.runtime import Floats, Runtime

ROOT = 0  # the row before any token
_KEPT_PREDICTIONS = 64  # each is as long as the vocabulary
_HIDDEN, _SEEN = np.float32(-1e30), np.float32(0)


class Prediction(NamedTuple):
    log_probabilities: Floats  # of the next id
    features: Floats


State = NDArray[np.floating[Any]]  # [SA-LSTM layers, 2, heads, head]


class Stack(NamedTuple):
    top: State
    below: "Stack | None"


class Checkpoint(NamedTuple):
    state: State
    stack: Stack | None


class Rows:
    """Up to `capacity` rows, which may continue up to `memory` tokens of earlier reading (see `resume`)."""

    def __init__(self, runtime: Runtime, capacity: int, memory: int = 0) -> None:
        config = runtime.config
        self.runtime = runtime
        self._kinds = config.layers.replace("M", "")
        self._keys_and_values = np.empty((self._kinds.count("A"), 2, memory + capacity, config.head), np.float32)
        self._states = np.empty((capacity + 1, len(runtime.cells), 2, config.heads, config.head), np.float32)
        self._zero = np.zeros_like(self._states[ROOT])
        self._ancestors = np.zeros((capacity + 1, capacity + 1), np.bool_)  # a row is among its own
        # The inputs of the last stage, which runs only for rows that predict.
        last = config.queries * config.head if self._kinds[-1] == "A" else config.width
        self._unfinished = np.empty((capacity + 1, config.width + last), np.float32)
        self.resume(0, (), None)

    def __len__(self) -> int:
        return len(self._parents) - 1

    @property
    def room(self) -> int:
        """How many more rows fit."""
        return len(self._states) - len(self._parents)

    def resume(self, kept: int, more: Iterable[Floats], start: Checkpoint | None) -> None:
        """Drop all rows. New ones attend to the first `kept` tokens of the memory and to `more`, from `export`."""
        for part in more:
            self._keys_and_values[:, :, kept : kept + part.shape[2]] = part
            kept += part.shape[2]
        self._base = kept - 1  # row r has its key at _base + r
        self._states[ROOT], stack = start or (self._zero, None)
        self._parents, self._ids, self._stacks = [ROOT], [-1], [stack]
        self._children: dict[tuple[int, int], int] = {}
        self._predictions: dict[int, Prediction] = {}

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
        popped: list[State | None] = []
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
        if len(self._predictions) > _KEPT_PREDICTIONS:
            self._predictions = dict(list(self._predictions.items())[-_KEPT_PREDICTIONS // 2 :])
        if new := [row for row in dict.fromkeys(rows) if row not in self._predictions]:
            unfinished, width = self._unfinished[new], self.runtime.config.width
            x, last = np.ascontiguousarray(unfinished[:, :width]), np.ascontiguousarray(unfinished[:, width:])
            inputs = self._attention_inputs(-1, last, self._mask(new)) if self._kinds[-1] == "A" else {"hidden": last}
            features, log_probabilities = self.runtime.run(-1, {"x": x, **inputs})
            self._predictions.update(zip(new, map(Prediction, log_probabilities, features), strict=True))
        return [self._predictions[row] for row in rows]

    def export(self, rows: Sequence[int]) -> Floats:
        """The rows' keys and values: [attention layers, 2, rows, head]."""
        return self._keys_and_values.take(np.add(rows, self._base), 2)

    def checkpoint(self, row: int) -> Checkpoint:
        """The hidden state and stack after `row`, at half precision. It shares what it can with earlier ones."""
        pushed, stack = [], self._stacks[row]
        while stack and stack.top.base is self._states:
            pushed.append(stack.top.astype(np.float16))
            stack = stack.below
        for state in reversed(pushed):
            stack = Stack(state, stack)
        return Checkpoint(self._states[row].astype(np.float16), stack)

    def prune(self, row: int) -> None:
        """Drop all but the path to `row`. The rows that stay are numbered anew, from 1."""
        kept = np.flatnonzero(self._ancestors[row])
        moved = kept[kept != np.arange(1, len(kept) + 1)].tolist()
        first = len(kept) + 1 - len(moved)
        if moved:
            new = slice(first, first + len(moved))
            self._keys_and_values[:, :, self._base + new.start : self._base + new.stop] = self.export(moved)
            self._states[new], self._unfinished[new] = self._states[moved], self._unfinished[moved]
        tokens = [self._ids[old] for old in moved]
        for old in range(first, len(self._parents)):
            del self._children[self._parents[old], self._ids[old]]
        del self._parents[first:], self._ids[first:], self._stacks[first:]
        self._predictions.clear()
        for parent, token in enumerate(tokens, first - 1):
            self._append(parent, token)

    def _append(self, parent: int, token: int) -> State | None:
        """Link a new row. If its token is a POP, return the state that it pops."""
        row, stack, popped = len(self._parents), self._stacks[parent], None
        if token in FILE_STARTS:
            stack = None
        elif token in MARKS and self.runtime.config.stack:
            if token % 2:
                popped, stack = stack or (self._zero, None)
            else:
                stack = Stack(self._states[parent], stack)
        self._ancestors[row] = self._ancestors[parent]
        self._ancestors[row, row] = True
        self._parents.append(parent)
        self._ids.append(token)
        self._stacks.append(stack)
        self._children[parent, token] = row
        return popped

    def _compute(self, first: int, popped: list[State | None]) -> None:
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

    def _recur(self, layer: int, first: int, gates: Floats, popped: list[State | None]) -> Floats:
        config, states, step = self.runtime.config, self._states[:, layer], self.runtime.cells[layer].step
        by_gate = np.ascontiguousarray(gates.reshape(-1, config.heads, 4, config.head).swapaxes(1, 2))
        for row, (inputs, saved) in enumerate(zip(by_gate, popped, strict=True), first):
            step(
                inputs,
                states[self._parents[row]],
                None if saved is None else saved[layer].astype(np.float32),
                states[row],
            )
        return np.ascontiguousarray(states[first : first + len(gates), 0]).reshape(len(gates), -1)

    def _mask(self, rows: slice | list[int]) -> Floats:
        visible = self._ancestors[rows, 1 : len(self._parents)]
        mask = np.zeros((len(visible), 1, self._base + len(self._parents)), np.float32)
        mask[:, 0, self._base + 1 :] = np.where(visible, _SEEN, _HIDDEN)
        return mask

    def _attention_inputs(self, layer: int, queries: Floats, mask: Floats) -> dict[str, Floats]:
        keys, values = self._keys_and_values[layer, :, : mask.shape[2]]
        return {"queries": queries, "keys": keys, "values": values, "mask": mask}
