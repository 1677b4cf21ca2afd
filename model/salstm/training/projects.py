"""Which project a file belongs to, and which projects are held out."""

import os
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from salstm.training.examples import Source, find_sources

_MARKERS = (
    ".git pyproject.toml setup.py PKG-INFO pom.xml build.gradle build.gradle.kts settings.gradle package.json "
    "CMakeLists.txt meson.build configure Makefile"
)


def by_project(paths: Sequence[Path]) -> Iterator[tuple[Path, Source]]:
    """Each source with its project: the outermost folder in its path that has a build file or .git, else the path."""

    @lru_cache(1024)
    def marked(folder: Path, root: Path) -> Path | None:
        outer = marked(folder.parent, root) if folder != root else None
        return outer or (folder if any(os.path.exists(folder / name) for name in _MARKERS.split()) else None)

    for path in paths:
        root = path.resolve() if path.is_dir() else path.resolve().parent
        for source in find_sources([path]):
            yield marked(source.path.parent, root) or root, source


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
