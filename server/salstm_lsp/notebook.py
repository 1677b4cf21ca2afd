"""A notebook's code cells, as plain Python."""

import re
from collections.abc import Sequence

_MAGIC = re.compile(r"\s*+(?:%%.*|(?:%\w|![^=]|\?).*|[\w.]+\?\??\s*)")
_ASSIGNED_MAGIC = re.compile(r"(\s*+[\w, ]+=\s*)[%!].*")
_CELL_MAGIC = re.compile(r"\s*%%(?!(?:time|timeit|capture|prun|debug)\b)\w")


def plain_lines(cell: Sequence[str]) -> list[str]:
    """Line for line, without IPython's magic, and with a blank line to part it from the next cell."""
    return [*([""] * len(cell) if is_foreign(cell) else map(_plain, cell)), ""]


def is_foreign(cell: Sequence[str]) -> bool:
    """Whether a cell magic gives the whole cell to another language."""
    return bool(_CELL_MAGIC.match(next(filter(str.strip, cell), "")))


def _plain(line: str) -> str:
    if assigned := _ASSIGNED_MAGIC.fullmatch(line):
        return assigned[1] + "None"
    return "" if _MAGIC.fullmatch(line) else line
