"""The notifications that keep our texts, notebooks and files in step with the editor's."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from salstm_lsp.session import Session

Handler = Callable[..., None]

_URI = re.compile(rb'"uri"\s*:\s*"([^"]*)"')


def path_of(uri: str) -> Path | None:
    try:
        path = to_fs_path(uri.replace("file://localhost/", "file:///", 1))
    except ValueError:
        return None
    return Path(os.path.normpath(path)) if path and "\0" not in path else None


def uris_in(part: bytes) -> list[str]:
    """Those in a part of a message's JSON. In a document's text, the quotes would be escaped."""
    return [uri.decode(errors="replace").replace("\\/", "/") for uri in _URI.findall(part)]


class Sync:
    """Its handlers run on the worker's thread."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._cells: dict[str, list[types.NotebookCell]] = {}

    def handlers(self) -> Iterable[tuple[str, Handler]]:
        yield types.TEXT_DOCUMENT_DID_OPEN, self._did_open
        yield (
            types.TEXT_DOCUMENT_DID_CHANGE,
            lambda params: self._edit(params.text_document.uri, params.content_changes),
        )
        yield types.TEXT_DOCUMENT_DID_CLOSE, lambda params: self._session.close(params.text_document.uri)
        yield types.TEXT_DOCUMENT_DID_SAVE, lambda params: self._on_disk([params.text_document.uri])
        yield (
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
            lambda params: self._on_disk(change.uri for change in params.changes),
        )
        yield types.NOTEBOOK_DOCUMENT_DID_OPEN, self._did_open_notebook
        yield types.NOTEBOOK_DOCUMENT_DID_CHANGE, self._did_change_notebook
        yield types.NOTEBOOK_DOCUMENT_DID_CLOSE, self._did_close_notebook

    def _did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        self._session.open(document.uri, document.language_id, document.text, path_of(document.uri))

    def _edit(self, uri: str, changes: Sequence[types.TextDocumentContentChangeEvent]) -> None:
        for change in changes:
            span = None
            if isinstance(change, types.TextDocumentContentChangePartial):
                start, end = change.range.start, change.range.end
                span = (start.line, start.character), (end.line, end.character)
            self._session.edit(uri, span, change.text)

    def _on_disk(self, uris: Iterable[str]) -> None:
        if engine := self._session.engine:
            engine.workspace.changed(filter(None, map(path_of, uris)))
            engine.completer.forget()

    def _did_open_notebook(self, params: types.DidOpenNotebookDocumentParams) -> None:
        self._session.close(params.notebook_document.uri)
        self._cells[params.notebook_document.uri] = list(params.notebook_document.cells)
        self._arrange(params.notebook_document.uri, params.cell_text_documents, ())

    def _did_change_notebook(self, params: types.DidChangeNotebookDocumentParams) -> None:
        uri, change = params.notebook_document.uri, params.change.cells
        if not change or (cells := self._cells.get(uri)) is None:
            return
        if structure := change.structure:
            cells[structure.array.start : structure.array.start + structure.array.delete_count] = (
                structure.array.cells or ()
            )
        if structure or change.data:
            changed = {cell.document: cell for cell in change.data or ()}
            cells[:] = [changed.get(cell.document, cell) for cell in cells]
            self._arrange(uri, (structure and structure.did_open) or (), (structure and structure.did_close) or ())
        for content in change.text_content or ():
            self._edit(content.document.uri, content.changes)

    def _did_close_notebook(self, params: types.DidCloseNotebookDocumentParams) -> None:
        self._session.close(params.notebook_document.uri)
        for cell in self._cells.pop(params.notebook_document.uri, ()):
            self._session.texts.pop(cell.document, None)

    def _arrange(
        self, uri: str, opened: Sequence[types.TextDocumentItem], closed: Sequence[types.TextDocumentIdentifier]
    ) -> None:
        for gone in closed:
            self._session.texts.pop(gone.uri, None)
        for cell in opened:
            self._session.open_cell(cell.uri, cell.language_id, cell.text)
        code = [cell.document for cell in self._cells[uri] if cell.kind == types.NotebookCellKind.Code]
        self._session.arrange_cells(uri, code, path_of(uri))
