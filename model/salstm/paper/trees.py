"""The paper's stream (its section 5.1): a syntax tree in depth-first order, each node's children between brackets.

A non-terminal is spelled as its type, `while_statement`; a terminal also has its text, `identifier('i')`.
"""

import sys
from collections.abc import Iterator

from tree_sitter import Node

from salstm.errors import SalstmError
from salstm.languages import Language
from salstm.source import clean
from salstm.syntax import MAX_INDENT_LEVELS, MAX_PARSED_BYTES, parse

OPEN, CLOSE = "⟨", "⟩"
MAX_STREAM = 10_000  # words of a program; no network reads more
_PARSE_SECONDS = 10.0


def flatten(code: str, language: Language, *, method: bool = False) -> Iterator[str]:
    """The stream of a file, or of a lone `method`. It is empty if there is no code; comments leave no trace."""
    text, start, end = _framed(code, language, method)
    root, rules = _root(text, language), language.tree
    pending: list[Node | None] = [root] if _children(root) else []  # None stands for a closing bracket
    while pending:
        if (node := pending.pop()) is None:
            yield CLOSE
            continue
        kind = node.type if node.is_named else "token"
        children = _children(node) if node.child_count and kind not in rules.whole else []
        named = [child for child in children if child.is_named]
        in_frame = node.start_byte < start or node.end_byte > end
        if in_frame or kind in rules.spliced:
            pending += reversed(named)
        elif named:
            yield sys.intern(kind)
            yield OPEN
            pending.append(None)
            pending += reversed(children if kind in rules.spelled else named)
        else:
            spelling = b" ".join([text[part.start_byte : part.end_byte].strip() for part in children or [node]])
            yield terminal(kind, spelling.decode(errors="replace"))


def methods_in(code: str, language: Language) -> Iterator[tuple[int, str]]:
    """The line and the code of each method of a file that is not inside another."""
    pending = [_root(text := clean(code), language)]
    while pending:
        if (node := pending.pop()).type in language.tree.methods:
            yield node.start_point.row + 1, text[node.start_byte : node.end_byte].decode(errors="replace")
        else:
            pending += reversed(node.named_children)


def has_error(code: str, language: Language, *, method: bool = False) -> bool:
    return _root(_framed(code, language, method)[0], language).has_error


def terminal(kind: str, text: str) -> str:
    return sys.intern(f"{kind}('{text}')")


def text_of(word: str) -> str | None:
    """A terminal's text; None for a non-terminal or a bracket."""
    return word.partition("('")[2][:-2] if word.endswith("')") else None


def _framed(code: str, language: Language, method: bool) -> tuple[bytes, int, int]:
    before, after = language.tree.frame if method else (b"", b"")
    text = before + clean(code) + after
    return text, len(before), len(text) - len(after)


def _root(text: bytes, language: Language) -> Node:
    if not (tree := parse(text, language, seconds=_PARSE_SECONDS)):
        raise SalstmError(
            f"it is past a limit of the parser: {MAX_PARSED_BYTES >> 20} MB, "
            f"{MAX_INDENT_LEVELS} levels of indentation or {_PARSE_SECONDS:.0f} seconds"
        )
    return tree.root_node


def _children(node: Node) -> list[Node]:
    """Less comments, and what the parser made up to get past an error."""
    return [child for child in node.children if not child.is_missing and (child.is_error or not child.is_extra)]
