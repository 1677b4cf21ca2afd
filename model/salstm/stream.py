"""The typing stream: source text as the ids that the model reads, in the order a person types it.

The stream of a text's prefix is a prefix of the text's stream, up to the atom being typed. docs/model.md has the rules.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import tiktoken
from numpy.typing import NDArray

from salstm.languages import Language
from salstm.lexer import mark_literals
from salstm.marks import SPELLING, WORD_END
from salstm.nesting import Nesting, split_lines
from salstm.source import clean

Ids = NDArray[np.uint16]

ATOM = re.compile(
    rb"[\w\x80-\xff]+(?: (?=[\w\x80-\xff]))?"  # a word, and a lone space before the next word
    rb"|\n+[ \t]*"  # line breaks and the next line's indentation
    rb"|[\x01-\x08\x0e-\x1f]"  # a mark
    rb"|[^\w\x80-\xff\x01-\x08\x0e-\x1f\n]+"  # glue
)
WORD_BYTE = re.compile(rb"[\w\x80-\xff]")
_MARK = re.compile(rb"[\x0e-\x1f]")
_CACHED_ATOMS = 1 << 15


def header(language: Language, path: str) -> bytes:
    """What precedes a file's first line break: its language, and the last two parts of its path."""
    return bytes([language.start_id]) + clean("/".join(path.split("/")[-2:])).replace(b"\n", b" ").rstrip()


def mark(text: bytes, language: Language, *, blank: bool = False) -> bytes:
    """Cleaned text with all its marks, after a line break. For `blank`, see `mark_literals`."""
    nesting, lines = Nesting(language), split_lines(mark_literals(b"\n" + text, language, blank=blank))
    return b"".join([nesting.feed(*line).marked for line in lines])


def canonical(atom: bytes) -> bytes:
    """An atom as the vocabulary spells it: a word ends in WORD_END, and at most three line breaks count."""
    if WORD_BYTE.match(atom):
        return atom.rstrip(b" ") + bytes([WORD_END])
    return b"\n\n\n" + atom.lstrip(b"\n") if atom.startswith(b"\n\n\n") else atom


def unmark(marked: bytes) -> bytes:
    return _MARK.sub(lambda found: SPELLING[found[0][0]], marked)


class Vocabulary:
    """Byte-pair pieces, in merge order."""

    def __init__(self, pieces: Sequence[bytes]) -> None:
        self.pieces = pieces
        ranks = {piece: rank for rank, piece in enumerate(pieces)}
        # Merging takes quadratic time, so an absurdly long atom is cut up first.
        self._merger = tiktoken.Encoding("salstm", pat_str="(?s).{1,256}", mergeable_ranks=ranks, special_tokens={})
        self._packed = lru_cache(_CACHED_ATOMS)(self._pack)

    def encode(self, text: str, language: Language, path: str = "") -> Ids:
        """The ids of a whole file, or of its beginning."""
        return self.encode_marked(header(language, path) + mark(clean(text), language))

    def encode_marked(self, marked: bytes) -> Ids:
        return np.frombuffer(b"".join(map(self._packed, ATOM.findall(marked))), np.uint16)

    def encode_atom(self, atom: bytes) -> list[int]:
        return self._merger.encode_ordinary(canonical(atom).decode(errors="replace"))

    def _pack(self, atom: bytes) -> bytes:
        return np.array(self.encode_atom(atom), np.uint16).tobytes()
