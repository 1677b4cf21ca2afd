"""Another language server, started by us. Messages pass between it and the editor as the bytes they came as."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future

from lsprotocol import types

from salstm.errors import SalstmError
from salstm_lsp.protocol.transport import Json, QueuedWriter, Writer, dig, encode, is_identifier, read_bodies

OURS = "salstm"  # marks our own methods, request ids and items
_ONLY_OURS = types.TEXT_DOCUMENT_INLINE_COMPLETION, types.INITIALIZE
_ANSWERED_BY_US = types.TEXT_DOCUMENT_COMPLETION, types.SHUTDOWN
_EXIT_SECONDS = 0.7


class Wrapped:
    def __init__(self, command: Sequence[str], editor: Writer, on_death: Callable[[str], object]) -> None:
        self.name, self.alive = os.path.basename(command[0]), True
        self.unwanted: set[str] = set()  # methods that the editor sends for our sake alone
        self._editor, self._on_death, self._lock = editor, on_death, threading.Lock()
        self._replies: dict[int | str, Future[Json] | None] = {}  # that it owes; None for those that pass through
        try:
            self._process = subprocess.Popen(
                [shutil.which(command[0]) or command[0], *command[1:]],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                process_group=0 if os.name == "posix" else None,
            )
        except OSError as error:
            raise SalstmError(f"Cannot start {command[0]}: {error.strerror}. salstm completes alone.") from error
        assert self._process.stdin
        self._server = QueuedWriter(self._process.stdin)
        threading.Thread(target=self._read, name="wrapped", daemon=True).start()

    def route(self, message: Json, body: bytes) -> tuple[bool, Future[Json] | None]:
        """Pass on a message from the editor if it should be. Say if it is for us too, and give the reply to use."""
        method, identifier = dig(message, "method"), dig(message, "id")
        if not isinstance(message, dict) or not is_identifier(identifier) or _is_ours(message):
            return True, None
        if isinstance(method, str) and method in self.unwanted:
            return True, None
        if method is None or identifier is None:
            self._server.write(body)
            return method is not None, None
        if method not in _ANSWERED_BY_US:
            self._request(identifier, body, None)
            return False, None
        if dig(message, "params", "partialResultToken") is not None:  # parts would reach the editor unmerged
            del message["params"]["partialResultToken"]
            body = encode(message)
        return True, self._request(identifier, body, Future())

    def initialize(self, identifier: int | str, params: Json) -> Future[Json]:
        reply: Future[Json] = Future()
        self._request(identifier, encode({"id": identifier, "method": types.INITIALIZE, "params": params}), reply)
        return reply

    def stop(self) -> None:
        """Let it go, and end it and its children if they linger."""
        self._on_death = lambda _: None
        self._server.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_SECONDS)
        if os.name == "posix":
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()

    def _request(self, identifier: int | str, body: bytes, reply: Future[Json] | None) -> Future[Json] | None:
        if reply:
            reply.set_running_or_notify_cancel()  # a late reply is still of use
        with self._lock:
            if self.alive:
                self._replies[identifier] = reply
                self._server.write(body)
                return reply
        self._give_up(identifier, reply)
        return reply

    def _read(self) -> None:
        assert self._process.stdout
        for body in read_bodies(self._process.stdout):
            with self._lock:
                awaited = any(self._replies.values())
            if not awaited:
                self._editor.write(body)
            try:
                message = json.loads(body)
                with self._lock:
                    reply = None if "method" in message else self._replies.pop(message["id"], None)
            except (ValueError, LookupError, TypeError, RecursionError):
                reply = None
            if reply:
                reply.set_result(message.get("result"))
            elif awaited:
                self._editor.write(body)
        with self._lock:
            self.alive, owed, self._replies = False, self._replies, {}
        self._on_death(f"{self.name} has stopped. salstm goes on completing alone; restart the server to get it back.")
        for identifier, reply in owed.items():
            self._give_up(identifier, reply)

    def _give_up(self, identifier: int | str, reply: Future[Json] | None) -> None:
        """The answer is "nothing" and not an error, which editors would show at every hover."""
        if reply:
            reply.set_result(None)
        else:
            self._editor.write(encode({"id": identifier, "result": None}))


def _is_ours(message: Json) -> bool:
    method = message.get("method")
    if method == types.COMPLETION_ITEM_RESOLVE:
        return bool(dig(message, "params", "data") == OURS)
    return method in _ONLY_OURS or str(message.get("id") if method is None else method).startswith(f"{OURS}/")
