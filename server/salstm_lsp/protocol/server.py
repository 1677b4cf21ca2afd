"""The server's life: initialization, settings, folders and shutdown."""

import asyncio
import contextlib
import gc
import json
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Awaitable, Sequence
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import IO, NoReturn, cast

from lsprotocol import types
from pygls.protocol import default_converter
from pygls.server import JsonRPCServer

from salstm import __version__
from salstm.errors import SalstmError
from salstm.languages import LANGUAGES
from salstm_lsp.buffer import UNITS
from salstm_lsp.faults import log_fault
from salstm_lsp.protocol import capabilities
from salstm_lsp.protocol.completions import Completions
from salstm_lsp.protocol.connection import Code, Connection
from salstm_lsp.protocol.status import Status
from salstm_lsp.protocol.sync import Handler, Sync, path_of, uris_in
from salstm_lsp.protocol.transport import Json, Writer, dig, listed, read_bodies
from salstm_lsp.protocol.wrapped import OURS, Wrapped
from salstm_lsp.session import Session
from salstm_lsp.settings import Settings
from salstm_lsp.worker import Worker

MAX_MESSAGE_BYTES = 128 << 20
_LOAD_SECONDS = 3  # how long the reply to initialize waits for the model
_WRAPPED_START_SECONDS = 60  # and for a wrapped server; jdtls can take half of that
_LAST_REPLY_SECONDS, _STUCK_SECONDS = 0.3, 1.0  # after the editor's last message

log = logging.getLogger(__name__)


def serve(settings: Settings, command: Sequence[str]) -> None:
    """Serve on standard input and output until the process exits, in front of the server that `command` starts."""
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever else is printed, even by a library in C, stays out of the protocol
    sys.setswitchinterval(0.0005)  # so that messages do not wait long for the engine's thread

    async def run() -> None:
        await Server(settings, Writer(output)).run(sys.stdin.buffer, command)

    asyncio.run(run())


