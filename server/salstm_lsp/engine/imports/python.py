"""What a Python module has: after `module.`, `import`, `from` and `from module import`."""

import os
import re
from functools import cached_property
from pathlib import Path

from salstm.languages import LANGUAGES
from salstm_lsp.engine.cursor import Place
from salstm_lsp.engine.document import Document
from salstm_lsp.engine.files import entries
from salstm_lsp.engine.imports.offer import Offer
from salstm_lsp.engine.imports.python_module import Module, read_module
from salstm_lsp.engine.imports.python_paths import installed_packages, project_roots, standard_library
from salstm_lsp.engine.kinds import Kind, Kinds
from salstm_lsp.engine.workspace import Workspace

_MODULE_NAME = re.compile(r"(?:from|import(?: [^,]+,)*) ((?:\w*\.)*)")
_FROM_IMPORT = re.compile(r"from ([\w.]+) import \x10?(?:[^\x11]*,)?\s*")
_RECEIVER = re.compile(r"(?<![\w.\x11\x13])([^\W\d]\w*)((?:\.\w+)*)\.\Z")
_COMMENT = re.compile(rb"\x1e[^\x1f]*\x1f")
_MODULE_FILE = re.compile(r"(?!__)([^\W\d]\w*)(?:\.pyi?|(?:\.[\w-]+)?\.(?:so|pyd))")
_MAX_HOPS = 6  # from a module to one that it imports


def offer_at(workspace: Workspace, document: Document, place: Place) -> Offer | None:
    if place.in_prose:
        return None
    statement, modules = _COMMENT.sub(b"", place.statement).decode(errors="replace"), _Modules(workspace, document.path)
    if found := _FROM_IMPORT.fullmatch(statement):
        return modules.members(modules.find(found[1], document.path))
    if found := _MODULE_NAME.fullmatch(statement):
        if not (name := found[1]):
            return Offer(modules.top_level(), complete=False)
        package = modules.find(name.removesuffix(".") if name.strip(".") else name, document.path)
        return Offer(_modules_in(package), complete=bool(name.strip("."))) if package else None
    outline, found = document.syntax.outline, _RECEIVER.search(place.blanked[-200:].decode(errors="replace"))
    if found and (receiver := found[1].encode()) in outline.imports:
        shadowed = outline.kinds.get(receiver, 0) & Kind.VARIABLE
        name = outline.imports[receiver].decode() + found[2]
        return None if shadowed else modules.members(modules.find(name, document.path))
    return None


class _Modules:
    """A module's location is its path without a suffix: a package's folder, or where its .py or .pyi file is."""

    def __init__(self, workspace: Workspace, file: Path | None) -> None:
        self._workspace, self._roots = workspace, project_roots(file, workspace.folders)

    @cached_property
    def _installed(self) -> list[Path]:
        return installed_packages(self._workspace.folders, self._workspace.environment)

    def top_level(self) -> Kinds:
        ours = [root for root in self._roots if any(root.is_relative_to(folder) for folder in self._workspace.folders)]
        roots = *ours, standard_library(), *self._installed
        return {name: kind for root in roots for name, kind in _modules_in(root).items() if not name.startswith(b"_")}

    def find(self, name: str, importer: Path | None, hops: int = _MAX_HOPS) -> Path | None:
        parts, dots = [part for part in name.split(".") if part], len(name) - len(name.lstrip("."))
        location: Path | None
        if dots:
            location = importer.parents[dots - 1] if importer and dots <= len(importer.parents) else None
        else:
            location = self._top(parts.pop(0)) if parts else None
        for part in parts:
            if location is None or not hops:
                return None
            file, module = self._read(location)
            target = module.imports.get(part.encode()) if module else None
            if target and target.decode().lstrip(".") != part and module and module.kinds.get(part.encode()) == 0:
                location = self.find(target.decode(), file, hops - 1)
            elif _file_of(location / part) or os.path.isdir(location / part):
                location /= part
            else:
                location = self.find(target.decode(), file, hops - 1) if target else None
        return location

    def members(self, location: Path | None, hops: int = _MAX_HOPS, *, starred: bool = False) -> Offer | None:
        if location is None or not hops:
            return None
        file, module = self._read(location)
        kinds, complete = {} if starred else _modules_in(location), bool(module and not module.dynamic) or not file
        if module:
            for name, target in module.imports.items():
                if name.startswith(b"*"):
                    more = self.members(self.find(target.decode(), file), hops - 1, starred=True)
                    _add(kinds, more.kinds if more else {})
                    complete = complete and bool(more and more.complete)
            _add(kinds, module.kinds)
            if starred:
                public = module.exported or {name for name in kinds if not name.startswith(b"_")}
                kinds = {name: kind for name, kind in kinds.items() if name in public}
        return Offer(kinds, complete) if kinds else None

    def _top(self, name: str) -> Path | None:
        """As in Python, a plain folder counts only if no root has a real module of that name."""
        for root in (*self._roots, standard_library()):
            if _file_of(root / name):
                return root / name
        places = [root / folder for root in self._installed for folder in (f"{name}-stubs", name)]
        folders = (place for place in (*(root / name for root in self._roots), *places) if os.path.isdir(place))
        return next(filter(_file_of, places), None) or next(folders, None)

    def _read(self, location: Path) -> tuple[Path | None, Module | None]:
        file = _file_of(location)
        return file, self._workspace.digests.get(file, LANGUAGES["python"], read_module) if file else None


def _add(kinds: Kinds, more: Kinds) -> None:
    """Where a name is only imported its kind is 0, which must not hide the kind that it was defined with."""
    kinds |= {name: kind or kinds.get(name, 0) for name, kind in more.items()}


def _file_of(location: Path) -> Path | None:
    files = [f"{location}{os.sep}__init__.pyi", f"{location}{os.sep}__init__.py", f"{location}.pyi", f"{location}.py"]
    return next((Path(file) for file in files if os.path.isfile(file)), None)


def _modules_in(folder: Path) -> Kinds:
    kinds: Kinds = {}
    for entry in entries(folder):
        if found := _MODULE_FILE.fullmatch(entry):
            kinds[found[1].encode()] = Kind.MODULE
        elif entry.isidentifier() and (
            _file_of(folder / entry) or any(map(_MODULE_FILE.fullmatch, entries(folder / entry)))
        ):
            kinds[entry.encode()] = Kind.MODULE
    return kinds
