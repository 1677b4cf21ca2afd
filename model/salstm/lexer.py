"""Put marks in place of the brackets and quotes that are syntax, and round comments.

The marks are those that tree-sitter confirms in a valid file. They are found from left to right, so unlike a syntax
tree's they never depend on later text, and unfinished code needs no repair: what is open simply stays open.
"""

import re
from functools import cache

from salstm.languages import Language
from salstm.marks import BRACE, COMMENT, PAREN, QUOTES

_BRACKETS = bytes.maketrans(b"()[]{}", bytes(range(PAREN, BRACE + 2)))
_DIRECTIVE_TEXT = re.compile(rb"(?![ \t]*//)(?:[^/\\\n]++|/(?!\*)|\\.?)*+", re.S)
_LINE, _SPLICED_LINES = re.compile(rb"[^\n]*+"), re.compile(rb"(?:[^\n]++|(?<=\\)\n)*+")
_FIELD_CODE = re.compile(rb"""[^"'(){}\[\]:\n]*+""")
_FORMAT_SPEC = re.compile(rb"""[^"'{}\n]*+""")
_MAX_FIELD_DEPTH = 16  # of fields inside fields; deeper ones are plain text


def mark_literals(text: bytes, language: Language, *, blank: bool = False) -> bytes:
    """With `blank`, the text of strings and comments is left out; their marks, and the code in fields, stay."""
    lexer = _Lexer(text, language, blank)
    lexer.code()
    return bytes(lexer.marked)


@cache
def _string_text(quote: bytes, template: bool) -> re.Pattern[bytes]:
    """Matches up to a string's closing quote, its next field, or the end of a line that it may not cross."""
    long = len(quote) == 3
    stops = quote[:1] + (b"" if long else b"\n") + (b"{" if template else b"")
    options = [rb"[^\\%s]++" % stops]
    options += [rb"\{\{", rb"\\N\{[\w -]*\}", rb"\\[^{]?"] if template else [rb"\\.?"]
    options += [b"(?!%s)%s" % (quote, quote[:1])] if long else []
    return re.compile(b"(?:%s)*+" % b"|".join(options), re.S)


class _Lexer:
    def __init__(self, text: bytes, language: Language, blank: bool) -> None:
        self.text, self.blank = text, blank
        self.literals = re.compile(language.literals)
        # In a language with macros, a backslash carries a comment on. The model was trained without that rule.
        self.line_comment = _SPLICED_LINES if blank and "macro" in self.literals.groupindex else _LINE
        self.marked = bytearray()
        self.at = 0

    def code(self) -> None:
        while found := self.literals.search(self.text, self.at):
            self.take_code(found.start())
            match found.lastgroup:
                case "line":
                    end = self.end_of(self.line_comment)
                    self.comment(end if end < len(self.text) else -1)
                case "block":
                    end = self.text.find(b"*/", found.end())
                    self.comment(end + 2 if end >= 0 else -1)
                case "quote" | "template":
                    self.string(found, 0)
                case kind:
                    self.take_code(found.end())
                    # To the grammar a directive's text is one token. But a macro may hold a string to be left out.
                    if not (self.blank and kind == "macro"):
                        self.take_text(_DIRECTIVE_TEXT)
        self.take_code(len(self.text))

    def comment(self, end: int) -> None:
        """`end` is negative if the comment is still open where the text ends."""
        self.marked.append(COMMENT)
        self.take_prose(end if end >= 0 else len(self.text))
        if end >= 0:
            self.marked.append(COMMENT + 1)

    def string(self, opening: re.Match[bytes], depth: int) -> None:
        quote = opening[0]
        pattern = _string_text(quote, opening.lastgroup == "template" and depth < _MAX_FIELD_DEPTH)
        self.marked.append(QUOTES[quote])
        self.at = opening.end()
        self.take_text(pattern)
        while self.ahead(b"{"):
            self.field(quote, depth + 1)
            self.take_text(pattern)
        if self.at < len(self.text):  # at the closing quote, or at the line's end where that is missing
            self.marked.append(QUOTES[quote] + 1)
            self.at += len(quote) * self.ahead(quote)

    def field(self, quote: bytes, depth: int) -> None:
        """The code between braces in a template, with its format specification."""
        self.take_code(self.at + 1)
        brackets, long = 0, len(quote) == 3
        while True:
            self.take_code(self.end_of(_FIELD_CODE))
            byte = self.text[self.at : self.at + 1]
            if not byte or self.ahead(quote if long else b"\n"):
                return
            if byte in b"\"'" and (opening := self.literals.match(self.text, self.at)):
                self.string(opening, depth)
                continue
            self.take_code(self.at + 1)
            if byte == b"}" and not brackets:
                return
            brackets = max(0, brackets + (byte in b"([{") - (byte in b")]}"))
            if byte == b":" and not brackets:
                self.take_text(_FORMAT_SPEC)
                while self.ahead(b"{") and depth < _MAX_FIELD_DEPTH:
                    self.field(quote, depth + 1)
                    self.take_text(_FORMAT_SPEC)

    def ahead(self, text: bytes) -> bool:
        return self.text.startswith(text, self.at)

    def end_of(self, pattern: re.Pattern[bytes]) -> int:
        found = pattern.match(self.text, self.at)
        return found.end() if found else self.at

    def take_code(self, end: int) -> None:
        self.marked += self.text[self.at : end].translate(_BRACKETS)
        self.at = end

    def take_text(self, pattern: re.Pattern[bytes]) -> None:
        self.take_prose(self.end_of(pattern))

    def take_prose(self, end: int) -> None:
        if not self.blank:
            self.marked += self.text[self.at : end]
        self.at = end
