"""Editors and servers take their time on a loaded machine, so tests wait for what they expect."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def eventually(check: Callable[[], T], seconds: float = 60) -> T:
    """Call `check` until its assertions hold."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return check()
        except AssertionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)


def until(read: Callable[[], T], holds: Callable[[T], object] = bool, seconds: float = 60) -> T:
    """Call `read` until `holds` is true of its value, and give that value."""

    def check() -> T:
        value = read()
        assert holds(value), f"still {value!r}"
        return value

    return eventually(check, seconds)
