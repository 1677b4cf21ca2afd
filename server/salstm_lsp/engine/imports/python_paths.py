"""Where Python would look for modules, found from the files alone."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from salstm_lsp.engine.files import entries


@cache
def standard_library() -> Path:
    """Typeshed's stubs. Unlike the library's own source, they cover the modules that are written in C."""
    package = find_spec("typeshed_client")
    assert package and package.origin
    return Path(package.origin).with_name("typeshed")


def project_roots(file: Path | None, folders: Sequence[Path]) -> list[Path]:
    """The folder that holds the file's outermost package, and those of the workspace."""
    own = [next((folder for folder in file.parents if not _is_package(folder)), file.parent)] if file else []
    return list(dict.fromkeys([*own, *folders, *(folder / "src" for folder in folders)]))


def installed_packages(folders: Sequence[Path], named: Path | None) -> list[Path]:
    """The site-packages of the likeliest environment, and the folders that its .pth files add."""
    for prefix in _environments(folders, named):
        sites = [
            prefix / "lib" / name / "site-packages" for name in entries(prefix / "lib") if name.startswith("python")
        ]
        if found := [site for site in (*sites, prefix / "Lib" / "site-packages") if os.path.isdir(site)]:
            return [*found, *(added for site in found for added in _added_folders(site))]
    return []


def _environments(folders: Sequence[Path], named: Path | None) -> Iterator[Path]:
    if named:
        yield from [folder / named for folder in folders] or [named]
    for folder in folders:
        yield from (folder / name for name in entries(folder) if os.path.isfile(folder / name / "pyvenv.cfg"))
    yield from (Path(os.environ[name]) for name in ("VIRTUAL_ENV", "CONDA_PREFIX") if os.environ.get(name))
    if interpreter := shutil.which("python3") or shutil.which("python"):
        yield from Path(interpreter).parents[:2]
    yield Path(sys.prefix)


def _added_folders(site: Path) -> Iterator[Path]:
    for file in (site / name for name in entries(site) if name.endswith(".pth")):
        if os.path.isfile(file) and os.access(file, os.R_OK):
            lines = file.read_text("utf-8-sig", "replace").splitlines()
            yield from (site / line for line in lines if line and os.path.isdir(site / line))


def _is_package(folder: Path) -> bool:
    return os.path.isfile(folder / "__init__.py")
