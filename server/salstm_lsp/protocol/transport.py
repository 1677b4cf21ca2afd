"""Messages on a byte stream. Bodies stay bytes here, so that a wrapped server's pass through untouched."""

import contextlib
import json
import queue
import re
import threading
from collections.abc import Callable, Iterator
from typing import IO, Any, TypeVar

Json = Any
T = TypeVar("T")

_LENGTH = re.compile(rb"content-length:\s*(\d{1,30})\s*\Z", re.I)
_CHUNK_BYTES, _OVERLAP_BYTES = 1 << 20, 4096


def read_bodies(
    stream: IO[bytes], limit: int = 1 << 30, passed_over: Callable[[bytes], object] = bool
) -> Iterator[bytes]:
    """The length is looked for at a line's end, so that after a wrong one the next message is still found.

    So is the one after a body of over `limit` bytes. That body is not kept: `passed_over` is called at once with no
    bytes, and then with each of its chunks, which overlap.
    """
    length, line = None, b""
    while chunk := stream.readline(_CHUNK_BYTES):
        line = chunk if line.endswith(b"\n") else line[-_OVERLAP_BYTES:] + chunk
        if length and length > limit:
            passed_over(line)
        if not line.endswith(b"\n"):
            continue
        if found := _LENGTH.search(line[-64:]):
            if (length := int(found[1])) > limit:
                passed_over(b"")
        elif length is not None and length <= limit and not line.strip():
            body = stream.read(length)
            if len(body) < length:
                return
            yield body
            length = None


def dig(value: Json, *keys: str) -> Json:
    """`value[key][key]...`, or None where that leads nowhere."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def listed(value: Json, kind: type[T]) -> list[T]:
    """The items of that kind, if `value` is a list."""
    return [item for item in value if isinstance(item, kind)] if isinstance(value, list) else []


def is_identifier(value: Json) -> bool:
    """Whether it can be a message's id. Python takes true for a number."""
    return value is None or type(value) in (int, str)


def encode(message: Json) -> bytes:
    return json.dumps({"jsonrpc": "2.0", **message}).encode()


class Writer:
    """Writes whole messages, from any thread. A reader that has gone away is noticed by the other pipe."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._lock = stream, threading.Lock()

    def write(self, data: bytes) -> None:
        with self._lock, contextlib.suppress(OSError, ValueError):
            self._stream.write(b"Content-Length: %d\r\n\r\n%s" % (len(data), data))
            self._stream.flush()

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._stream.close()


class QueuedWriter:
    """A Writer that never blocks, for a reader that may stall."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._bodies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._drain, args=[Writer(stream)], name="writer", daemon=True).start()

    def write(self, data: bytes) -> None:
        self._bodies.put(data)

    def close(self) -> None:
        self._bodies.put(b"")

    def _drain(self, writer: Writer) -> None:
        for body in iter(self._bodies.get, b""):
            writer.write(body)
        writer.close()
