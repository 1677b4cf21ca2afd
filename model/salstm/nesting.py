"""Follow what is open from line to line: add the marks of indented blocks, and close brackets that were lost."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from salstm.languages import Language
from salstm.marks import BLOCK, BRACE, COMMENT, MARKS, PAREN, is_literal

_LINE = re.compile(rb"((?:\n[ \t]*+)*\n)([ \t]*+)([^\n]*)")
_NOT_MARKS = bytes(byte for byte in range(256) if byte not in MARKS)
_FIRST_WORD = re.compile(rb"[A-Za-z_@]\w*")
_LAST_WORD = re.compile(rb"\w*\Z")
_ENDS_VALUE = re.compile(rb"[\w;\x11\x13\x15\x17\x19\x1b\x1d]")  # a word, a semicolon, a closing bracket or quote
_ENDS_STATEMENT = (b";", b":", bytes([BRACE]), bytes([BRACE + 1]))
_MAX_HEAD_BYTES = 400


class Scope(NamedTuple):
    """An open block, bracket, string or comment."""

    mark: int
    indent: int  # of a block's lines; for the others, of the statement that they were opened in
    head: bytes  # that statement, marked, up to the end of the opening line


class State(NamedTuple):
    """All that the marks of later lines depend on."""

    scopes: tuple[Scope, ...] = ()
    statement: bytes = b""  # the latest one, so far
    indent: int = 0  # of that statement
    ending: bytes = b""  # of the latest line of code


class Line(NamedTuple):
    """A line that is not blank, with the line breaks before it."""

    breaks: int
    indent: int
    body: bytes  # without indentation or block marks
    marked: bytes  # all of it, as it enters the stream


def split_lines(marked: bytes) -> Iterator[tuple[bytes, bytes, bytes]]:
    """The line breaks, indentation and body of each line of a text that begins with a line break."""
    for found in _LINE.finditer(marked):
        yield found[1], found[2], found[3] if found.end() == len(marked) else found[3].rstrip(b" \t")


class Nesting:
    def __init__(self, language: Language, state: State = State()) -> None:  # noqa: B008 (it is immutable)
        self.language = language
        self.scopes = list(state.scopes)
        _, self._statement, self._indent, self._ending = state

    @property
    def state(self) -> State:
        return State(tuple(self.scopes), self._statement, self._indent, self._ending)

    @property
    def in_literal(self) -> bool:
        return bool(self.scopes) and is_literal(self.scopes[-1].mark)

    @property
    def in_expression(self) -> bool:
        """Whether anything other than a block is open."""
        return bool(self.scopes) and self.scopes[-1].mark != (BLOCK if self.language.indented else BRACE)

    @property
    def between_statements(self) -> bool:
        if self.in_expression or self._ending.endswith(b"\\"):
            return False
        directive = self._statement.lstrip().startswith(b"#")
        return self.language.indented or directive or not self._ending or self._ending.endswith(_ENDS_STATEMENT)

    def feed(self, breaks: bytes, indentation: bytes, body: bytes) -> Line:
        """Take the next of `split_lines`."""
        indent, closers, blocks = len(indentation.expandtabs()), b"", b""
        if self.in_expression and not self.in_literal and self._lost_a_bracket(indent, body):
            while self.in_expression:
                closers += bytes([self.scopes.pop().mark + 1])
            self._ending = b""
        if self.between_statements:
            if self.language.indented:
                blocks = self._blocks(indent)
            self._statement, self._indent = indentation + body[:_MAX_HEAD_BYTES], indent
        elif len(self._statement) < _MAX_HEAD_BYTES:
            self._statement += b"\n" + indentation + body[:_MAX_HEAD_BYTES]
        code = b"" if self.in_literal and self.scopes[-1].mark == COMMENT else body.partition(bytes([COMMENT]))[0]
        if code:
            self._ending = b"" if code[0] == ord("#") and code[-1] != ord("\\") else code.rstrip()[-16:]
        for mark in body.translate(None, _NOT_MARKS):
            if mark % 2:
                self._close(mark - 1)
            else:
                self.scopes.append(Scope(mark, self._indent, self._statement))
        count = breaks.count(b"\n")
        return Line(count, indent, body, closers + b"\n" * count + indentation + blocks + body)

    def _blocks(self, indent: int) -> bytes:
        marks = b""
        while self.scopes and indent < self.scopes[-1].indent:
            self.scopes.pop()
            marks += bytes([BLOCK + 1])
        if indent > (self.scopes[-1].indent if self.scopes else 0):
            self.scopes.append(Scope(BLOCK, indent, self._statement))
            marks += bytes([BLOCK])
        return marks

    def _close(self, opener: int) -> None:
        """A closing mark also ends what was left open inside it. A stray one ends nothing."""
        for depth, scope in enumerate(self.scopes[:-9:-1], 1):
            if scope.mark == opener:
                del self.scopes[-depth:]
            if scope.mark in (opener, BLOCK) or (scope.mark == BRACE and PAREN <= opener < BRACE):
                return

    def _lost_a_bracket(self, indent: int, body: bytes) -> bool:
        """Whether this line, which is inside brackets, must be a new statement."""
        first = _FIRST_WORD.match(body)
        if not first or self._ending.endswith(b"\\"):
            return False
        word, language, outer = first[0].decode(), self.language, self.scopes[-1].indent
        if word in language.statement_words:  # in C a macro's arguments may be statements
            return language.indented or indent <= outer
        if indent > outer or word in language.joining_words:
            return False
        last = _LAST_WORD.search(self._ending)
        if last and last[0].decode() in language.joining_words:
            return False
        return bool(_ENDS_VALUE.match(self._ending[-1:])) or (language.indented and indent < outer)
