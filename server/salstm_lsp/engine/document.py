"""An open document: its lines, and its passages, which are lexed again only where an edit reached."""

from bisect import bisect_left
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from salstm.languages import Language
from salstm.nesting import State
from salstm.stream import Ids, Vocabulary, header
from salstm_lsp.engine.lexicon import Lexicon, Tokens
from salstm_lsp.engine.outline import LiveTree
from salstm_lsp.engine.passages import Cut, cut, text_of

_MAX_LOOSE_LINES = 400
_MAX_EAGERLY_PARSED_LINES = 5000


@dataclass(frozen=True, eq=False)
class Passage:
    """A passage whose end is known. The last lines of a document are in none."""

    start: int  # its first line
    stop: int  # the next passage's first line
    seen: int  # where it ends depends on the lines before this one
    offset: int  # the number of ids before it
    before: State
    after: State
    marked: bytes
    ids: Ids
    tokens: Tokens


class Document:
    def __init__(
        self, language: Language, path: Path | None, lines: Sequence[str], vocabulary: Vocabulary, lexicon: Lexicon
    ) -> None:
        self.language, self.path = language, path
        self.key: Hashable = path or self  # in the project's index
        self.header = header(language, path.as_posix() if path else "")
        self.lines = list(lines)
        self.syntax = LiveTree(language)
        self.passages: list[Passage] = []  # from the top, as far as they have been needed
        self.settled = False
        self.version = 0
        self._vocabulary, self._lexicon = vocabulary, lexicon
        self._later: list[Passage] = []  # those below the edits, last first; likely to be right still
        self._shift = 0  # what their line numbers lack
        self._typed_line = self._before_typing = -1  # the line of the latest run of edits, and the version before it
        self._parsed = -1

    def replace(self, start: int, stop: int, lines: Sequence[str]) -> None:
        """Put `lines` in place of those from `start` up to `stop`."""
        valid = bisect_left(self.passages, start + 1, key=lambda passage: passage.seen)
        below = [passage for passage in self.passages[valid:] if passage.start >= stop]
        while self._later and self._later[-1].start + self._shift < stop:
            self._later.pop()
        if below and self._shift:
            self._later = [_moved(passage, self._shift) for passage in self._later]
            self._shift = 0
        self._later += reversed(below)
        self._shift += len(lines) - (stop - start)
        del self.passages[valid:]
        self.lines[start:stop] = lines
        if not stop - start == len(lines) == 1:
            self._typed_line = -1
        elif start != self._typed_line:
            self._typed_line, self._before_typing = start, self.version
        self.version += 1
        self.settled = False

    def version_apart_from(self, line: int) -> int:
        """A version that stays the same while only `line` is edited."""
        return self._before_typing if line == self._typed_line else self.version

    def set_lines(self, lines: Sequence[str], first: int = 0, stop: int | None = None) -> None:
        """As `replace`, for just the lines that differ."""
        old = self.lines[first:stop]
        shorter = min(len(old), len(lines))
        start = next((index for index in range(shorter) if old[index] != lines[index]), shorter)
        kept = next((count for count in range(shorter - start) if old[~count] != lines[~count]), shorter - start)
        if start + kept < max(len(old), len(lines)):
            self.replace(first + start, first + len(old) - kept, lines[start : len(lines) - kept])

    def cut_above(self, line: int) -> Iterator[None]:
        """Find each passage that ends by what stands above `line`."""
        while not self.passages or self.passages[-1].seen <= line:
            start, offset, state = self.edge(len(self.passages))
            while self._later and self._later[-1].start + self._shift < start:
                self._later.pop()
            old = self._later[-1] if self._later and self._later[-1].start + self._shift == start else None
            if old and old.before == state:
                self.passages.append(_moved(self._later.pop(), self._shift, offset))
                continue
            found = cut(self.lines, start, line, state, self.language)
            if not found.seen:
                return
            self.passages.append(self._passage(found, start, offset, state))
            yield

    def count_above(self, line: int) -> int:
        """How many passages end by what stands above `line`. Call `cut_above` first."""
        return bisect_left(self.passages, line + 1, key=lambda passage: passage.seen)

    def edge(self, count: int) -> tuple[int, int, State]:
        """The line, the number of ids and the state after the first `count` passages."""
        if not count:
            return 0, 0, State()
        last = self.passages[count - 1]
        return last.stop, last.offset + len(last.ids), last.after

    def tokens_below(self, line: int) -> list[Tokens]:
        """Right after an edit these may be from before it, and a long new stretch is cut short."""
        parts, line = [], line + 1
        later = ((passage, self._shift) for passage in reversed(self._later))
        for passage, shift in (*((passage, 0) for passage in self.passages[self.count_above(line - 1) :]), *later):
            if passage.start + shift > line:
                parts.append(self._loose_tokens(line, passage.start + shift))
            if passage.start + shift >= line:
                parts.append(passage.tokens)
                line = passage.stop + shift
        return [*parts, self._loose_tokens(line, len(self.lines))]

    def tokens(self) -> Tokens:
        return np.concatenate(self.tokens_below(-1))

    def update_syntax(self, line: int) -> None:
        """Bring the tree up to date, unless only `line` has changed or that would hold up an answer."""
        quick = len(self.lines) <= _MAX_EAGERLY_PARSED_LINES and not self.syntax.given_up
        if quick and self._parsed < self.version_apart_from(line):
            self.syntax.update(text_of(self.lines)[1:])
            self._parsed = self.version

    def settle(self) -> Iterator[None]:
        """Do what edits put off. Afterwards the document is as if it had just been opened and read."""
        yield from self.cut_above(len(self.lines))
        self._later, self._shift = [], 0
        yield from self.syntax.settle(text_of(self.lines)[1:])
        self.version += 1
        self.settled, self._typed_line, self._parsed = True, -1, self.version

    def _loose_tokens(self, start: int, stop: int) -> Tokens:
        lines = self.lines[start : min(stop, start + _MAX_LOOSE_LINES)]
        return self._lexicon.tokenize(text_of(lines), self.language)

    def _passage(self, found: Cut, start: int, offset: int, state: State) -> Passage:
        stop, seen = start + found.lines, start + found.seen
        ids = self._vocabulary.encode_marked(found.marked)
        tokens = self._lexicon.tokenize(text_of(self.lines[start:stop]), self.language)
        return Passage(start, stop, seen, offset, state, found.nesting.state, found.marked, ids, tokens)


def _moved(passage: Passage, lines: int, offset: int | None = None) -> Passage:
    start, stop, seen = passage.start + lines, passage.stop + lines, passage.seen + lines
    return replace(passage, start=start, stop=stop, seen=seen, offset=passage.offset if offset is None else offset)
