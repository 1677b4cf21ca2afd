"""The model's probabilities of whole words: of names that are known, and of those that it spells out itself."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from salstm.marks import WORD_END
from salstm.rows import Rows
from salstm.runtime import Floats
from salstm_lsp.engine.lexicon import is_name
from salstm_lsp.engine.pieces import Pieces

Path = tuple[int, ...]

_FIRST_PIECES, _NEXT_PIECES = 20, 4  # how many are followed up from the root, and from any other node
_FAINT = math.log(0.02)


class WordSearch:
    """A tree of word pieces below one row. Opening a node costs a row of the network, and scores all its children."""

    def __init__(self, rows: Rows, row: int, finder: Pieces, typed: bytes) -> None:
        self._rows, self._row, self._finder, self._typed = rows, row, finder, typed.lower()
        self._pieces = rows.runtime.vocabulary.pieces
        self.words: list[bytes] = []
        self.paths: list[Path] = []
        self.log_probabilities: list[float] = []  # of each word's pieces, as far as they have been read
        self.read: list[int] = []  # how many that is
        self.frontier: dict[Path, float] = {}  # beginnings of words that the model likes, not yet opened
        self._known: set[bytes] = set()
        self._waiting: defaultdict[Path, list[int]] = defaultdict(list)  # words, by the node that they stopped at
        self._opened: dict[Path, tuple[float, Floats]] = {}
        self._mass = 1.0  # the probability, as far as is known, that the next word fits what is typed
        self.first = rows.predict([row])[0].log_probabilities
        self._open((), 0.0, self.first)

    @property
    def log_mass(self) -> float:
        return math.log(max(self._mass, 1e-14))

    def add(self, word: bytes, path: Path) -> None:
        if word not in self._known:
            self._known.add(word)
            self.words.append(word)
            self.paths.append(path)
            self.log_probabilities.append(0.0)
            self.read.append(0)
            self._advance(len(self.words) - 1)

    def groups(self) -> Iterable[list[int]]:
        """Words that have been read equally far along the same pieces, and so cannot be told apart yet."""
        return self._waiting.values()

    def unopened(self, path: Path) -> list[Path]:
        return [path[:size] for size in range(1, len(path) + 1) if path[:size] not in self._opened]

    def open(self, nodes: Iterable[Path]) -> None:
        """Open these nodes in one pass of the network. A node's parent must be open, or among them."""
        ordered = sorted(nodes, key=len)
        rows = [path[-1] for path in self._rows.read(ordered, self._row)]
        for path, prediction in zip(ordered, self._rows.predict(rows), strict=True):
            before, choices = self._opened[path[:-1]]
            self._open(path, before + choices.item(path[-1]), prediction.log_probabilities)

    def _open(self, path: Path, log_probability: float, choices: Floats) -> None:
        self._opened[path] = log_probability, choices
        self.frontier.pop(path, None)
        for number in self._waiting.pop(path, ()):
            self._advance(number)
        text = b"".join([self._pieces[piece] for piece in path])
        if text.lower()[: len(self._typed)] != self._typed[: len(text)]:
            return  # a name that only its initials fit
        if path and len(text) >= len(self._typed):
            children = np.flatnonzero(choices > _FAINT)
        else:
            children = self._finder.in_word(self._typed[len(text) :])
            self._mass += math.exp(log_probability) * (float(np.exp(choices[children]).sum(dtype=np.float64)) - 1)
        if len(children) > (count := _NEXT_PIECES if path else _FIRST_PIECES):
            children = children[np.argpartition(-choices[children], count)[:count]]
        for child in sorted(children.tolist()):
            piece = self._pieces[child]
            if piece[-1] != WORD_END:
                self.frontier[*path, child] = log_probability + choices.item(child)
            elif is_name(word := text + piece[:-1]):
                self.add(word, tuple(self._rows.runtime.vocabulary.encode_atom(word)))

    def _advance(self, number: int) -> None:
        path, read = self.paths[number], self.read[number]
        while read < len(path) and (node := self._opened.get(path[:read])):
            self.log_probabilities[number] = node[0] + node[1].item(path[read])
            read += 1
        self.read[number] = read
        if read < len(path):
            self._waiting[path[:read]].append(number)
