"""What the engine does between requests, most urgent first. Every step can be broken off and begun again."""

import time
from collections.abc import Iterator

from salstm.source import clean
from salstm_lsp.engine.completer import Completer
from salstm_lsp.engine.cursor import Place, Word
from salstm_lsp.engine.document import Document
from salstm_lsp.engine.site import Site
from salstm_lsp.engine.steps import Steps
from salstm_lsp.engine.windows import number_of
from salstm_lsp.engine.workspace import Workspace

PAUSE_SECONDS = 0.5  # after an edit, before the work that the next edit would undo
_WINDOWS_AHEAD = 10  # read round the cursor; they fit in what is stored


class Background:
    def __init__(self, completer: Completer, workspace: Workspace) -> None:
        self._completer, self._reading, self._workspace = completer, completer.reading, workspace
        self._documents: dict[Document, None] = {}
        self._focus: Document | None = None
        self._cursor: tuple[int, int] | None = None
        self._surveyed: tuple[Document, int, int] | None = None
        self._pause_ends = 0.0

    def opened(self, document: Document) -> None:
        self._documents[document] = None
        self._focus, self._cursor, self._pause_ends = document, None, 0.0

    def closed(self, document: Document) -> None:
        self._documents.pop(document, None)
        if self._focus is document:
            self._focus = self._cursor = self._surveyed = None

    def edited(self, document: Document, cursor: tuple[int, int] | None) -> None:
        """`cursor` is where the edit ended, if that is known."""
        self._focus, self._cursor = document, cursor
        self._pause_ends = time.monotonic() + PAUSE_SECONDS

    def look_at(self, document: Document, line: int, column: int) -> None:
        self._focus, self._cursor = document, (line, column)

    def work(self, *, patient: bool = True, read_ahead: bool = True) -> Iterator[float | None]:
        """Yields after each slice; a number is the seconds to wait for. Start it anew after anything else is done."""
        site = yield from self._prepare()
        if site and not self._reading.is_read(site.around.document, site.window):
            yield from self._make_exact(site)
        elif self._focus and not site:
            yield from self._read_ahead(self._focus, 1)
        yield from self._workspace.work()
        while patient and (wait := self._pause_ends - time.monotonic()) > 0:
            yield wait
        for document in reversed(self._documents):
            if not document.settled:
                yield from document.settle()
                self._workspace.learn(document)
        yield from self._workspace.work()
        if site := (yield from self._prepare()):
            yield from self._make_exact(site)
        if self._focus and read_ahead:
            survey = self._focus, self._focus.version, site.window.number if site else 0
            if survey != self._surveyed:
                yield from self._read_ahead(self._focus, _WINDOWS_AHEAD, survey[2])
                self._surveyed = survey

    def _prepare(self) -> Steps[Site | None]:
        """Have the answer ready for the cursor, and for where the likeliest next keys would take it."""
        if not self._focus or not self._cursor:
            return None
        (line, column), completer = self._cursor, self._completer
        text = self._focus.lines[line]
        word = Word.at(text, line, column)
        site = yield from completer.site(self._focus, line, text[: word.start], text[word.end :])
        if site.place.too_deep:
            return None
        if site.place.in_prose:
            yield from completer.word_row(site)
            return site
        if site.keys_after.get(word.typed) is None:
            site.keys_after[word.typed] = yield from completer.next_keys(site, clean(word.typed))
        for keys in site.keys_after[word.typed] if word.end == column else ():
            yield
            yield from self._answer((yield from completer.site(self._focus, line, text[:column] + keys, text[column:])))
        if not word.typed:
            yield from self._answer(site)
        return site

    def _answer(self, site: Site) -> Iterator[None]:
        for _ in self._completer.rank(site, b""):
            yield
        if site.place.starts_statement:
            yield from self._completer.nodes(site)

    def _make_exact(self, site: Site) -> Iterator[None]:
        changed = yield from self._reading.make_exact(site.around.document, site.window)
        if changed:
            self._completer.forget()
            yield from self._prepare()

    def _read_ahead(self, document: Document, count: int, centre: int = 0) -> Iterator[None]:
        yield from document.cut_above(len(document.lines))
        # The last line that each window serves.
        ends = {number_of(passage.offset): passage.seen - 1 for passage in document.passages}
        ends[number_of(document.edge(document.count_above(len(document.lines) - 1))[1])] = len(document.lines) - 1
        for number in sorted(ends, key=lambda number: abs(number - centre - 0.3))[:count]:
            place = Place.at(document, ends[number], document.lines[ends[number]])
            if not place.too_deep:
                window = self._completer.windows.at(document, place.passages, place.marked)
                yield from self._reading.read_ahead(document, window)
            yield
