"""pygls's JSON-RPC, with the life cycle and the error codes that the specification asks for."""

import asyncio
import inspect
import logging
from collections.abc import Callable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCNotification, JsonRPCProtocol, JsonRPCRequestMessage, JsonRPCResponseMessage

from salstm_lsp.protocol.transport import Json, is_identifier

log = logging.getLogger(__name__)

Code = types.ErrorCodes


class Connection(JsonRPCProtocol):
    """pygls's own language-server layer is not used: its text store splits lines and counts columns wrongly."""

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.initialized = self.shut_down = False
        self._params: dict[str, type | None] = {types.CANCEL_REQUEST: types.CancelParams}

    def on(self, method: str, params: type | None, handler: Callable[[Any], Any]) -> None:
        """`handler` gets its params as that lsprotocol type or, for None, as plain JSON."""
        self._params[method] = params
        self.fm.add_builtin_feature(method, handler)

    def receive(self, message: Json) -> None:
        identifier = message.get("id") if isinstance(message, dict) else None
        if not isinstance(message, dict) or not is_identifier(identifier):
            self.refuse(None, Code.InvalidRequest, "A message must be an object, and its id a number or a string.")
        elif "method" not in message and ("result" in message or "error" in message):
            self.handle_message(JsonRPCResponseMessage(identifier or "", self.VERSION, message.get("result")))
        elif not isinstance(message.get("method"), str):
            self.refuse(identifier, Code.InvalidRequest, "The message has no method.")
        else:
            try:
                params = self._check(message["method"], message.get("params"))
            except JsonRpcException as error:
                if identifier is not None:
                    self.refuse(identifier, error.code, error.message)
                elif error.code == Code.InvalidParams:
                    log.warning("%s", error.message)
                return
            if identifier is None:
                self.handle_message(JsonRPCNotification(message["method"], self.VERSION, params))
            else:
                self.handle_message(JsonRPCRequestMessage(identifier, message["method"], self.VERSION, params))

    def refuse(self, identifier: int | str | None, code: int, reason: str) -> None:
        self._send_data({"jsonrpc": self.VERSION, "id": identifier, "error": {"code": int(code), "message": reason}})

    def _check(self, method: str, params: Json) -> object:
        if method != types.EXIT:
            if self.shut_down or (self.initialized and method == types.INITIALIZE):
                raise JsonRpcException(f"It is too late for {method}.", Code.InvalidRequest)
            if not self.initialized and method != types.INITIALIZE:
                raise JsonRpcException("The server has not been initialized.", Code.ServerNotInitialized)
        if method not in self._params:
            raise JsonRpcException(f"There is no method {method}.", Code.MethodNotFound)
        wanted = self._params[method]
        try:
            structured = self._converter.structure(params, wanted) if wanted else params
        except Exception:  # cattrs raises many kinds, and their messages quote the params
            raise JsonRpcException(f"The params of {method} are not valid.", Code.InvalidParams) from None
        self.initialized |= method == types.INITIALIZE
        self.shut_down |= method == types.SHUTDOWN
        return structured

    def _execute_handler(
        self, msg_id: int | str, handler: Any, callback: Any, args: Any = None, kwargs: Any = None
    ) -> None:
        """Unlike pygls, call each handler at once, in the order of the messages. It may return a future."""
        reply: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        try:
            result = handler(*args)
        except Exception as error:
            reply.set_exception(error)
        else:
            if inspect.isawaitable(result):
                reply = self._request_futures[msg_id] = asyncio.ensure_future(result)  # type: ignore[assignment]
                reply.add_done_callback(callback)
                return
            reply.set_result(result)
        callback(reply)

    def _send_response(self, msg_id: int | str, result: Json = None, error: types.ResponseError | None = None) -> None:
        """Results are plain JSON already; converting a long list again would take longer than ranking it."""
        if error:
            self.refuse(msg_id, error.code, "Internal error." if error.code == Code.InternalError else error.message)
        else:
            self._send_data({"jsonrpc": self.VERSION, "id": msg_id, "result": result})
