"""The one thread that the engine runs on."""

import ctypes
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from typing import Any, TypeVar

from salstm_lsp.faults import log_fault

T = TypeVar("T")

_GRACE_SECONDS = 0.002  # after a job: its reply has to go out, and an edit is often followed by a request
_TRIM_SECONDS = 0.5
_C_LIBRARY = ctypes.CDLL(None) if sys.platform == "linux" else None


class Worker:
    """Runs jobs in the order given, so each request sees just the edits sent before it. Between jobs it does chores.

    `chores` is called anew after each job. It yields after each slice of work, or yields the seconds to wait.
    """

    def __init__(self, chores: Callable[[], Iterator[float | None]]) -> None:
        self._chores = chores
        self._jobs: queue.SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = queue.SimpleQueue()
        threading.Thread(target=self._run, name="engine", daemon=True).start()

    def submit(self, job: Callable[[], T]) -> Future[T | None]:
        """The result is None if the job fails. A job whose future is cancelled in time is not run."""
        future: Future[T | None] = Future()
        self._jobs.put((job, future))
        return future

    def _run(self) -> None:
        chores: Iterator[float | None] = iter(())
        wait: float | None = None
        trimmed = time.monotonic()
        while True:
            try:
                job, future = self._jobs.get(timeout=wait)
            except queue.Empty:
                wait = _attempt(partial(_step, chores))
                if wait is None or time.monotonic() > trimmed + _TRIM_SECONDS:
                    _return_free_memory()
                    trimmed = time.monotonic()
            else:
                if future.set_running_or_notify_cancel():
                    future.set_result(_attempt(job))
                chores, wait = self._chores(), _GRACE_SECONDS
                trimmed = time.monotonic()  # not between keys: the next answer would pay to get the memory back


def _return_free_memory() -> None:
    """glibc keeps the gaps that large passing arrays leave between lasting ones: tens of megabytes."""
    if hasattr(_C_LIBRARY, "malloc_trim"):
        _C_LIBRARY.malloc_trim(0)  # type: ignore[union-attr]


def _step(chores: Iterator[float | None]) -> float | None:
    """Do one slice, and give the seconds until the next; None if there is no more to do."""
    return next((wait or 0.0 for wait in chores), None)


def _attempt(job: Callable[[], T]) -> T | None:
    try:
        return job()
    except Exception as error:
        log_fault(error)
        return None
