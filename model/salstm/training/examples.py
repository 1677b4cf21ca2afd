"""Source files as training examples: read, filtered, encoded and labelled, on several cores if asked."""

import itertools
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from salstm.errors import SalstmError
from salstm.languages import LANGUAGES, language_of
from salstm.nodes import Alignment
from salstm.source import clean, read_source, with_spaces
from salstm.stream import Ids, Vocabulary, header, mark
from salstm.syntax import parse
from salstm.training.recipe import Thinning
from salstm.training.selection import MAX_FILE_BYTES, DuplicateFilter, fingerprint, reason_to_drop, thin
from salstm.walk import source_files

_FILES_A_TASK = 16

In = TypeVar("In")
Out = TypeVar("Out")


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


def read_text(source: Source, *, aloud: bool = False) -> bytes | str:
    """The cleaned text, or the reason why the file is dropped."""
    language = LANGUAGES[source.language]
    try:
        if source.path.stat().st_size > MAX_FILE_BYTES:
            return "too large"
        text = with_spaces(clean(read_source(source.path, language)))
    except (SalstmError, OSError) as error:
        if aloud:
            print(f"Left out a file. {error}", file=sys.stderr)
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
        setup = self.vocabulary.pieces, self._thinning
        with ProcessPoolExecutor(self._jobs, None, _start_worker, setup) if self._jobs > 1 else nullcontext() as pool:
            texts = self._map(pool, Reader._screen, sources)
            new = ((source, text) if duplicates.admit(lines) else "repeated" for source, text, lines in texts)
            for example in self._map(pool, Reader._encode, self._without_dropped(new)):
                kept += 1
                yield example
        if not kept and self.dropped:
            raise SalstmError(f"No source file is usable. {self.describe_dropped()}")
        if not kept:
            raise SalstmError(f"Found no source files ({_suffixes()}). Hidden and ignored folders are left out.")

    def describe_dropped(self) -> str:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in sorted(self.dropped.items()))
        return f"Files dropped: {counts or 'none'}."

    def _screen(self, source: Source) -> tuple[Source, bytes, set[int]] | str:
        text = read_text(source, aloud=True)
        return text if isinstance(text, str) else (source, text, fingerprint(text))

    def _encode(self, file: tuple[Source, bytes]) -> Example | str:
        source, language = file[0], LANGUAGES[file[0].language]
        text, path = thin(file[1], source.path.as_posix(), language, self._thinning)
        if not text:
            return "empty"
        if not (tree := parse(text, language)):
            return "past the parser's limits"
        ids = self.vocabulary.encode_marked(header(language, path) + mark(text, language))
        labels = Alignment(text, ids, self.vocabulary, language).labels(tree)
        return Example(source, text, np.stack([ids, labels], 1))

    def _map(
        self, pool: Executor | None, stage: Callable[["Reader", In], Out | str], files: Iterable[In]
    ) -> Iterator[Out]:
        """Run a stage, which gives either its result or a reason to drop the file."""
        if not pool:
            yield from self._without_dropped(stage(self, file) for file in files)
            return
        # Two rounds are in flight at a time, so memory stays bounded and no worker waits.
        earlier: Iterable[Out | str] = ()
        waiting = iter(files)
        while some := list(itertools.islice(waiting, 4 * _FILES_A_TASK * self._jobs)):
            later = pool.map(partial(_in_worker, stage), some, chunksize=_FILES_A_TASK)
            yield from self._without_dropped(earlier)
            earlier = later
        yield from self._without_dropped(earlier)

    def _without_dropped(self, results: Iterable[Out | str]) -> Iterator[Out]:
        for result in results:
            if isinstance(result, str):
                self.dropped[result] += 1
            else:
                yield result


_worker: Reader


def _start_worker(pieces: Sequence[bytes], thinning: Thinning) -> None:
    global _worker
    _worker = Reader(Vocabulary(pieces), thinning)


def _in_worker(stage: Callable[[Reader, Any], Any], file: object) -> Any:
    return stage(_worker, file)


def _suffixes() -> str:
    return ", ".join(suffix for language in LANGUAGES.values() for suffix in language.suffixes)
