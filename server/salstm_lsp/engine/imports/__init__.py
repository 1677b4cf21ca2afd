"""What imported modules, packages and headers hold. Files are read, and never imported or run."""

from salstm_lsp.engine.cursor import Place
from salstm_lsp.engine.document import Document
from salstm_lsp.engine.imports import c, java, python
from salstm_lsp.engine.imports.offer import Offer
from salstm_lsp.engine.workspace import Workspace

__all__ = ["Offer", "offer_at"]

_READERS = {"python": python.offer_at, "c": c.offer_at, "java": java.offer_at}


def offer_at(workspace: Workspace, document: Document, place: Place) -> Offer | None:
    reader = _READERS.get(document.language.name)
    return reader(workspace, document, place) if reader else None
