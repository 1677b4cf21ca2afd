"""What surrounds a cursor: the word being typed, the marked text before it, and what kind of place it is."""

import re
from dataclasses import dataclass

from salstm.lexer import mark_literals
from salstm.marks import BLOCK, COMMENT
from salstm.nesting import Nesting, Scope, State
from salstm.stream import unmark
from salstm_lsp.engine.document import Document
from salstm_lsp.engine.passages import marked_lines, text_of

MAX_NESTING = 200
_WORD = re.compile(r"\w*")
_AFTER_NUMBER = re.compile(r"(?<![\w.])\d\w*\.\Z")
_AFTER_SELF = re.compile(rb"\b(?:self|this|cls)(?:\.|->)\Z")
_PRAGMA = re.compile(rb"#[ \t]*pragma\Z")  # its text is blanked, but is no prose
_CURSOR = b"\x7f"  # cleaned text never holds it


@dataclass(frozen=True)
class Word:
    """The word at a cursor; it may be empty."""

    line: int
    start: int  # columns count code points
    cursor: int
    end: int
    typed: str

    @classmethod
    def at(cls, text: str, line: int, column: int) -> "Word":
        left, right = _WORD.match(text[:column][::-1]), _WORD.match(text, column)
        assert left and right
        return cls(line, column - left.end(), column, right.end(), text[column - left.end() : column])


@dataclass(frozen=True)
class Place:
    """The start of a word."""

    passages: int  # how many lie wholly above
    state: State  # after them
    marked: bytes  # the text from there to here
    blanked: bytes  # the same, without block marks or the text of strings and comments
    before: str  # on this line
    scopes: tuple[Scope, ...]
    statement: bytes  # marked, so far
    starts_statement: bool
    in_prose: bool  # in a string or a comment
    after_number: bool
    member: bool
    own_member: bool  # after self. or this.
    declaring: bool

    @classmethod
    def at(cls, document: Document, line: int, before: str) -> "Place":
        """`before` stands for the line's beginning. The passages above must have been cut."""
        language, passages = document.language, document.count_above(line)
        start, _, state = document.edge(passages)
        lines, nesting = [*document.lines[start:line], before], Nesting(language, state)
        *above, last = marked_lines(lines, language)
        marked = b"".join([nesting.feed(*parts).marked for parts in above])
        starts_statement = nesting.between_statements and not last[2]
        marked += nesting.feed(*last).marked
        # Blanking also knows the prose that has no marks: in a directive, or a format specification.
        with_cursor = mark_literals(text_of(lines) + _CURSOR, language, blank=True)
        blanked = with_cursor.removesuffix(_CURSOR)
        ending = blanked[-200:]
        return cls(
            passages=passages,
            state=state,
            marked=marked,
            blanked=blanked,
            before=before,
            scopes=tuple(nesting.scopes),
            statement=nesting.state.statement.lstrip(),
            starts_statement=starts_statement,
            in_prose=nesting.in_literal or not (with_cursor.endswith(_CURSOR) or _PRAGMA.search(ending)),
            after_number=bool(_AFTER_NUMBER.search(before[-80:])),
            member=ending.endswith(language.member_operators) and not ending.endswith(b".."),
            own_member=bool(_AFTER_SELF.search(ending[-8:])),
            declaring=bool(re.search(language.declaration, ending.rpartition(b"\n")[2])),
        )

    @property
    def too_deep(self) -> bool:
        return len(self.scopes) > MAX_NESTING

    def stack(self) -> list[str]:
        """The open blocks, brackets, strings and comments, outermost first. A block is named by its statement."""
        names = {COMMENT: "comment"}
        return [
            " ".join(unmark(scope.head).decode(errors="replace").split())
            if scope.mark == BLOCK
            else names.get(scope.mark) or unmark(bytes([scope.mark])).decode()
            for scope in self.scopes
        ]


def indentation_of(line: str) -> str:
    return line.removesuffix(line.lstrip())
