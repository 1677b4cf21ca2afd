"""BLEU-4 and METEOR, as NLTK computes them."""

import io
import warnings
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

import nltk
from nltk.corpus.reader.wordnet import WordNetCorpusReader
from nltk.translate.bleu_score import corpus_bleu
from nltk.translate.meteor_score import single_meteor_score

from salstm.errors import SalstmError

_DEBIAN_WORDNET = Path("/usr/share/wordnet")
_LEXICOGRAPHER_FILES = 45


def summary_scores(
    written: Sequence[Sequence[str]], references: Sequence[Sequence[str]], wordnet: Path | None
) -> dict[str, float]:
    """BLEU is over the corpus and unsmoothed; METEOR is the mean over summaries, and needs `wordnet`."""
    with warnings.catch_warnings(action="ignore"):  # NLTK warns when no 4-gram is right
        scores = {"BLEU-4": float(corpus_bleu([[reference] for reference in references], written))}
    if wordnet:
        reader, pairs = _open_wordnet(wordnet), zip(references, written, strict=True)
        scores["METEOR"] = fmean(single_meteor_score(*pair, wordnet=reader) for pair in pairs)
    return scores


def find_wordnet(folder: Path | None) -> Path | None:
    """The folder given, or else Debian's if it is there."""
    if not folder and not _DEBIAN_WORDNET.is_dir():
        print("METEOR is left out, since it needs WordNet: install Debian's wordnet-base, or give --wordnet.")
        return None
    _open_wordnet(folder := folder or _DEBIAN_WORDNET)  # fail before the training, not after it
    return folder


@cache
def _open_wordnet(folder: Path) -> Any:
    nltk.data.path.append(root := str(folder.resolve()))  # NLTK reads only from the folders listed there
    try:
        with warnings.catch_warnings(action="ignore"):  # of having no other languages
            return _WordNet(root, None)
    except (OSError, LookupError, ValueError) as error:
        raise SalstmError(f"{folder} does not hold WordNet's data.* and index.* files: {error}.") from error


class _WordNet(WordNetCorpusReader):  # type: ignore[misc]
    """Reads WordNet as Debian's wordnet-base has it."""

    def open(self, file: str) -> Any:
        if file == "lexnames":  # the package lacks it, and METEOR never asks a word's topic
            return io.StringIO("".join(f"{number} topic{number} 0\n" for number in range(_LEXICOGRAPHER_FILES)))
        return super().open(file)

    def map_wn(self, version: str = "wordnet") -> None:
        """NLTK would look for its own download of WordNet, to map other languages onto it."""
