"""A notebook's code cells, joined into one text."""

import re
from collections.abc import Iterable, Sequence

_MAGIC = re.compile(r"(\s*)(?:(?:%\w|![^=]|\?).*|[\w.]+\?\??\s*)")
_ASSIGNED_MAGIC = re.compile(r"(\s*[\w, ]+=\s*)[%!].*")
_CELL_MAGIC = re.compile(r"\s*%%(?!(?:time|timeit|capture|prun|debug)\b)\w")


def is_magic(line: str) -> bool:
    return bool(_MAGIC.fullmatch(line) or _ASSIGNED_MAGIC.fullmatch(line)) or line.lstrip().startswith("%%")


def is_foreign(cell: Sequence[str]) -> bool:
    """Whether a cell magic gives the whole cell to another language."""
    return bool(_CELL_MAGIC.match(next((line for line in cell if line.strip()), "")))


def join_cells(cells: Iterable[Sequence[str]]) -> tuple[list[str], list[int]]:
    """The lines of plain Python, with a blank one after each cell, and the line that each cell begins on."""
    lines: list[str] = []
    starts = []
    for cell in cells:
        starts.append(len(lines))
        lines += [""] * len(cell) if is_foreign(cell) else map(_plain, cell)
        lines.append("")
    return lines or [""], starts


def _plain(line: str) -> str:
    if assigned := _ASSIGNED_MAGIC.fullmatch(line):
        return assigned[1] + "None"
    return "" if is_magic(line) else line
