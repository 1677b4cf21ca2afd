"""The editor's open texts, and the engine's documents that follow them. All of it runs on the worker's thread."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from salstm.errors import SalstmError
from salstm.languages import LANGUAGES, Language, language_of
from salstm.modelfile import BUNDLED
from salstm.trial import load_runtime
from salstm_lsp import notebook
from salstm_lsp.buffer import UNITS, Buffer, Change
from salstm_lsp.engine.document import Document
from salstm_lsp.engine.engine import Cursor, Engine
from salstm_lsp.settings import Settings

MAX_CHARACTERS = 12_000_000
MAX_LINES = 300_000
MAX_LINE_CHARACTERS = 10_000  # the engine takes a longer line for a blank one
MAX_DOCUMENTS, MAX_CHARACTERS_IN_ALL = 500, 24_000_000  # in the engine; the others are read again when they are used

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Source:
    """What the engine sees as one document: a file, or a notebook's code cells."""

    name: str  # for the log
    language: Language | None
    path: Path | None
    parts: list[str]  # the URIs of its texts, in order
    is_notebook: bool = False
    starts: list[int] = field(default_factory=lambda: [0])  # the line of each part; a notebook's end with the end
    document: Document | None = None
    refusal: str = ""  # the latest one logged


@dataclass(eq=False)
class Text:
    buffer: Buffer
    language_id: str
    source: Source | None = None
    edits: int = 0


