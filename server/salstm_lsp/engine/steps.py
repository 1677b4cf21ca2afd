"""Long work is written as a generator that yields between slices, so that it can be broken off for a keystroke."""

import math
import time
from collections.abc import Generator
from typing import TypeVar, cast

T = TypeVar("T")

Steps = Generator[None, None, T]


def within(work: Steps[T], deadline: float) -> T | None:
    """What `work` returns, or None if `time.monotonic` passes the deadline first."""
    try:
        next(work)
        while time.monotonic() <= deadline:
            next(work)
    except StopIteration as done:
        return cast(T, done.value)
    return None


def finish(work: Steps[T]) -> T:
    return cast(T, within(work, math.inf))
