"""Find the source files that people wrote in a folder tree."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from pathspec import GitIgnoreSpec

from salstm.languages import Language, language_of

_SKIPPED_FOLDERS = frozenset({"__pycache__", "node_modules", "site-packages", "dist-packages", "CMakeFiles"})
_BUILD_FOLDERS = frozenset({"build", "dist", "target", "out"})  # also the names of packages
_BUILD_FILES = ("pyproject.toml", "setup.py", "pom.xml", "build.gradle", "build.gradle.kts", "CMakeLists.txt")
_FOREIGN_MARKERS = ("pyvenv.cfg", "conda-meta", "CMakeCache.txt", "CACHEDIR.TAG")
_GENERATED = re.compile(
    r"(?im:^\W*(?:this (?:\w+ ){1,3}(?:is|was|has been) |code |file )?(?:auto(?:matically)?[- ]?)?generated"
    r" (?:by|from|with|automatically|code|file)\b|^\W*auto-?generated\b|do not (?:edit|modify) (?:this file|by hand))"
    r"|DO NOT (?:EDIT|MODIFY)|@generated|made by GNU Bison"
)


def source_files(root: Path, exclude: Iterable[str] = ()) -> Iterator[tuple[Path, Language]]:
    """The files below `root`, in sorted order. `exclude` holds patterns as in .gitignore. Links are not followed."""
    return SourceTree(root, exclude).files()


def is_generated(text: str) -> bool:
    return bool(_GENERATED.search(text, 0, 1500))


class SourceTree:
    """A folder less what git ignores, hidden folders, environments and build output."""

    def __init__(self, root: Path, exclude: Iterable[str] = ()) -> None:
        self.root = root
        self._excluded = _spec(exclude)
        self._ignored: dict[Path, GitIgnoreSpec | None] = {}
        # The rules of a repository also hold in a part of it that is opened alone.
        above = (folder for folder in (root, *root.parents) if os.path.exists(folder / ".git"))
        self._top = next(above, root)
        if any(self._is_ignored(folder, "/") for folder in (root, *root.parents) if self._top in folder.parents):
            self._top = root  # asked for by name, so wanted

    def files(self, below: Path | None = None) -> Iterator[tuple[Path, Language]]:
        return ((path, language) for path, language in self.walk(below) if language)

    def walk(self, below: Path | None = None) -> Iterator[tuple[Path, Language | None]]:
        """As `files`, but each folder is given too, without a language, so a caller can stop in a vast tree."""
        for name, folders, files in os.walk(below or self.root):
            folder = Path(name)
            yield folder, None
            folders[:] = sorted(child for child in folders if self._wants_folder(folder / child))
            for file in sorted(files):
                if (language := language_of(path := folder / file)) and os.path.isfile(path) and self._wants_file(path):
                    yield path, language

    def __contains__(self, path: Path) -> bool:
        """Whether a walk would reach this file or folder, were it there."""
        if self.root not in path.parents:
            return False
        between = (folder for folder in path.parents if self.root in folder.parents)
        wanted = self._wants_folder(path) if os.path.isdir(path) else self._wants_file(path)
        return wanted and all(map(self._wants_folder, between))

    def _wants_file(self, path: Path) -> bool:
        return not os.path.islink(path) and not self._is_ignored(path, "")

    def _wants_folder(self, folder: Path) -> bool:
        if folder.name.startswith(".") or folder.name in _SKIPPED_FOLDERS or os.path.islink(folder):
            return False
        if folder.name in _BUILD_FOLDERS and not os.path.exists(folder / "__init__.py"):
            beside_build_file = any(os.path.exists(folder.parent / name) for name in _BUILD_FILES)
            if beside_build_file or folder.parent == self.root:
                return False
        return not any(os.path.exists(folder / name) for name in _FOREIGN_MARKERS) and not self._is_ignored(folder, "/")

    def _is_ignored(self, path: Path, slash: str) -> bool:
        if self.root in path.parents and self._excluded.match_file(path.relative_to(self.root).as_posix() + slash):
            return True
        for folder in path.parents:  # the nearest rule that speaks of the path decides
            if spec := self._rules_in(folder):
                verdict = spec.check_file(path.relative_to(folder).as_posix() + slash).include
                if verdict is not None:
                    return verdict
            if folder == self._top:
                break
        return False

    def _rules_in(self, folder: Path) -> GitIgnoreSpec | None:
        if folder not in self._ignored:
            files = [file for file in (folder / ".git/info/exclude", folder / ".gitignore") if os.path.isfile(file)]
            readable = (file.read_text("utf-8-sig", "replace") for file in files if os.access(file, os.R_OK))
            self._ignored[folder] = _spec("\n".join(readable).splitlines()) if files else None
        return self._ignored[folder]


def _spec(lines: Iterable[str]) -> GitIgnoreSpec:
    """Like git, pass over patterns that make no sense."""
    valid = []
    for line in lines:
        with contextlib.suppress(ValueError, re.error):
            GitIgnoreSpec.from_lines([line])
            valid.append(line)
    return GitIgnoreSpec.from_lines(valid)
