"""All that is known about the start of a word. It is worked out once, and serves every keystroke of that word."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from salstm.source import clean
from salstm.stream import ATOM, WORD_BYTE
from salstm_lsp.engine.cursor import Place
from salstm_lsp.engine.document import Document
from salstm_lsp.engine.evidence import Followers, Mentions, Sources, join
from salstm_lsp.engine.imports import Offer
from salstm_lsp.engine.index import PADDING, Index
from salstm_lsp.engine.kinds import Kind, choose_kind
from salstm_lsp.engine.lexicon import UNKNOWN, Lexicon, Tokens, distinct
from salstm_lsp.engine.library import Library
from salstm_lsp.engine.passages import text_of
from salstm_lsp.engine.windows import Window

_RELATED_TOKENS = 30_000
_CALL = b"\x10"


class Surroundings:
    """What does not change while one line is typed."""

    def __init__(self, document: Document, line: int, index: Index, lexicon: Lexicon, library: Library) -> None:
        self.document, self.line, self.index, self.lexicon, self.library = document, line, index, lexicon, library
        passages = document.count_above(line)
        self.above: Tokens = np.concatenate([PADDING, *(passage.tokens for passage in document.passages[:passages])])
        self.below: Tokens = np.concatenate(document.tokens_below(line))
        near = lexicon.tokenize(text_of(document.lines[document.edge(passages)[0] : line]), document.language)
        names = Mentions(np.concatenate([self.above, near, self.below]), len(self.above) + len(near), lexicon)
        weights = names.nearness(names.tokens).astype(np.float64) ** 3
        self.related = join(index.related(names.tokens, weights, document.key, _RELATED_TOKENS))
        self.related_names = Mentions(self.related, 0, lexicon)
        self.file_counts: NDArray[np.int32] = index.file_counts(document.key)

    @cached_property
    def called(self) -> set[int]:
        return _called(self.above, self.lexicon) | _called(self.below, self.lexicon)

    def lines_above(self, count: int) -> list[str]:
        return self.document.lines[max(0, self.line - count) : self.line]

    def lines_below(self, count: int) -> list[str]:
        return self.document.lines[self.line + 1 : self.line + 1 + count]

    def files_with(self, tokens: Tokens) -> NDArray[np.int32]:
        """In how many other files of the project each name stands."""
        counts: NDArray[np.int32] = self.file_counts.take(tokens, mode="clip") * (tokens < len(self.file_counts))
        return counts


@dataclass(eq=False)
class Site:
    around: Surroundings
    place: Place
    after: str  # the rest of the line, past the word
    window: Window  # up to `last`
    last: bytes  # the glue before the word, if any: ghost text may lengthen it
    offer: Offer | None
    rankings: dict[bytes, list[tuple[bytes, float]]] = field(default_factory=dict)  # by what is typed
    keys_after: dict[str, list[str]] = field(default_factory=dict)  # likewise, the keys that are likely to follow
    nodes: list[tuple[str, float]] | None = None

    @cached_property
    def sources(self) -> Sources:
        around, lexicon = self.around, self.around.lexicon
        here = lexicon.tokenize_marked(self.place.blanked.removesuffix(b" ") if self.after_word else self.place.blanked)
        rest = lexicon.tokenize(clean(self.after), around.document.language)
        tokens = np.concatenate([around.above, here, [UNKNOWN], rest, around.below], dtype=np.int32)
        return Sources(
            tokens, len(around.above) + len(here), around.related, around.index, around.document.key, lexicon
        )

    @cached_property
    def follows_word(self) -> bool:
        """Whether the window ends in a word."""
        return bool(self.last and WORD_BYTE.match(self.place.marked, len(self.place.marked) - len(self.last) - 1))

    @property
    def after_word(self) -> bool:
        """Whether just a space lies between another word and this one. The stream leaves that space out."""
        return self.last == b" " and self.follows_word

    @property
    def glue(self) -> tuple[int, ...]:
        """The pieces between the window and the word."""
        return self.around.lexicon.pieces(self.last) if self.last and not self.after_word else ()

    @cached_property
    def followers(self) -> list[Followers]:
        return self.sources.followers(self.sources.context())

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.sources.document, self.sources.cursor, self.around.lexicon)

    @cached_property
    def near_tokens(self) -> Tokens:
        """Those of the document, the evidence, the related files and the library, each once."""
        sources = [self.mentions.tokens, *(followers.tokens for followers in self.followers)]
        sources += self.around.related_names.tokens, self.around.library.tokens[self.place.member]
        return distinct(np.concatenate(sources))

    def in_library(self, name: bytes, *, member: bool) -> bool:
        """Whether the language or an imported module has this name, for use after a dot or on its own."""
        offered = self.offer is not None and name in self.offer.kinds
        return offered or bool(self.around.library.kinds_at(name, member=member))

    def in_project(self, name: bytes) -> bool:
        token = self.around.lexicon.find(name)
        return token in self._mentioned or bool(self.around.files_with(np.array([token]))[0])

    @cached_property
    def _mentioned(self) -> set[int]:
        return set(self.mentions.tokens.tolist())

    def kinds(self, names: list[bytes]) -> list[Kind]:
        around, tokens, member = self.around, self.sources.document, self.place.member
        called_here = _called(tokens[len(around.above) : len(tokens) - len(around.below)], around.lexicon)
        tables = self.offer.kinds if self.offer else {}, around.document.syntax.outline.kinds
        kinds, numbers = [], around.lexicon.find_all(names)
        for name, token, elsewhere in zip(names, numbers.tolist(), around.index.kinds(numbers).tolist(), strict=True):
            builtin = around.library.kinds_at(name, member=member)
            known = tables[0].get(name) or tables[1].get(name) or builtin or elsewhere
            kinds.append(choose_kind(name, known, member=member, called=token in called_here or token in around.called))
        return kinds


def split_last_glue(marked: bytes) -> tuple[bytes, bytes]:
    """Marked text less the glue that it ends in, and that glue."""
    last = ATOM.findall(marked[marked.rfind(b"\n") :])[-1]
    is_glue = not WORD_BYTE.match(last) and (last[0] >= 32 or last[:1] == b"\t")
    return (marked.removesuffix(last), last) if is_glue else (marked, b"")


def _called(tokens: Tokens, lexicon: Lexicon) -> set[int]:
    return set(distinct(tokens[:-1][tokens[1:] == (lexicon.find(_CALL) or -1)]).tolist())
