"""`salstm-lsp` with one more request, `soak/lines`, by which soak.py sees the text that the server holds."""

import asyncio
import sys

from lsprotocol import types

from salstm_lsp.cli import main
from salstm_lsp.protocol import server
from salstm_lsp.protocol.transport import Json, Writer
from salstm_lsp.settings import Settings


class Watched(server.Server):
    def __init__(self, settings: Settings, writer: Writer) -> None:
        super().__init__(settings, writer)
        self.protocol.on(
            "soak/lines",
            types.TextDocumentIdentifier,
            lambda document: asyncio.wrap_future(self._worker.submit(lambda: self._lines(document.uri))),
        )

    def _lines(self, uri: str) -> Json:
        """Those that positions are worked out from, and those that the engine reads."""
        text = self._session.texts[uri]
        assert text.source and text.source.document
        return [list(text.buffer.lines), list(text.source.document.lines)]


if __name__ == "__main__":
    server.Server = Watched  # type: ignore[misc]
    sys.exit(main())
