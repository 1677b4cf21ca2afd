"""The workspace's packages and classes in an import, and a class's members after its name."""

import re
from pathlib import Path

from tree_sitter import Tree

from salstm.languages import LANGUAGES
from salstm_lsp.engine.cursor import Place
from salstm_lsp.engine.document import Document
from salstm_lsp.engine.imports.offer import Offer
from salstm_lsp.engine.kinds import Kind, Kinds
from salstm_lsp.engine.outline import Outline
from salstm_lsp.engine.workspace import Workspace

_IMPORT = re.compile(r"import (?:static )?((?:\w+\.)+)")
_CLASS = re.compile(r"(?<![\w.])([^\W\da-z_]\w*)(?:\.|::)\Z")


def offer_at(workspace: Workspace, document: Document, place: Place) -> Offer | None:
    if found := _IMPORT.fullmatch(place.statement.decode(errors="replace")):
        package = "/" + found[1].replace(".", "/")
        kinds: Kinds = {}
        for path in workspace.paths(document.language):
            _, inside, rest = path.as_posix().rpartition(package)
            if path.as_posix().endswith(package[:-1] + ".java"):
                return _members(workspace, path, complete=True)
            if inside and path.stem.isidentifier():
                name, slash, _ = rest.removesuffix(".java").partition("/")
                kinds[name.encode(errors="replace")] = Kind.MODULE if slash else Kind.CLASS
        # Libraries share the first parts of a package's name, but seldom one that holds classes.
        return Offer(kinds, complete=Kind.CLASS in kinds.values()) if kinds else None
    if found := _CLASS.search(place.blanked[-120:].decode(errors="replace")):
        name = found[1] + ".java"
        files = [path for path in workspace.paths(document.language) if path.name == name]
        return _members(workspace, files[0], complete=False) if len(files) == 1 else None
    return None


def _members(workspace: Workspace, path: Path, *, complete: bool) -> Offer | None:
    """A class also has what it inherits, but that is seldom imported through it."""
    kinds = workspace.digests.get(path, LANGUAGES["java"], _read_members)
    return Offer(kinds, complete) if kinds else None


def _read_members(path: Path, text: bytes, tree: Tree) -> Kinds:
    outline = Outline()
    outline.read(tree, text, LANGUAGES["java"], 0, len(text))
    outline.kinds.pop(path.stem.encode(errors="replace"), None)
    return {name: kinds & ~int(Kind.VARIABLE) for name, kinds in outline.kinds.items() if kinds != Kind.VARIABLE}
