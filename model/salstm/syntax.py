"""Parsing with tree-sitter, kept away from the inputs that crash or stall it."""

import re
import time
from functools import cache
from importlib import import_module

import tree_sitter

from salstm.languages import Language

MAX_PARSED_BYTES = 8 << 20
# Python's grammar overruns a buffer, which crashes the process, at 511 nested levels; at 384 inside nested f-strings.
MAX_INDENT_LEVELS = 380
_DEEP = re.compile(rb"\n[ \t\\\n]{%d}" % (MAX_INDENT_LEVELS // 8))
_INDENTS = re.compile(rb"\n([ \t]*+)")
_CONTINUED_INDENTS = re.compile(rb"\n((?:[ \t]++|\\\n)*+)")  # the grammar goes on counting past a backslash
_CHUNK_BYTES = 4096


@cache
def grammar(language: Language) -> tree_sitter.Language:
    return tree_sitter.Language(import_module(language.grammar).language())


@cache
def query(language: Language, source: str) -> tree_sitter.Query:
    return tree_sitter.Query(grammar(language), source)


def parse(
    text: bytes, language: Language, old: tree_sitter.Tree | None = None, *, seconds: float = 2.0
) -> tree_sitter.Tree | None:
    """The tree of cleaned text, or None if the text is past a limit. `old` must have been told of the edits.

    `seconds` is processor time, so that a busy machine gets the same result.
    """
    if len(text) > MAX_PARSED_BYTES or (language.indented and _too_deep(text)):
        return None
    deadline, late = time.thread_time() + seconds, False

    def read(offset: int, _: tree_sitter.Point) -> bytes:
        nonlocal late
        late = late or time.thread_time() > deadline  # long runs of comment lines take quadratic time
        return b"" if late else text[offset : offset + _CHUNK_BYTES]

    parser = tree_sitter.Parser(grammar(language))
    tree = parser.parse(read, old) if old else parser.parse(read)
    return None if late else tree


def _too_deep(text: bytes) -> bool:
    """Each nested level needs an indentation of its own."""
    text = b"\n" + text
    if not _DEEP.search(text):
        return False
    return len({*_INDENTS.findall(text), *_CONTINUED_INDENTS.findall(text)}) > MAX_INDENT_LEVELS
