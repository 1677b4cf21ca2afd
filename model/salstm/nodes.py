"""Next-node targets: for each id of a file's stream, the largest named node that starts at the following id."""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from tree_sitter import Tree

from salstm.languages import Language
from salstm.lexer import mark_literals
from salstm.marks import COMMENT, WORD_END
from salstm.nesting import Nesting, split_lines
from salstm.stream import Ids, Vocabulary, unmark
from salstm.syntax import grammar

NO_NODE = 0xFFFF
_BLANKS = b" \t\n" + bytes([WORD_END])

Positions = NDArray[np.intp]


@cache
def node_types(language: Language) -> list[str]:
    """The types that can be a target. A label is an index into this list."""
    return sorted(set(_kinds(language).values()))


class Alignment:
    """Finds the bytes of a cleaned text in its stream.

    The stream adds marks and changes white space, but keeps every visible byte in order, so counting those aligns the
    two. The exception is a text in which a lost bracket or quote had to be closed: there nothing is found.
    """

    def __init__(self, text: bytes, ids: Ids, vocabulary: Vocabulary, language: Language) -> None:
        self._text, self._ids, self._language = text, ids, language
        self._in_text = np.flatnonzero(np.frombuffer(text, np.uint8) > ord(" "))
        self._widths = _visible_widths(vocabulary)[ids]
        self._ends = np.cumsum(self._widths)
        self._ends -= self._ends[-1] - len(self._in_text)  # the header's bytes are not the text's
        self.header_ids = next(at for at, piece in enumerate(ids) if b"\n" in vocabulary.pieces[piece])

    def labels(self, tree: Tree) -> Ids:
        """For each id, the index in `node_types` of the node that the next id begins, or NO_NODE."""
        label_of, pending = _labels(self._language), [tree.root_node]
        by_offset: dict[int, int] = {}
        while pending:  # parents come before their children, so the largest node takes the place
            node = pending.pop()
            if (kind := node.kind_id) in label_of:
                by_offset.setdefault(node.start_byte, label_of[kind])
            if node.named_child_count:
                pending += node.named_children
        positions, found = self._before(np.fromiter(by_offset, np.intp))
        labels = np.full(len(self._ids), NO_NODE, np.uint16)
        labels[positions[found]] = np.fromiter(by_offset.values(), np.uint16)[found]
        return labels

    def statement_starts(self) -> Positions:
        """The ids after which a line begins between two statements. Comment lines do not count."""
        line_starts = np.flatnonzero(np.frombuffer(b"\n" + self._text, np.uint8) == ord("\n"))
        nesting, line, lines = Nesting(self._language), -1, []
        for breaks, indentation, body in split_lines(mark_literals(b"\n" + self._text, self._language)):
            line += breaks.count(b"\n")
            if body and body[0] != COMMENT and nesting.between_statements:
                lines.append(line)
            nesting.feed(breaks, indentation, body)
        positions, found = self._before(line_starts[lines])
        return positions[found]

    def _before(self, offsets: Positions) -> tuple[Positions, NDArray[np.bool_]]:
        """The id before the one that shows the first visible byte from each offset, and whether that byte begins it."""
        visible = np.searchsorted(self._in_text, offsets)
        showing = np.searchsorted(self._ends, visible, "right").clip(max=len(self._ids) - 1)
        found = (self._ends[showing] - self._widths[showing] == visible) & (visible < len(self._in_text))
        aligned = self._ends[self.header_ids] == 0
        return showing - 1 - (self._ids[showing - 1] == COMMENT), found & aligned  # a comment begins with its mark


@cache
def _kinds(language: Language) -> dict[int, str]:
    table = grammar(language)
    named = (kind for kind in range(table.node_kind_count) if table.node_kind_is_named(kind))
    names = {kind: table.node_kind_for_id(kind) for kind in named if table.node_kind_is_visible(kind)}
    return {kind: name for kind, name in names.items() if name and name not in language.wrappers}


@cache
def _labels(language: Language) -> dict[int, int]:
    return {kind: node_types(language).index(name) for kind, name in _kinds(language).items()}


@cache
def _visible_widths(vocabulary: Vocabulary) -> Positions:
    return np.array([len(unmark(piece).translate(None, _BLANKS)) for piece in vocabulary.pieces], np.intp)
