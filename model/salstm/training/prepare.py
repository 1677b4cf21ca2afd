"""From source folders to a corpus."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from tqdm import tqdm

from salstm.stream import Ids, Vocabulary
from salstm.training.corpus import Split, write_corpus
from salstm.training.examples import Reader, Source, check_paths, find_sources
from salstm.training.projects import by_project, hold_out
from salstm.training.recipe import CorpusSettings
from salstm.training.selection import MAX_FILE_BYTES
from salstm.training.vocabulary import learn_pieces

_VOCABULARY_SAMPLE_BYTES = 100 << 20


def prepare_corpus(
    paths: Sequence[Path], folder: Path, pieces: Sequence[bytes] | int, settings: CorpusSettings, jobs: int = 1
) -> str:
    """Write a corpus, and return an account of it. `pieces` is a vocabulary, or the size of one to learn.

    The trees are walked anew for each pass, so that no list of files is held in memory.
    """
    check_paths(paths)
    projects: dict[Path, Counter[str]] = defaultdict(Counter)
    count = 0
    for project, source in by_project(paths):
        projects[project][source.language] += min(source.path.stat().st_size, MAX_FILE_BYTES)
        count += 1
    held = hold_out(projects, settings.validation_share)
    covered = {language for project in held for language in +projects[project]}
    if isinstance(pieces, int):
        every = 1 + sum(sizes.total() for sizes in projects.values()) // _VOCABULARY_SAMPLE_BYTES
        pieces = learn_pieces(itertools.islice(find_sources(paths), 0, None, every), pieces)

    held_sources: set[Source] = set()  # those on their way through the reader

    def sources() -> Iterator[Source]:
        """Held-out projects come first, so a copy of one of their files is dropped from training."""
        for project, source in by_project(paths) if held else ():
            if project in held:
                held_sources.add(source)
                yield source
        yield from (source for project, source in by_project(paths) if project not in held)

    reader, files = Reader(Vocabulary(pieces), settings.thinning, jobs), Counter[str]()
    period = math.ceil(1 / settings.validation_share) if settings.validation_share else 0

    def encoded() -> Iterator[tuple[Split, str, Ids]]:
        for example in reader.read(tqdm(sources(), total=count, unit=" files", leave=False, disable=None)):
            files[language := example.source.language] += 1
            by_file = language not in covered and period and (files[language] - 2) % period == 0 and files[language] > 1
            yield "validation" if by_file or example.source in held_sources else "training", language, example.tokens
            held_sources.discard(example.source)

    streams = write_corpus(folder, pieces, encoded()).streams
    lines = [f"{'':8}{'files':>10}{'training tokens':>18}{'validation tokens':>20}"]
    for language, kept in sorted(files.items()):
        training, validation = (len(by_language.get(language, ())) for by_language in streams.values())
        note = "  (single files: no project can be spared)" * (validation > 0 and language not in covered)
        lines.append(f"{language:8}{kept:10,}{training:18,}{validation:20,}{note}")
    names = ", ".join(sorted(project.name for project in held)) or "none"
    lines += [reader.describe_dropped(), f"Projects: {len(projects):,}. Held out: {names}."]
    return "\n".join([*lines, f"Wrote {folder}, with a vocabulary of {len(pieces):,} pieces."])
