"""Reading the user's files, any of which may be gone, vast or not text."""

import logging
import os
import stat
from collections import OrderedDict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from tree_sitter import Tree

from salstm.errors import SalstmError
from salstm.languages import Language
from salstm.source import clean, read_source
from salstm_lsp.engine.document import Document
from salstm_lsp.engine.outline import parse_in_time
from salstm_lsp.engine.passages import text_of

MAX_FILE_BYTES = 1 << 20
_MAX_DIGESTS = 256

T = TypeVar("T")
Stamp = tuple[int, int] | None  # a file's size and time of change

log = logging.getLogger(__name__)


class Digests:
    """What was made of imported files, kept until they change. An open document stands for its file."""

    def __init__(self, documents: Mapping[Path, Document]) -> None:
        self._documents = documents
        self._kept: OrderedDict[Path, tuple[Stamp | int, Any]] = OrderedDict()  # least recently used first

    def get(self, path: Path, language: Language, read: Callable[[Path, bytes, Tree], T]) -> T | None:
        """What `read` makes of a file. None if it cannot be read."""
        document = self._documents.get(path)
        stamp = document.version if document else stamp_of(path)
        if path not in self._kept or self._kept[path][0] != stamp:
            text = text_of(document.lines) if document else saved_text(path, language)
            tree = parse_in_time(text, language) if text is not None else None
            self._kept[path] = stamp, read(path, text, tree) if text is not None and tree else None
            if len(self._kept) > _MAX_DIGESTS:
                self._kept.popitem(last=False)
        self._kept.move_to_end(path)
        digest: T | None = self._kept[path][1]
        return digest

    def forget(self, path: Path) -> None:
        """The next document at this path counts its versions from the start."""
        self._kept.pop(path, None)


def entries(folder: Path) -> list[str]:
    """The names in a folder; none if it cannot be listed."""
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def stamp_of(path: Path) -> Stamp:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return (status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None


def saved_text(path: Path, language: Language) -> bytes | None:
    stamp = stamp_of(path)
    try:
        return clean(read_source(path, language)) if stamp and stamp[0] <= MAX_FILE_BYTES else None
    except SalstmError as error:
        log.warning("Left out: %s", error)
        return None