class Session:
    def __init__(self) -> None:
        self.units, self.settings = UNITS["utf-16"], Settings()
        self.engine: Engine | None = None
        self.failure = ""  # why there is no engine
        self.texts: dict[str, Text] = {}
        self._sources: dict[str, Source] = {}
        self._followed: dict[Source, int] = {}  # those with a document, and their sizes; least recently used first
        self._stranger = ""  # the latest URI that was changed without being open
        self._folders: list[Path] = []
        self._model: Path | None = None

    def configure(self, settings: Settings, folders: Sequence[Path]) -> None:
        """Raises SalstmError if the model cannot be loaded, once for each model."""
        old, self.settings = (self.settings.index, self.settings.exclude, self._folders), settings
        self._folders = list(folders)
        model = Path(os.path.expanduser(settings.model)) if settings.model else BUNDLED
        if reload := model != self._model:
            self._model, self.engine = model, None
            for source in list(self._followed):
                self._drop_document(source)
            try:
                self.engine = Engine(load_runtime(model))
            except SalstmError as error:
                self.failure = str(error)
                raise
            for source in self._sources.values():
                self._follow(source)
        if self.engine:
            workspace, environment = self.engine.workspace, settings.python_environment
            workspace.environment = Path(os.path.expanduser(environment)) if environment else None
            if reload or old != (settings.index, settings.exclude, self._folders):
                workspace.configure(self._folders, settings.exclude if settings.index else ["*"])
            self.engine.completer.forget()

    def chores(self) -> Iterator[float | None]:
        return self.engine.background.work() if self.engine else iter(())

    def open(self, uri: str, language_id: str, text: str, path: Path | None) -> None:
        self.close(uri)
        by_suffix = language_of(path) if path and language_id in ("", "plaintext", "text") else None
        # Editors take a .h file for C++ unless they are told otherwise.
        header = LANGUAGES["c"] if path and path.suffix == ".h" and language_id == "cpp" else None
        source = self._sources[uri] = Source(uri, LANGUAGES.get(language_id) or by_suffix or header, path, [uri])
        self.texts[uri] = Text(Buffer(text, self.units), language_id, source)
        self._follow(source)

    def close(self, uri: str) -> None:
        """Close a file or a notebook."""
        if source := self._sources.pop(uri, None):
            self._drop_document(source)
            for part in source.parts:
                self.texts.pop(part, None)

    def open_cell(self, uri: str, language_id: str, text: str) -> None:
        self.texts[uri] = Text(Buffer(text, self.units), language_id)

    def arrange_cells(self, uri: str, cells: Sequence[str], path: Path | None) -> None:
        """Give a notebook these code cells, in order. Those in another language than Python are left out."""
        source = self._sources.setdefault(uri, Source(uri, LANGUAGES["python"], path, [], is_notebook=True))
        for cell in filter(self.texts.__contains__, source.parts):
            self.texts[cell].source = None
        source.parts = [cell for cell in cells if cell in self.texts and self.texts[cell].language_id == "python"]
        for cell in source.parts:
            self.texts[cell].source = source
        self._follow(source)

    def edit(self, uri: str, span: tuple[tuple[int, int], tuple[int, int]] | None, new: str) -> None:
        """Without a span, `new` is the whole text."""
        if not (text := self.texts.get(uri)):
            if uri != self._stranger:
                log.warning("A change came for %s, which is not open.", uri)
            self._stranger = uri
            return
        text.edits += 1
        change = text.buffer.edit(*span, new) if span else None
        if not span:
            text.buffer = Buffer(new, self.units)
        if source := text.source:
            self._follow(source, uri, change)
            if self.engine and source.document:
                cursor = self._place(source, uri, *change.cursor) if change else None
                self.engine.background.edited(source.document, cursor)

    def cursor(self, uri: str, line: int, units: int, deadline: float) -> tuple[Cursor, int, str] | None:
        """The engine's cursor for a position, with the line's number and text as the editor has them."""
        text = self.texts.get(uri)
        if not text or not text.source:
            return None
        if text.source.document:
            self._followed[text.source] = self._followed.pop(text.source)
        else:
            self._follow(text.source)
        if not text.source.document:
            return None
        line, column = text.buffer.locate(line, units)
        if len(text.buffer.lines[line]) > MAX_LINE_CHARACTERS:
            self._refuse(text.source, f"on a line of over {MAX_LINE_CHARACTERS:,} characters")
        place = self._place(text.source, uri, line, column)
        return (Cursor(text.source.document, *place, deadline), line, text.buffer.lines[line]) if place else None

    def _place(self, source: Source, uri: str, line: int, column: int) -> tuple[int, int] | None:
        """Where a cursor is in the document, unless its line is one that the engine does not see as it is."""
        lines, own = self.texts[uri].buffer.lines, line + source.starts[source.parts.index(uri)]
        if not source.document or source.document.lines[own] != lines[line]:
            return None
        return None if source.is_notebook and notebook.is_foreign(lines) else (own, column)

    def _follow(self, source: Source, uri: str | None = None, change: Change | None = None) -> None:
        """Bring the engine's document up to date. Only the text at `uri` may have changed, and only by `change`."""
        buffers = [self.texts[part].buffer for part in source.parts]
        size, count = sum(buffer.size for buffer in buffers), sum(len(buffer.lines) for buffer in buffers)
        if not source.language:
            self._refuse(source, f"as its language is none of {', '.join(LANGUAGES)}")
        elif size > MAX_CHARACTERS or count > MAX_LINES:
            self._refuse(source, f"as it has over {MAX_CHARACTERS:,} characters or {MAX_LINES:,} lines")
            self._drop_document(source)
        elif self.engine:
            self._make_room(source, size)
            if not source.document:
                source.document = self.engine.open(source.language, source.path, self._all_lines(source))
            elif uri and source.is_notebook:
                self._follow_cell(source, source.document, source.parts.index(uri))
            elif change:
                source.document.replace(change.start, change.stop, _bounded(change.lines))
            else:
                source.document.set_lines(self._all_lines(source))
                self.engine.background.edited(source.document, None)

    def _all_lines(self, source: Source) -> list[str]:
        """For a notebook this also notes where each cell starts."""
        parts = [_bounded(self.texts[part].buffer.lines) for part in source.parts]
        if not source.is_notebook:
            return parts[0]
        cells = list(map(notebook.plain_lines, parts))
        source.starts = list(accumulate(map(len, cells), initial=0))
        return [line for cell in cells for line in cell] or [""]

    def _follow_cell(self, source: Source, document: Document, number: int) -> None:
        lines = notebook.plain_lines(_bounded(self.texts[source.parts[number]].buffer.lines))
        start, stop = source.starts[number : number + 2]
        document.set_lines(lines, start, stop)
        source.starts[number + 1 :] = [line + start + len(lines) - stop for line in source.starts[number + 1 :]]

    def _make_room(self, source: Source, size: int) -> None:
        self._followed.pop(source, None)
        while len(self._followed) >= MAX_DOCUMENTS or sum(self._followed.values()) + size > MAX_CHARACTERS_IN_ALL:
            self._drop_document(next(iter(self._followed)))
        self._followed[source] = size

    def _drop_document(self, source: Source) -> None:
        self._followed.pop(source, None)
        if self.engine and source.document:
            self.engine.close(source.document)
        source.document = None

    def _refuse(self, source: Source, reason: str) -> None:
        if source.refusal != reason:
            log.warning("No completions in %s, %s.", source.name, reason)
        source.refusal = reason


def _bounded(lines: list[str]) -> list[str]:
    return [line if len(line) <= MAX_LINE_CHARACTERS else "" for line in lines]
