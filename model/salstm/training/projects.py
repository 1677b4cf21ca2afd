"""Which project a file belongs to, and which projects are held out."""

import json
import os
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import IO

from salstm.training.examples import Source, check_paths, find_sources
from salstm.training.selection import MAX_FILE_BYTES

_MARKERS = (
    ".git pyproject.toml setup.py PKG-INFO pom.xml build.gradle build.gradle.kts settings.gradle package.json "
    "CMakeLists.txt meson.build configure Makefile"
)


class Survey:
    """One walk of the source trees. The list of files goes to `spool`, so that it takes no memory."""

    def __init__(self, paths: Sequence[Path], spool: IO[str]) -> None:
        self.projects: dict[Path, Counter[str]] = defaultdict(Counter)  # their bytes, by language
        self.files, self._spool = 0, spool
        for project, (path, language) in _by_project(paths):
            self.projects[project][language] += min(path.stat().st_size, MAX_FILE_BYTES)
            self.files += 1
            print(json.dumps([str(project), str(path), language]), file=spool)

    def sources(self, projects: Iterable[Path]) -> Iterator[Source]:
        wanted = set(map(str, projects))
        self._spool.seek(0)
        for project, path, language in map(json.loads, self._spool):
            if project in wanted:
                yield Source(Path(path), language)


def hold_out(projects: Mapping[Path, Counter[str]], share: float) -> set[Path]:
    """Whole projects, given with their bytes by language, that make up about `share` of each language.

    Where every project is larger than that, the smallest is taken, as long as half of each language is left.
    """
    total, held_bytes, held = sum(projects.values(), Counter[str]()), Counter[str](), set()

    def take(project: Path, limit: float) -> None:
        if all(held_bytes[language] + size <= limit * total[language] for language, size in projects[project].items()):
            held.add(project)
            held_bytes.update(projects[project])

    for project in sorted(projects, key=lambda project: zlib.crc32(os.fsencode(project.name))):
        take(project, share)
    for project in sorted(projects, key=lambda project: projects[project].total()) if share else ():
        if not all(held_bytes[language] for language in +projects[project]):
            take(project, 0.5)
    return held


def _by_project(paths: Sequence[Path]) -> Iterator[tuple[Path, Source]]:
    """Each source with its project: the outermost folder in its path that has a build file or .git, else the path."""

    @lru_cache(1024)
    def marked(folder: Path, root: Path) -> Path | None:
        outer = marked(folder.parent, root) if folder != root else None
        return outer or (folder if any(os.path.exists(folder / name) for name in _MARKERS.split()) else None)

    check_paths(paths)
    for path in paths:
        root = path.resolve() if path.is_dir() else path.resolve().parent
        for source in find_sources([path]):
            yield marked(source.path.parent, root) or root, source
