"""Our copy of an editor's text, and the units that the editor counts columns in."""

import re
from bisect import bisect_right
from typing import NamedTuple

_LINE_END = re.compile(r"(\r\n|\r|\n)")  # unlike str.splitlines, no form feed or Unicode separator


class Units(NamedTuple):
    codec: str
    size: int

    def length(self, text: str) -> int:
        return len(text) if text.isascii() else len(text.encode(self.codec, "surrogatepass")) // self.size

    def column(self, line: str, units: int) -> int:
        """In code points. Past the line's end means its end, and inside a character means before it."""
        if line.isascii():
            return min(units, len(line))
        return bisect_right(range(min(units, len(line)) + 1), units, key=lambda column: self.length(line[:column])) - 1


UNITS = {"utf-8": Units("utf-8", 1), "utf-16": Units("utf-16-le", 2), "utf-32": Units("utf-32-le", 4)}


class Change(NamedTuple):
    start: int  # the lines from this one
    stop: int  # up to this one
    lines: list[str]  # became these
    cursor: tuple[int, int]  # the line and column where the new text ends


class Buffer:
    def __init__(self, text: str, units: Units) -> None:
        self.units, self.size = units, len(text)
        self.lines, self._endings = _split(text)

    def locate(self, line: int, units: int) -> tuple[int, int]:
        """The line and column of a position. Below the last line means the end of the text."""
        if line >= len(self.lines):
            return len(self.lines) - 1, len(self.lines[-1])
        return line, self.units.column(self.lines[line], units)

    def edit(self, start: tuple[int, int], end: tuple[int, int], text: str) -> Change:
        (first, left), (last, right) = sorted([self.locate(*start), self.locate(*end)])
        head, tail = self.lines[first][:left] + text, self.lines[last][right:]
        if first and self._endings[first - 1] == "\r":  # a line feed may now follow it
            first -= 1
            head = self.lines[first] + "\r" + head
        lines, endings = _split(head + tail + self._endings[last])
        if self._endings[last]:
            del lines[-1], endings[-1]
        old = slice(first, last + 1)
        self.size += sum(map(len, lines + endings)) - sum(map(len, self.lines[old] + self._endings[old]))
        self.lines[old], self._endings[old] = lines, endings
        return Change(first, last + 1, lines, (first + len(lines) - 1, max(0, len(lines[-1]) - len(tail))))


def _split(text: str) -> tuple[list[str], list[str]]:
    parts = _LINE_END.split(text)
    return parts[::2], [*parts[1::2], ""]
