"""Answers at a cursor. Each is a generator that yields between slices of work, so that it can be broken off."""

from collections import OrderedDict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache, lru_cache

import numpy as np

from salstm.marks import BRACE, PAREN, SQUARE
from salstm.rows import Rows
from salstm.runtime import Runtime
from salstm.stream import unmark
from salstm_lsp.engine.cursor import Place
from salstm_lsp.engine.decoding import Decoder
from salstm_lsp.engine.document import Document
from salstm_lsp.engine.facts import Facts
from salstm_lsp.engine.imports import offer_at
from salstm_lsp.engine.lexicon import Lexicon
from salstm_lsp.engine.library import Library
from salstm_lsp.engine.pieces import Pieces, is_word_piece
from salstm_lsp.engine.popup import Nodes
from salstm_lsp.engine.ranking import Ranker, Ranking
from salstm_lsp.engine.reading import Reading
from salstm_lsp.engine.scorer import load_scorers
from salstm_lsp.engine.site import Site, Surroundings, split_last_glue
from salstm_lsp.engine.steps import Steps
from salstm_lsp.engine.windows import Windows
from salstm_lsp.engine.workspace import Workspace

_KEPT_SITES = 8
_MAX_GLUE_PIECES = 24
_WORTH_PREPARING = 0.08


class Completer:
    def __init__(self, runtime: Runtime, lexicon: Lexicon, workspace: Workspace) -> None:
        self.reading, self.windows = Reading(runtime), Windows(runtime.vocabulary)
        self.pieces = Pieces(runtime.vocabulary.pieces)
        self.name_scorer, self.piece_scorer = load_scorers()
        self._runtime, self._lexicon, self._workspace = runtime, lexicon, workspace
        self.facts = lru_cache(_KEPT_SITES)(Facts)
        self._library = cache(lambda language: Library(language, lexicon))
        self._around: tuple[Hashable, Surroundings] | None = None
        self._sites: OrderedDict[tuple[str, str], Site] = OrderedDict()  # on the line of `_around`

    def forget(self) -> None:
        """Drop the answers that are kept, because better ones are now to be had."""
        self._around = None
        self._sites.clear()
        self.facts.cache_clear()

    def site(self, document: Document, line: int, before: str, after: str) -> Steps[Site]:
        """The site of a word that stands between `before` and `after`, which need not be what the line now holds."""
        index = self._workspace.indexes[document.language]
        key = document, document.version_apart_from(line), line, index.version
        if not self._around or self._around[0] != key:
            self.forget()
            yield from document.cut_above(line)
            document.update_syntax(line)
            self._around = key, Surroundings(document, line, index, self._lexicon, self._library(document.language))
        if (before, after) not in self._sites:
            place = Place.at(document, line, before)
            stem, last = split_last_glue(place.marked)
            if len(last) > _MAX_GLUE_PIECES:
                stem, last = place.marked, b""
            window, offer = self.windows.at(document, place.passages, stem), offer_at(self._workspace, document, place)
            self._sites[before, after] = Site(self._around[1], place, after, window, last, offer)
            if len(self._sites) > _KEPT_SITES:
                self._sites.popitem(last=False)
        self._sites.move_to_end((before, after))
        return self._sites[before, after]

    def rank(self, site: Site, typed: bytes, foreign: Sequence[bytes] = ()) -> Iterator[Ranking | None]:
        """Rankings, each better than the last. None stands for a slice of work that gave none."""
        if not foreign and typed in site.rankings:
            yield site.rankings[typed]
            return
        rows, row = yield from self.word_row(site)
        yield None
        for ranking in Ranker(site, self.facts(site), typed, self.name_scorer, foreign).rank(rows, row, self.pieces):
            yield ranking
        if not foreign:
            site.rankings[typed] = ranking

    def nodes(self, site: Site) -> Steps[Nodes]:
        if site.nodes is None:
            rows, row = yield from self.word_row(site)
            site.nodes = self._runtime.next_nodes(rows.predict([row])[0].features, site.around.document.language.name)
        return site.nodes

    def decoder(self, site: Site, typed: bytes) -> Steps[Decoder]:
        """`typed` ends in a zero byte if the word is known to be whole."""
        names: Ranking = []
        for ranking in () if site.place.in_prose else self.rank(site, typed.rstrip(b"\0")):
            names = ranking or names
            yield
        rows, path = yield from self.reading.reach(site.around.document, site.window)
        return Decoder(site, typed, rows, path[-1], names, self.pieces, self.piece_scorer)

    def word_row(self, site: Site) -> Steps[tuple[Rows, int]]:
        """The row that predicts the word."""
        rows, path = yield from self.reading.reach(site.around.document, site.window, site.glue)
        return rows, path[-1]

    def next_keys(self, site: Site, typed: bytes) -> Steps[list[str]]:
        """What the user is likely to type next that would lead to the start of another word."""
        before = site.place.before
        if not typed and not before.strip():
            above = next(filter(str.strip, reversed(site.around.lines_above(50))), "")
            return ["\t" if above.startswith("\t") else " " * (4 - len(before) % 4)]
        texts, more = self.pieces.texts, site.glue + self._lexicon.pieces(typed) if typed else ()
        rows, path = yield from self.reading.reach(site.around.document, site.window, more[:_MAX_GLUE_PIECES])
        shares, begun = np.exp(rows.predict(path[-1:])[0].log_probabilities), b"" if typed else site.last
        fitting = self.pieces.spelling(begun, after_word=False)
        keys: dict[bytes, float] = {}
        for piece in fitting[shares[fitting] > 0.02 * shares[fitting].sum()].tolist():
            if is_word_piece(texts[piece]):
                key = b" " * bool(typed)
            else:
                key = unmark(texts[piece]) if texts[piece][0] >= 32 or piece in (PAREN, SQUARE, BRACE) else b""
            keys[key[len(begun) :]] = keys.get(key[len(begun) :], 0) + shares[piece] / shares[fitting].sum()
        likely = sorted((key for key in keys if key and keys[key] > _WORTH_PREPARING), key=lambda key: -keys[key])
        return [key.decode() for key in likely[:2]]
