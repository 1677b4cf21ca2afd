"""Which of the vocabulary's pieces fit what has been typed."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from salstm.marks import BLOCK, COMMENT, FILE_STARTS, WORD_END
from salstm.stream import WORD_BYTE

PieceIds = NDArray[np.intp]


class Pieces:
    def __init__(self, texts: Sequence[bytes]) -> None:
        self.texts = texts
        self._exact = _Sorted((text, piece) for piece, text in enumerate(texts))
        self._words = _Sorted((text.lower(), piece) for piece, text in enumerate(texts) if is_word_piece(text))
        # A comment ends a line's code.
        self.line_ends = np.append(self._exact.fitting(b"\n"), [COMMENT, COMMENT + 1])
        self.unspeakable = np.array([*FILE_STARTS, BLOCK, BLOCK + 1])

    def in_word(self, typed: bytes) -> PieceIds:
        """The word pieces that fit `typed`, which is in lower case, in either case."""
        return self._words.fitting(typed)

    def spelling(self, typed: bytes, *, after_word: bool) -> PieceIds:
        """The pieces that fit `typed` exactly. After a word, a word's first piece spells a space too."""
        if after_word and typed == b" ":
            return np.concatenate([self._exact.fitting(typed), self._words.fitting(b"")])
        return self._exact.fitting(
            typed[1:] if after_word and WORD_BYTE.match(typed, 1) and typed[:1] == b" " else typed
        )


class _Sorted:
    def __init__(self, spelled: Iterable[tuple[bytes, int]]) -> None:
        ordered = sorted(spelled)
        self._texts = [text for text, _ in ordered]
        self._ids: PieceIds = np.array([piece for _, piece in ordered])

    def fitting(self, typed: bytes) -> PieceIds:
        """The pieces that begin with `typed`, and those that it begins with."""
        ranges = [(typed, typed + b"\xff\xff")]
        ranges += [(typed[:size], typed[:size] + b"\0") for size in range(1, min(len(typed), 32))]
        texts = self._texts
        return np.concatenate([self._ids[bisect_left(texts, low) : bisect_left(texts, high)] for low, high in ranges])


def is_word_piece(text: bytes) -> bool:
    return text[0] == WORD_END or bool(WORD_BYTE.match(text))
