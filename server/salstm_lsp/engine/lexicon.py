"""Code as tokens: its words, marks and glue, each with a number, and without the text of strings and comments."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from salstm.languages import Language
from salstm.lexer import mark_literals
from salstm.stream import ATOM, Vocabulary

Tokens = NDArray[np.int32]

TOKEN_BITS = 21
UNKNOWN = 0  # pads, separates files, and stands for what is past the lexicon's limits
_MAX_TOKEN_BYTES = 120
_KEY_BYTES = 8
_LAYOUT = re.compile(rb"(?<![ \t])(?:[ \t]*+(?:\x1e\x1f?|\n))++[ \t]*+")
# The stream's atoms, less the space that is implied between two words.
_TOKEN = re.compile(rb"(?=([\w\x80-\xff]+|%s))(?:%s)" % (ATOM.pattern, ATOM.pattern))
_NAME = re.compile(r"[^\W\d]\w*")
_INITIAL = re.compile(rb"(?<![A-Za-z0-9])[A-Za-z0-9]|(?<=[a-z0-9])[A-Z]|(?<=[A-Z])[A-Z](?=[a-z])")


class Lexicon:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.texts = [b""]
        self.is_name: NDArray[np.bool_] = np.zeros(4096, np.bool_)
        self.first_piece: NDArray[np.uint16] = np.zeros(4096, np.uint16)
        self._beginnings: NDArray[np.uint64] = np.zeros(4096, np.uint64)  # a name's first bytes, in lower case
        self._initials: NDArray[np.uint64] = np.zeros(4096, np.uint64)
        self._vocabulary, self._numbers = vocabulary, {b"": UNKNOWN}
        self.pieces = lru_cache(1 << 14)(self._pieces)

    def __len__(self) -> int:
        return len(self.texts)

    def tokenize(self, text: bytes, language: Language) -> Tokens:
        return self.tokenize_marked(mark_literals(text.rstrip(b" \t"), language, blank=True))

    def tokenize_marked(self, blanked: bytes) -> Tokens:
        code = _LAYOUT.sub(lambda found: b"\n" if b"\n" in found[0] else b" ", blanked)
        return self.numbers(_TOKEN.findall(code))

    def numbers(self, texts: Iterable[bytes]) -> Tokens:
        known = self._numbers.get
        return np.array([known(text) or self._add(text) for text in texts], np.int32)

    def find(self, text: bytes) -> int:
        return self._numbers.get(text, UNKNOWN)

    def find_all(self, texts: Iterable[bytes]) -> Tokens:
        return np.array([self._numbers.get(text, UNKNOWN) for text in texts], np.int32)

    def fitting(self, tokens: Tokens | slice, typed: bytes) -> NDArray[np.bool_]:
        """Which are names that begin with `typed` in either case, or whose words' initials do."""
        fits = self.is_name[tokens]
        if not typed:
            return fits.copy()
        key, mask = _key(fold(typed)), _key(b"\xff" * len(typed))
        near: NDArray[np.bool_] = self._beginnings[tokens] & mask == key
        if len(typed) > 1:
            near |= self._initials[tokens] & mask == key
        near &= fits
        if len(typed) > _KEY_BYTES:
            numbers = np.flatnonzero(near) if isinstance(tokens, slice) else tokens[near]
            near[near] = [fits_typed(self.texts[number], typed) for number in numbers.tolist()]
        return near

    def loosely_fitting(self, tokens: Tokens, typed: bytes) -> Tokens:
        """Those for which `fits_typed` holds. It is too slow for a whole project's names."""
        fits = self.fitting(tokens, typed)
        if humps := _humps(typed):
            others = self.fitting(tokens, typed[:1]) & ~fits
            fits[others] = [bool(humps.match(self.texts[token])) for token in tokens[others].tolist()]
        return tokens[fits]

    def _pieces(self, text: bytes) -> tuple[int, ...]:
        return tuple(self._vocabulary.encode_atom(text))

    def _add(self, text: bytes) -> int:
        token = len(self.texts)
        if not 0 < len(text) <= _MAX_TOKEN_BYTES or token >> TOKEN_BITS:
            return UNKNOWN
        self.texts.append(text)
        self._numbers[text] = token
        if token == len(self.is_name):
            self.is_name, self.first_piece, self._beginnings, self._initials = (
                grown(column, token + 1)
                for column in (self.is_name, self.first_piece, self._beginnings, self._initials)
            )
        self.first_piece[token] = self._vocabulary.encode_atom(text)[0]
        if is_name(text):
            self.is_name[token] = True
            self._beginnings[token], self._initials[token] = _key(fold(text)), _key(initials(text))
        return token


def distinct(tokens: Tokens) -> Tokens:
    """Sorted. `np.unique` goes through a hash table, which takes several times as long."""
    ordered = np.sort(tokens)
    return np.concatenate([ordered[:1], ordered[1:].compress(ordered[1:] != ordered[:-1])])


def grown(column: NDArray[Any], size: int) -> NDArray[Any]:
    """`column`, padded with zeros if it is shorter than `size`."""
    return column if len(column) >= size else np.pad(column, (0, max(size - len(column), len(column))))


def is_name(text: bytes) -> bool:
    return bool(_NAME.fullmatch(text.decode(errors="replace")))


def fold(text: bytes) -> bytes:
    return text.lower() if text.isascii() else text.decode(errors="replace").lower().encode()


def initials(name: bytes) -> bytes:
    """`gun` for get_user_name, getUserName and GET_USER_NAME."""
    return b"".join(_INITIAL.findall(name)).lower()


def fits_typed(name: bytes, typed: bytes) -> bool:
    """Whether `typed` begins the name in either case, or is made of the beginnings of its words: `gun`, `getun`."""
    if fold(name).startswith(fold(typed)) or (len(typed) > 1 and initials(name).startswith(typed.lower())):
        return True
    return bool((humps := _humps(typed)) and humps.match(name))


@lru_cache(16)
def _humps(typed: bytes) -> re.Pattern[bytes] | None:
    """Matches the names whose words' beginnings make `typed`, unless that is too short or too long to be meant so."""
    if not 2 < len(typed) <= _KEY_BYTES:
        return None
    letters = [b"(?i:%s)" % re.escape(bytes([letter])) for letter in typed]
    return re.compile(rb"(?:(?:[a-z0-9]*+|[A-Z0-9]*+)(?:_|(?<=[a-z0-9])(?=[A-Z])))?".join(letters))


def _key(text: bytes) -> np.uint64:
    return np.uint64(int.from_bytes(text[:_KEY_BYTES], "little"))
