"""A closed vocabulary of whole words. Its brackets have the typing stream's ids, so they drive the same stack."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from salstm.marks import BLOCK, MARKS
from salstm.paper.trees import CLOSE, OPEN

PADDING, UNKNOWN, BOUNDARY = 0, 9, 10  # BOUNDARY begins and ends a summary
PUSH, POP, FIRST_WORD = BLOCK, BLOCK + 1, MARKS.stop

WordIds = NDArray[np.int32]


class Words:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)
        self.size = FIRST_WORD + len(words)
        self._ids = {OPEN: PUSH, CLOSE: POP} | {word: number for number, word in enumerate(words, FIRST_WORD)}

    @classmethod
    def commonest(cls, texts: Iterable[Sequence[str]], count: int) -> "Words":
        counts = Counter(chain.from_iterable(texts))
        del counts[OPEN], counts[CLOSE]
        return cls([word for word, _ in counts.most_common(count)])

    def encode(self, text: Sequence[str]) -> WordIds:
        return np.array([self._ids.get(word, UNKNOWN) for word in text], np.int32)

    def encode_openly(self, text: Sequence[str]) -> WordIds:
        """Each unknown word gets an id of its own, past the vocabulary, that holds within this text."""
        unknown: dict[str, int] = {}
        ids = [self._ids.get(word) or unknown.setdefault(word, self.size + len(unknown)) for word in text]
        return np.array(ids, np.int32)

    def decode(self, ids: Iterable[int]) -> list[str]:
        return [self.words[number - FIRST_WORD] for number in ids]
