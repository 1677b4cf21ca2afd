"""From source folders to a corpus."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryFile

from tqdm import tqdm

from salstm.stream import Ids, Vocabulary
from salstm.training.corpus import Split, write_corpus
from salstm.training.examples import Reader, Source
from salstm.training.projects import Survey, hold_out
from salstm.training.recipe import CorpusSettings
from salstm.training.vocabulary import learn_pieces

_VOCABULARY_SAMPLE_BYTES = 100 << 20


def prepare_corpus(
    paths: Sequence[Path], folder: Path, pieces: Sequence[bytes] | int, settings: CorpusSettings, jobs: int = 1
) -> str:
    """Write a corpus, and return an account of it. `pieces` is a vocabulary, or the size of one to learn."""
    with TemporaryFile("w+") as spool:
        survey = Survey(paths, spool)
        if isinstance(pieces, int):
            every = 1 + sum(sizes.total() for sizes in survey.projects.values()) // _VOCABULARY_SAMPLE_BYTES
            pieces = learn_pieces(itertools.islice(survey.sources(survey.projects), 0, None, every), pieces)
        return _encode(survey, folder, pieces, settings, jobs)


def _encode(survey: Survey, folder: Path, pieces: Sequence[bytes], settings: CorpusSettings, jobs: int) -> str:
    projects = survey.projects
    held = hold_out(projects, settings.validation_share)
    covered = {language for project in held for language in +projects[project]}
    held_sources: set[Source] = set()  # those on their way through the reader

    def sources() -> Iterator[Source]:
        """Held-out projects come first, so a copy of one of their files is dropped from training."""
        for source in survey.sources(held):
            held_sources.add(source)
            yield source
        yield from survey.sources(projects.keys() - held)

    reader, files = Reader(Vocabulary(pieces), settings.thinning, jobs), Counter[str]()
    period = math.ceil(1 / settings.validation_share) if settings.validation_share else 0

    def encoded() -> Iterator[tuple[Split, str, Ids]]:
        for example in reader.read(tqdm(sources(), total=survey.files, unit=" files", leave=False, disable=None)):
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
