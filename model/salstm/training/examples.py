"""Source files as training examples: read, filtered, encoded and labelled, on several cores if asked."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from salstm.errors import SalstmError
from salstm.languages import LANGUAGES, language_of
from salstm.nodes import Alignment
from salstm.source import clean, read_source
from salstm.stream import Ids, Vocabulary, header, mark
from salstm.syntax import parse
from salstm.training.recipe import Thinning
from salstm.training.selection import MAX_FILE_BYTES, DuplicateFilter, fingerprint, reason_to_drop, thin
from salstm.walk import source_files

_FILES_A_TASK = 16


class Source(NamedTuple):
    path: Path
    language: str


@dataclass(frozen=True)
class Example:
    source: Source
    text: bytes
    tokens: Ids  # [tokens, 2]: an id, and the label of the node that follows it


def check_paths(paths: Sequence[Path]) -> None:
    for path in paths:
        if not path.exists():
            raise SalstmError(f"{path} does not exist.")
        if not path.is_dir() and not language_of(path):
            raise SalstmError(f"{path} is neither a folder nor a source file ({_suffixes()}).")


def find_sources(paths: Sequence[Path]) -> Iterator[Source]:
    """The source files among and below `paths`."""
    check_paths(paths)
    for path in map(Path.resolve, paths):
        found = source_files(path) if path.is_dir() else [(path, language_of(path))]
        yield from (Source(file, language.name) for file, language in found if language)


def read_text(source: Source) -> bytes | str:
    """The cleaned text, or the reason why the file is dropped."""
    language = LANGUAGES[source.language]
    try:
        if source.path.stat().st_size > MAX_FILE_BYTES:
            return "too large"
        text = clean(read_source(source.path, language))
    except (SalstmError, OSError):
        return "unreadable or not UTF-8"
    return reason_to_drop(text, language) or text


class Reader:
    """Turns sources into examples, and counts those that it drops by reason."""

    def __init__(self, vocabulary: Vocabulary, thinning: Thinning, jobs: int = 1) -> None:
        self.vocabulary, self._thinning, self._jobs = vocabulary, thinning, jobs
        self.dropped: Counter[str] = Counter()

    def read(self, sources: Iterable[Source]) -> Iterator[Example]:
        """Examples in the order of their sources. Of files that are alike, the first is kept."""
        duplicates, kept = DuplicateFilter(), 0
        for result in map(self._encode, sources) if self._jobs == 1 else self._encode_in_parallel(iter(sources)):
            if isinstance(result, str):
                self.dropped[result] += 1
            elif duplicates.admit(result[1]):
                kept += 1
                yield result[0]
            else:
                self.dropped["repeated"] += 1
        if not kept and self.dropped:
            raise SalstmError(f"No source file is usable. {self.describe_dropped()}")
        if not kept:
            raise SalstmError(f"Found no source files ({_suffixes()}). Hidden and ignored folders are left out.")

    def describe_dropped(self) -> str:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in self.dropped.most_common())
        return f"Files dropped: {counts or 'none'}."

    def _encode(self, source: Source) -> tuple[Example, set[int]] | str:
        language, whole = LANGUAGES[source.language], read_text(source)
        if isinstance(whole, str):
            return whole
        text, path = thin(whole, source.path.as_posix(), language, self._thinning)
        if not text:
            return "empty"
        if not (tree := parse(text, language)):
            return "past the parser's limits"
        ids = self.vocabulary.encode_marked(header(language, path) + mark(text, language))
        labels = Alignment(text, ids, self.vocabulary, language).labels(tree)
        return Example(source, text, np.stack([ids, labels], 1)), fingerprint(whole)

    def _encode_in_parallel(self, sources: Iterator[Source]) -> Iterator[tuple[Example, set[int]] | str]:
        with ProcessPoolExecutor(self._jobs, None, _start_worker, (self.vocabulary.pieces, self._thinning)) as pool:
            # Two rounds are in flight at a time, so memory stays bounded and no worker waits.
            earlier: Iterable[tuple[Example, set[int]] | str] = ()
            while files := list(itertools.islice(sources, 4 * _FILES_A_TASK * self._jobs)):
                later = pool.map(_encode_in_worker, files, chunksize=_FILES_A_TASK)
                yield from earlier
                earlier = later
            yield from earlier


_worker: Reader


def _start_worker(pieces: Sequence[bytes], thinning: Thinning) -> None:
    global _worker
    _worker = Reader(Vocabulary(pieces), thinning)


def _encode_in_worker(source: Source) -> tuple[Example, set[int]] | str:
    return _worker._encode(source)


def _suffixes() -> str:
    return ", ".join(suffix for language in LANGUAGES.values() for suffix in language.suffixes)
