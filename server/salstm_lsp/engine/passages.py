"""Cut a text into passages: runs of lines, about a function long, that are lexed one by one.

Where a cut falls depends only on the text since the previous cut, so an edit changes one passage, or a few.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from salstm.languages import Language
from salstm.lexer import mark_literals
from salstm.marks import BLOCK, BRACE, COMMENT
from salstm.nesting import Line, Nesting, Scope, State, split_lines
from salstm.source import clean, with_spaces

# A passage ends before a line once it holds this many bytes, by how good a place that line is for a cut.
_AFTER_BLOCK, _AFTER_BLANK_LINE, _BEFORE_STATEMENT, _ANYWHERE = 400, 900, 1400, 2000
_LINES_AT_ONCE = 96
_MAX_HEADS = 8
_OPENING = re.compile(rb"[\x11\x13\x15]*(\n+[ \t]*)[\x0e\x0f]*")
_LEADING_CLOSER = re.compile(rb"\A([ \t]*)\x15 ?")
_CONTINUES_STATEMENT = re.compile(rb"[\x14\x15]|(?:else|elif|except|finally|catch)\b")


class Cut(NamedTuple):
    marked: bytes  # from the line break before the passage
    lines: int  # how many it spans, from the blank ones before it to its last line of text
    seen: int  # how many lines decided where it ends; 0 if the text ended first
    nesting: Nesting  # as it stands after the passage


def marked_lines(lines: Sequence[str], language: Language) -> Iterator[tuple[bytes, bytes, bytes]]:
    return split_lines(mark_literals(with_spaces(text_of(lines)), language))


def text_of(lines: Sequence[str]) -> bytes:
    return b"\n" + clean("\n".join(lines))


def cut(lines: Sequence[str], start: int, stop: int, state: State, language: Language) -> Cut:
    """The first passage of `lines[start:stop]`, which begin in `state`."""
    count = _LINES_AT_ONCE
    while True:
        nesting, marked, taken = Nesting(language, state), bytearray(), 0
        previous: Line | None = None
        for parts in marked_lines(lines[start : min(stop, start + count)], language):
            if previous and len(marked) >= _AFTER_BLOCK and _may_cut(nesting, previous, *parts, len(marked)):
                return Cut(bytes(marked), taken, taken + parts[0].count(b"\n"), nesting)
            previous = nesting.feed(*parts)
            marked += previous.marked
            taken += previous.breaks
        if start + count >= stop:
            return Cut(bytes(marked), taken, 0, nesting)
        count *= 4


def standalone(marked: bytes, state: State) -> tuple[bytes, bytes]:
    """A passage made fit to read without what precedes it: the statements that enclose it, and the passage itself."""
    opening = _OPENING.match(marked)
    assert opening
    indent = len(opening[1].lstrip(b"\n").expandtabs())
    scopes: list[Scope] = []
    for scope in state.scopes[-4 * _MAX_HEADS :]:
        if scopes and scopes[-1].mark != BLOCK and scope.head.startswith(scopes[-1].head):
            scopes.pop()  # opened in the same statement
        if scope.mark != BLOCK or scope.indent <= indent:
            scopes.append(scope)
    heads, block = b"", b""
    for scope in scopes[-_MAX_HEADS:]:
        head = _LEADING_CLOSER.sub(rb"\1", scope.head)
        body = head.lstrip(b" \t")
        heads += b"\n" + head.removesuffix(body) + block + body
        block = bytes([BLOCK]) * (scope.mark == BLOCK)
    return heads, opening[1] + block + marked[opening.end() :]


def _may_cut(nesting: Nesting, previous: Line, breaks: bytes, indentation: bytes, body: bytes, size: int) -> bool:
    indent = len(indentation.expandtabs())
    if not body or nesting.in_literal or previous.body.endswith(b"\\") or indent > previous.indent:
        return False
    if not nesting.between_statements or previous.body[:1] == bytes([COMMENT]) or _CONTINUES_STATEMENT.match(body):
        return size >= _ANYWHERE
    if breaks.count(b"\n") == 1:
        return size >= _BEFORE_STATEMENT
    after_block = previous.body.startswith(bytes([BRACE + 1])) or indent < previous.indent
    return size >= (_AFTER_BLOCK if after_block else _AFTER_BLANK_LINE)
