"""Tell the user what the server is doing: messages, the progress of indexing, and `salstm/status`."""

import asyncio
import itertools
import logging
import time
from collections.abc import Iterator

from lsprotocol import types

from salstm_lsp.protocol.capabilities import Client
from salstm_lsp.protocol.connection import Connection
from salstm_lsp.protocol.transport import Json
from salstm_lsp.protocol.wrapped import OURS
from salstm_lsp.session import Session

_REPORT_SECONDS = 0.3

log = logging.getLogger(__name__)


class Status:
    def __init__(self, connection: Connection) -> None:
        self.client = Client()
        self._connection, self._numbers = connection, itertools.count(1)
        self._later = asyncio.get_running_loop().call_soon_threadsafe
        self._state = "", ""
        self._reported: float | None = None  # when, while files are being indexed
        self._reports: asyncio.Queue[Json] | None = None
        self._progress: asyncio.Task[None] | None = None

    def tell(self, message: str, level: types.MessageType = types.MessageType.Error) -> None:
        log.warning("%s", message)
        self._connection.notify(types.WINDOW_SHOW_MESSAGE, {"type": level.value, "message": f"salstm: {message}"})

    def set(self, state: str, message: str = "") -> None:
        """`state` is loading, indexing, ready or failed."""
        if self.client.status and (state, message) != self._state:
            self._connection.notify(f"{OURS}/status", {"state": state, "message": message})
        self._state = state, message

    def request(self, method: str, params: Json) -> "asyncio.Future[Json]":
        """Our ids never clash with those of a wrapped server."""
        reply: asyncio.Future[Json] = self._connection.send_request_async(
            method, params, f"{OURS}/{next(self._numbers)}"
        )
        return reply

    def reporting(self, session: Session) -> Iterator[float | None]:
        """The session's chores, with reports on indexing. It alone runs on the worker's thread."""
        for wait in session.chores():
            progress = session.engine.workspace.progress if session.engine else None
            if progress and (self._reported is None or time.monotonic() > self._reported + _REPORT_SECONDS):
                self._later(self._indexing, *progress)
                self._reported = time.monotonic()
            elif self._reported is not None and not progress:
                self._later(self._indexed)
                self._reported = None
            yield wait

    def _indexing(self, done: int, total: int) -> None:
        self.set("indexing", f"{done} of {total} files")
        if self.client.progress and not self._reports:
            self._reports = asyncio.Queue()
            self._progress = asyncio.create_task(self._show_progress(self._reports))
        if self._reports:
            self._reports.put_nowait({"message": f"{done} of {total} files", "percentage": 100 * done // max(total, 1)})

    def _indexed(self) -> None:
        self.set("ready")
        if self._reports:
            self._reports.put_nowait(None)
        self._reports = None

    async def _show_progress(self, reports: "asyncio.Queue[Json]") -> None:
        token, kind = f"{OURS}/index/{next(self._numbers)}", {"kind": "begin", "title": "Indexing"}
        await self.request(types.WINDOW_WORK_DONE_PROGRESS_CREATE, {"token": token})
        while report := await reports.get():
            self._connection.notify(types.PROGRESS, {"token": token, "value": {**kind, **report}})
            kind = {"kind": "report"}
        self._connection.notify(types.PROGRESS, {"token": token, "value": {"kind": "end"}})