class Server(JsonRPCServer):
    protocol: Connection

    def __init__(self, settings: Settings, writer: Writer) -> None:
        super().__init__(Connection, default_converter)
        self.protocol.set_writer(writer, include_headers=False)
        self._loop = asyncio.get_running_loop()
        self._writer, self._status, self._session = writer, Status(self.protocol), Session()
        self._defaults = self._settings = settings
        self._folders: list[Path] = []
        self._worker = Worker(partial(self._status.reporting, self._session))
        self._completions = Completions(self._session, self._worker)
        self._wrapped: Wrapped | None = None
        self._foreign: Future[Json] | None = None  # the wrapped server's reply to the message in hand
        self._wrapping = False
        self._news: list[str] | None = []  # held back until the editor is ready for them

        on = self.protocol.on
        on(types.INITIALIZE, dict, self._initialize)
        on(types.INITIALIZED, None, self._initialized)
        on(types.SHUTDOWN, None, self._shut_down)
        on(types.EXIT, None, lambda _: self.exit(0 if self.protocol.shut_down else 1))
        on(types.WORKSPACE_DID_CHANGE_CONFIGURATION, None, self._did_change_configuration)
        on(
            types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS,
            types.DidChangeWorkspaceFoldersParams,
            self._did_change_folders,
        )
        on(
            types.TEXT_DOCUMENT_COMPLETION,
            types.CompletionParams,
            lambda params: self._completions.popup(params, self._foreign),
        )
        on(types.COMPLETION_ITEM_RESOLVE, None, lambda item: item)
        on(types.TEXT_DOCUMENT_INLINE_COMPLETION, types.InlineCompletionParams, self._completions.ghost_text)
        on(f"{OURS}/nextNodes", types.TextDocumentPositionParams, self._completions.next_nodes)
        for method, handler in Sync(self._session).handlers():
            on(method, cast(type, types.METHOD_TO_TYPES[method][2]), partial(self._queue, handler))

    async def run(self, stream: IO[bytes], command: Sequence[str]) -> None:
        self._loop.set_exception_handler(lambda _, context: log_fault(context.get("exception") or RuntimeError()))
        for number in signal.Signals:
            if number.name in ("SIGTERM", "SIGINT", "SIGHUP"):  # Windows lacks the last
                signal.signal(number, lambda *_: self.exit(1))
        if command:
            self._wrapping = True
            try:
                self._wrapped = Wrapped(
                    command, self._writer, lambda news: self._loop.call_soon_threadsafe(self._announce, news)
                )
            except SalstmError as error:
                self._announce(str(error))
        threading.Thread(target=self._read, args=[stream], name="editor", daemon=True).start()
        await self._loop.create_future()

    def exit(self, status: int) -> NoReturn:
        """Nothing is stored, so there is nothing to wait for."""
        if self._wrapped:
            self._wrapped.stop()
        os._exit(status)

    def report_server_error(self, error: Exception, source: object) -> None:
        log_fault(error.__context__ or error)

    def _read(self, stream: IO[bytes]) -> None:
        """On a thread of its own, so that what passes through to a wrapped server waits for nothing."""
        later = self._loop.call_soon_threadsafe
        with contextlib.suppress(OSError):
            for body in read_bodies(stream, MAX_MESSAGE_BYTES, self._pass_over):
                try:
                    message = json.loads(body)
                except (ValueError, RecursionError):
                    later(self.protocol.refuse, None, Code.ParseError, "The message is not JSON.")
                    continue
                ours, foreign = self._wrapped.route(message, body) if self._wrapped else (True, None)
                if ours:
                    later(self._receive, message, foreign)
        # A script may have piped in requests, and wait for the replies.
        later(self._loop.call_later, _LAST_REPLY_SECONDS, self.exit, 0)
        time.sleep(_STUCK_SECONDS)  # the loop may be writing to a pipe that nobody reads
        self.exit(0)

    def _pass_over(self, part: bytes) -> None:
        """A message is too long. Our copy of a document that it names is no longer the editor's, so it must go."""
        later = self._loop.call_soon_threadsafe
        if not part:
            reason = f"A message of over {MAX_MESSAGE_BYTES >> 20} MiB was passed over."
            log.warning("%s A document that it names gets no completions until it is opened again.", reason)
            later(self.protocol.refuse, None, Code.InvalidRequest, reason)
        for uri in uris_in(part):
            later(self._queue, self._session.close, uri)

    def _receive(self, message: Json, foreign: Future[Json] | None) -> None:
        self._foreign = foreign
        self.protocol.receive(message)

    def _queue(self, handler: Handler, params: object) -> None:
        self._worker.submit(partial(handler, params))

    def _initialize(self, params: Json) -> Awaitable[Json]:
        client = self._status.client = self._completions.client = capabilities.Client.of(dig(params, "capabilities"))
        uris = [dig(folder, "uri") for folder in listed(dig(params, "workspaceFolders"), dict)]
        self._folders = list(filter(None, map(path_of, listed(uris or [dig(params, "rootUri")], str))))
        options = dig(params, "initializationOptions")
        # When wrapping, the options are the other server's, but for those under our name.
        self._take_settings(dig(options, OURS) if self._wrapping or dig(options, OURS) is not None else options)
        self._defaults = self._settings
        self._session.units = UNITS[client.encoding]
        return self._introduce(params, client, asyncio.wrap_future(self._configure([])))

    async def _introduce(self, params: Json, client: capabilities.Client, loading: "asyncio.Future[None]") -> Json:
        result = {"capabilities": capabilities.alone(client), "serverInfo": {"name": OURS, "version": __version__}}
        if self._wrapped and self.protocol.msg_id is not None:
            asked = self._wrapped.initialize(self.protocol.msg_id, capabilities.for_wrapped(params))
            await asyncio.wait([asyncio.wrap_future(asked)], timeout=_WRAPPED_START_SECONDS)
            theirs: Json = asked.result() if asked.done() else None
            if isinstance(dig(theirs, "capabilities"), dict):
                merged, self._wrapped.unwanted = capabilities.with_wrapped(theirs["capabilities"])
                self._completions.added_triggers = capabilities.added_triggers(theirs["capabilities"])
                result = {**theirs, "capabilities": merged}
                encoding = merged.get("positionEncoding") or theirs.get("offsetEncoding")  # the latter is clangd's
                self._session.units = UNITS.get(encoding, UNITS["utf-16"])
            elif self._wrapped.alive:
                fault = "refused to initialize" if asked.done() else f"did not start in {_WRAPPED_START_SECONDS} s"
                self._announce(f"{self._wrapped.name} {fault}. salstm completes alone.")
                self._wrapped.stop()
        await asyncio.wait([loading], timeout=_LOAD_SECONDS)
        gc.freeze()  # or each full collection would walk all that the imports made, in the middle of some keystroke
        gc.enable()
        return result

    def _initialized(self, _: object) -> None:
        news, self._news = self._news or [], None
        for message in news:
            self._status.tell(message)
        self._configure(self._folders)
        if self._status.client.watching and self._folders:
            suffixes = ",".join(suffix[1:] for language in LANGUAGES.values() for suffix in language.suffixes)
            gone_or_new = types.WatchKind.Create | types.WatchKind.Delete  # a folder that moves is one event
            watchers = [
                {"globPattern": f"**/*.{{{suffixes},gitignore}}"},
                {"globPattern": "**/*", "kind": int(gone_or_new)},
            ]
            method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
            registration = {"id": f"{OURS}/files", "method": method, "registerOptions": {"watchers": watchers}}
            self._status.request(types.CLIENT_REGISTER_CAPABILITY, {"registrations": [registration]})

    def _shut_down(self, _: object) -> "asyncio.Future[None]":
        async def wait_for(foreign: Future[Json] | None) -> None:
            if foreign:
                await asyncio.wait([asyncio.wrap_future(foreign)], timeout=1)

        return asyncio.ensure_future(wait_for(self._foreign))

    def _did_change_configuration(self, params: Json) -> None:
        if (given := dig(params, "settings", OURS)) is not None:
            self._take_settings(given)
            self._configure(self._folders)

    def _did_change_folders(self, params: types.DidChangeWorkspaceFoldersParams) -> None:
        added, removed = (
            [path_of(folder.uri) for folder in part] for part in (params.event.added, params.event.removed)
        )
        self._folders = [
            path for path in dict.fromkeys([*self._folders, *added]) if path and (path not in removed or path in added)
        ]
        self._configure(self._folders)

    def _take_settings(self, given: Json) -> None:
        self._settings, problems = self._defaults.updated(given)
        for problem in problems:
            self._announce(problem)

    def _announce(self, message: str) -> None:
        if self._news is not None:
            self._news.append(message)
        elif not self.protocol.shut_down:
            self._status.tell(message)

    def _configure(self, folders: list[Path]) -> Future[None]:
        settings, later, ready = self._settings, self._loop.call_soon_threadsafe, self._news is None

        def job() -> None:
            if ready and settings.model != self._session.settings.model:
                later(self._status.set, "loading")
            try:
                self._session.configure(settings, folders)
            except SalstmError as error:
                later(self._announce, str(error))
            if ready:
                later(self._status.set, *(("ready",) if self._session.engine else ("failed", self._session.failure)))

        return self._worker.submit(job)
