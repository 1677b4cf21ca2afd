"""Logging a fault of our own without logging the user's code."""

import logging
import traceback

log = logging.getLogger(__name__)


def log_fault(error: BaseException) -> None:
    """An exception's message may quote source text, so only its type and where it happened are logged."""
    log.error("Internal error: %s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
