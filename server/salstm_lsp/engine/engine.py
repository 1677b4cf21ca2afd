"""The engine's face: open documents, ask at a line and column, and let it work ahead when there is time."""

import logging
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from salstm.languages import Language
from salstm.runtime import Runtime
from salstm.source import clean
from salstm_lsp.engine.background import Background
from salstm_lsp.engine.completer import Completer
from salstm_lsp.engine.cursor import MAX_NESTING, Word
from salstm_lsp.engine.document import Document
from salstm_lsp.engine.kinds import Kind
from salstm_lsp.engine.lexicon import Lexicon
from salstm_lsp.engine.lines import Line, LineFinder
from salstm_lsp.engine.popup import Item, Nodes, Popup, name_items, path_items, snippet_items
from salstm_lsp.engine.ranking import rank_without_model
from salstm_lsp.engine.site import Site
from salstm_lsp.engine.steps import within
from salstm_lsp.engine.vetting import Vetting
from salstm_lsp.engine.workspace import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cursor:
    """A request's place, counted in lines and code points from 0, and when its time is up by `time.monotonic`."""

    document: Document
    line: int
    column: int
    deadline: float = math.inf


class Engine:
    def __init__(self, runtime: Runtime) -> None:
        self.runtime, self._lexicon = runtime, Lexicon(runtime.vocabulary)
        self.workspace = Workspace(self._lexicon)
        self.completer = Completer(runtime, self._lexicon, self.workspace)
        self.background = Background(self.completer, self.workspace)
        self._refused: Document | None = None

    def open(self, language: Language, path: Path | None, lines: Sequence[str]) -> Document:
        document = Document(language, path, lines, self.runtime.vocabulary, self._lexicon)
        if path:
            self.workspace.open[path] = document
        self.background.opened(document)
        return document

    def close(self, document: Document) -> None:
        self.workspace.close(document)
        self.background.closed(document)
        self.completer.reading.forget(document)
        self.completer.forget()

    def popup(
        self,
        cursor: Cursor,
        limit: int,
        *,
        snippets: bool = False,
        line: float | None = None,
        foreign: Sequence[str] = (),
    ) -> Popup:
        """The likeliest `limit` rows.

        If the rest of the line has a chance of at least `line`, it is one more row. `foreign` is the names that
        another server offers, which are ranked too.
        """
        site, word = self._site(cursor)
        if not site:
            return Popup()
        if site.offer and (start := site.offer.path_start) is not None:
            typed_path = site.place.before[start:] + word.typed
            return Popup(path_items(site, site.offer, typed_path)[:limit], start, word.end)
        if site.place.in_prose or site.place.after_number or word.typed[:1].isdigit():
            return Popup()
        typed, ranking = clean(word.typed), None
        for better in self.completer.rank(site, typed, [clean(name) for name in foreign]):
            ranking = ranking if better is None else better
            if time.monotonic() > cursor.deadline:
                break
        if ranking is None:
            ranking = rank_without_model(site, self.completer.facts(site), typed)
        items = name_items(site, ranking[:limit])
        if snippets and site.place.starts_statement and not site.after.strip() and word.end == word.cursor:
            items += snippet_items(site, within(self.completer.nodes(site), cursor.deadline) or [], word.typed)
            items.sort(key=lambda item: -item.probability)
        del items[limit:]
        for found in self.lines(cursor, line) if line is not None else ():
            if (text := word.typed + found.text) == text.lstrip() and not text.isidentifier():
                items.insert(1, Item(text, Kind.TEXT, found.confidence))
        return Popup(items, word.start, word.end, [(name.decode(), share) for name, share in ranking])

    def nodes(self, cursor: Cursor) -> Nodes:
        """The types of syntax node that may begin at the word at the cursor."""
        site, _ = self._site(cursor)
        return (within(self.completer.nodes(site), cursor.deadline) or []) if site and not site.place.in_prose else []

    def stack(self, cursor: Cursor) -> list[str]:
        site, _ = self._site(cursor)
        return site.place.stack() if site else []

    def lines(self, cursor: Cursor, confidence: float | None, *, selected: tuple[int, str] | None = None) -> list[Line]:
        """Ghost text with at least this chance of being right or, for None, the best few whatever their chances.

        `selected` is a column and a text: the suggestion then goes on from there as if that text had been accepted.
        """
        site, word = self._site(cursor, selected)
        if not site or word.end > word.cursor or (site.offer and site.offer.path_start is not None):
            return []
        typed = clean(word.typed)
        vetting = Vetting(site, typed)
        if not vetting.has_room or (confidence is not None and (site.place.in_prose or site.place.after_number)):
            return []
        decoder = within(self.completer.decoder(site, typed + b"\0" * bool(selected and typed)), cursor.deadline)
        if not decoder:
            return []
        finder = LineFinder(site, typed, decoder, vetting, cursor.deadline)
        return finder.alternatives() if confidence is None else finder.likely(confidence)

    def finish_work(self, *, read_ahead: bool = True) -> None:
        """Do at once all that would be done in the user's pauses."""
        for _ in self.background.work(patient=False, read_ahead=read_ahead):
            pass

    def _site(self, cursor: Cursor, selected: tuple[int, str] | None = None) -> tuple[Site | None, Word]:
        text, column = cursor.document.lines[cursor.line], cursor.column
        self.background.look_at(cursor.document, cursor.line, column)
        if selected:
            text, column = text[: selected[0]] + selected[1] + text[column:], selected[0] + len(selected[1])
        word = Word.at(text, cursor.line, column)
        finding = self.completer.site(cursor.document, cursor.line, text[: word.start], text[word.end :])
        if (site := within(finding, cursor.deadline)) and site.place.too_deep:
            if self._refused is not cursor.document:
                log.warning("No completions inside more than %d open blocks and brackets.", MAX_NESTING)
            self._refused, site = cursor.document, None
        return site, word
