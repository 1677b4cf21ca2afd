"""What salstm needs to know about a language."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass


def decode_utf8(data: bytes) -> str:
    return data.decode("utf-8-sig", "replace")


@dataclass(frozen=True)
class TreeRules:
    """What makes an abstract syntax tree of the grammar's concrete one. The sets hold node types."""

    spliced: frozenset[str] = frozenset()  # mere groupings: their children take their place
    spelled: frozenset[str] = frozenset()  # their type does not tell their operators or keywords, so those are leaves
    whole: frozenset[str] = frozenset()  # leaves, though the grammar gives them parts
    methods: frozenset[str] = frozenset()  # what gets a summary
    frame: tuple[bytes, bytes] = b"", b""  # what must stand round a lone method for it to parse


@dataclass(frozen=True, eq=False)
class Language:
    name: str  # also the editors' language id
    start_id: int  # from 1 to 8: the first id of every file
    suffixes: tuple[str, ...]
    grammar: str  # the module that holds the tree-sitter grammar

    # Lexing. Each match of `literals` opens something in which brackets are not syntax; the group that matched says
    # what: `line` or `block` (a comment), `quote`, `template` (a quote with {fields}), `macro` or `message` (the
    # text of a directive, as code or as prose).
    literals: bytes
    indented: bool  # whether indentation makes blocks
    keywords: frozenset[str]
    statement_words: frozenset[str]  # keywords that never begin a line inside round or square brackets
    joining_words: frozenset[str]  # keywords that may join two lines of one expression

    # The next-node target passes over these types.
    wrappers: frozenset[str]

    # Completion.
    definitions: str  # a query whose captures are names, each called after its kind, or whole @import statements
    declaration: bytes  # matches the end of a marked statement after which a new name is declared
    member_operators: tuple[bytes, ...]
    library: Mapping[str, frozenset[str]]  # by kind, the names that exist without being in the user's files
    snippets: Mapping[str, str]  # by node type; each begins with a keyword, and a tab is one level of indentation
    endings: tuple[bytes, ...]  # what may finish a statement that has only been begun

    decode: Callable[[bytes], str] = decode_utf8
    tree: TreeRules = TreeRules()  # for the paper's tasks


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
