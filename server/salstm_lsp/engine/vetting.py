"""The checks that ghost text must pass before it is shown."""

import re
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node, Tree

from salstm.lexer import mark_literals
from salstm.marks import BLOCK, BRACE, MARKS, SPELLING, is_literal
from salstm.source import clean
from salstm.stream import unmark
from salstm_lsp.engine.cursor import indentation_of
from salstm_lsp.engine.kinds import Kinds
from salstm_lsp.engine.outline import Outline, parse_in_time
from salstm_lsp.engine.passages import standalone, text_of
from salstm_lsp.engine.site import Site

MAX_CHARACTERS = 200
_LINES_BELOW = 30
_SECRET_BYTES = 1200  # searched at the line's end; the search takes quadratic time
_ONLY_CLOSERS = re.compile(r"""[\s)\]}"';:,{]*(?:(?:#|//|/\*).*)?""")
_NAME = re.compile(rb"(?<![\w\x80-\xff])[A-Za-z_\x80-\xff][\w\x80-\xff]*+(?![\x16\x18\x1a\x1c])")
_SECRET = re.compile(
    rb"""(?i:pass(?:word|wd|phrase)?|pwd|secret|token|key|auth\w*|credential)s?(?:_\w+)?(?:\[\]|["']\]?)?"""
    rb"""(?:\s*:\s*\w+)?\s*(?:==?|:|,|\(|\s)\s*[bruf]?["'][^"']+"""  # a string given to such a name
    rb"""|["'][^"']*?(?:(?=[\w+/=-]*\d)(?=[\w+/=-]*[A-Za-z])[\w+/=-]{15,}|://[^/"']*:[^/"']*@|PRIVATE KEY)"""
)


class Vetting:
    """For one cursor. `typed` is the part of the word at the site that stands before it."""

    def __init__(self, site: Site, typed: bytes) -> None:
        self._site, self._typed = site, typed
        self._language = site.around.document.language
        self._below = site.around.lines_below(_LINES_BELOW)

    @property
    def has_room(self) -> bool:
        """Whether nothing but closing punctuation or a comment stands right of the cursor."""
        return bool(_ONLY_CLOSERS.fullmatch(self._site.after))

    @cached_property
    def closed_later(self) -> int | None:
        """The first mark after the cursor that closes something opened before it."""
        place, language = self._site.place, self._language
        opening = SPELLING[place.scopes[-1].mark] if place.in_prose and place.scopes else b""
        depth = -bool(opening)
        text = opening + text_of([self._site.after, *self._below])[1:]
        for mark in mark_literals(text, language, blank=True):
            if mark in MARKS and (depth := depth + (-1 if mark % 2 else 1)) < 0:
                return mark
        return None

    def may_close(self, mark: int, closed: int) -> bool:
        """Whether ghost text that has closed `closed` of the brackets open at the cursor may close the next."""
        scopes = self._site.place.scopes
        if closed >= len(scopes) or scopes[~closed].mark + 1 != mark:
            return False
        return mark != self.closed_later and not self._site.after.strip()

    def passes(self, marked: bytes, still_open: list[int], *, whole: bool) -> bool:
        """`marked` is the suggestion, after which the marks `still_open` are; `whole` says that it ends the line."""
        text = unmark(marked)
        line = clean(self._site.place.before) + self._typed + text
        if len(text.decode()) > MAX_CHARACTERS or self._repeats_next_line(line):
            return False
        if any(found.end() > len(line) - len(text) for found in _SECRET.finditer(line, len(line) - _SECRET_BYTES)):
            return False
        declared = self._parse(text, still_open, whole)
        return declared is not None and all(name in declared for name in self._unknown_names(text))

    def _repeats_next_line(self, line: bytes) -> bool:
        following = next((clean(text) for text in self._below if text.strip()), b"")
        return line.strip().rstrip(b" ;,:{") == following.strip().rstrip(b" ;,:{")

    def _unknown_names(self, text: bytes) -> Iterator[bytes]:
        site = self._site
        if not site.place.in_prose:
            code = mark_literals(self._typed + text, self._language, blank=True)
            for found in _NAME.finditer(code):
                member = code.endswith(self._language.member_operators, 0, found.start())
                member = member or (not found.start() and site.place.member)
                known = site.in_library(found[0], member=member) or site.in_project(found[0])
                if not known and found[0] != self._typed and found[0].decode() not in self._language.keywords:
                    yield found[0]

    def _parse(self, text: bytes, still_open: list[int], whole: bool) -> Kinds | None:
        """What the line declares, or None if no way of finishing it is as free of errors as the text was without it."""
        start = len(self._prefix)
        for filler in (b"", b" x") if not whole or still_open else (b"",):
            for source in self._finished(self._typed + text + filler, still_open):
                tree = parse_in_time(source, self._language)
                if tree and (not tree.root_node.has_error or _errors(tree) <= self._errors_before):
                    outline = Outline()
                    outline.read(tree, source, self._language, source.rfind(b"\n", 0, start) + 1, len(source))
                    return outline.kinds
        return None

    @cached_property
    def _prefix(self) -> bytes:
        return unmark(b"".join(standalone(self._site.place.marked, self._site.place.state)))

    @cached_property
    def _errors_before(self) -> int:
        scopes = [scope.mark for scope in self._site.place.scopes]
        sources = (source for filler in (self._typed, b"x") for source in self._finished(filler, scopes))
        least = 1 << 30
        for tree in filter(None, (parse_in_time(source, self._language) for source in sources)):
            if not (least := min(least, _errors(tree))):
                break
        return least

    def _finished(self, text: bytes, marks: list[int]) -> Iterator[bytes]:
        """The passage with `text`, and with its brackets, its statement and its blocks ended in each likely way."""
        brackets = len(marks)
        while brackets and marks[brackets - 1] != (BLOCK if self._language.indented else BRACE):
            brackets -= 1
        inner, outer = (
            unmark(bytes(mark + 1 for mark in reversed(part))) for part in (marks[brackets:], marks[:brackets])
        )
        indentation = b"\n" + clean(indentation_of(self._site.place.before))
        for closers in dict.fromkeys(
            [inner, b";" + inner, b";;" + inner] if inner and not any(map(is_literal, marks)) else [inner]
        ):
            for ending in self._language.endings:
                yield self._prefix + text + closers + ending.replace(b"\n", indentation) + b"\n" + outer + b"\n"


def _errors(tree: Tree) -> int:
    count, nodes = 0, list[Node]([tree.root_node])
    while nodes:
        node = nodes.pop()
        count += node.is_error or node.is_missing
        nodes += [child for child in node.children if child.has_error]
    return count
