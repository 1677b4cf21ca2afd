"""What a syntax tree says that a text defines and imports."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tree_sitter import Node, QueryCursor, Tree

from salstm.languages import Language
from salstm.syntax import parse, query
from salstm_lsp.engine.kinds import KIND_BY_NAME, Kind, Kinds

_SLICE_BYTES = 24_000
_MAX_REPARSED_BYTES = 1 << 20
_BLOCK_BYTES = 4096


@dataclass
class Outline:
    kinds: Kinds = field(default_factory=dict)
    imports: dict[bytes, bytes] = field(default_factory=dict)  # each imported name, and the dotted name it stands for

    def read(self, tree: Tree, text: bytes, language: Language, start: int, end: int) -> None:
        """Add what the bytes from `start` to `end` define."""
        cursor = QueryCursor(query(language, language.definitions))
        cursor.set_byte_range(start, max(end, start + 1))
        captures = cursor.captures(tree.root_node)
        methods = {node.start_byte for node in captures.get("method", ())}
        for statement in captures.pop("import", ()):
            self.imports.update(imported_names(statement, text))
        for capture, nodes in captures.items():
            kind = KIND_BY_NAME[capture]
            for node in nodes:
                if kind != Kind.FUNCTION or node.start_byte not in methods:
                    name = text[node.start_byte : node.end_byte]
                    self.kinds[name] = self.kinds.get(name, 0) | kind

    def read_all(self, tree: Tree, text: bytes, language: Language) -> Iterator[None]:
        for start in range(0, len(text), _SLICE_BYTES):
            self.read(tree, text, language, start, start + _SLICE_BYTES)
            yield


def imported_names(statement: Node, text: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The names that a Python import binds. A star import binds `*` followed by its module's name."""

    def spelled(node: Node | None) -> bytes:
        return b"".join(text[node.start_byte : node.end_byte].split()) if node else b""

    module = spelled(statement.child_by_field_name("module_name"))
    prefix = module + b"." if module.strip(b".") else module
    if any(child.type == "wildcard_import" for child in statement.children):
        yield b"*" + module, module
    for name in statement.children_by_field_name("name"):
        if alias := name.child_by_field_name("alias"):
            yield spelled(alias), prefix + spelled(name.child_by_field_name("name"))
        else:
            first = spelled(name).partition(b".")[0]
            yield first, prefix + first


class LiveTree:
    """The syntax tree and outline of a text that is being edited."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.text = b""
        self.tree: Tree | None = None
        self.outline = Outline()
        self._incremental = False

    @property
    def given_up(self) -> bool:
        """Whether the latest text was past a limit of the parser's."""
        return bool(self.text) and not self.tree

    def update(self, text: bytes) -> None:
        """Parse what changed and add its definitions. Those that are gone stay in the outline until `settle`."""
        start, end = self._reparse(text)
        if self.tree and start < end:
            self.outline.read(self.tree, text, self.language, start, end)

    def settle(self, text: bytes) -> Iterator[None]:
        """Become what a fresh reading of `text` would be."""
        self._reparse(text)
        yield
        # Error recovery depends on the earlier tree.
        if self.tree and self._incremental and self.tree.root_node.has_error and len(text) <= _MAX_REPARSED_BYTES:
            self.tree, self._incremental = parse_in_time(text, self.language), False
            yield
        outline = Outline()
        if self.tree:
            yield from outline.read_all(self.tree, text, self.language)
        self.outline = outline

    def _reparse(self, text: bytes) -> tuple[int, int]:
        old, self.text = self.text, text
        if text == old:
            return 0, 0
        self._incremental = self.tree is not None
        if not self.tree:
            self.tree = parse_in_time(text, self.language)
            return 0, len(text)
        start = _common_length(old, text)
        kept = _common_length(old[start:][::-1], text[start:][::-1])
        old_end, new_end = len(old) - kept, len(text) - kept
        self.tree.edit(start, old_end, new_end, _point(old, start), _point(old, old_end), _point(text, new_end))
        self.tree = parse_in_time(text, self.language, self.tree)
        return text.rfind(b"\n", 0, start) + 1, new_end + 1


def parse_in_time(text: bytes, language: Language, old: Tree | None = None) -> Tree | None:
    """Gives up on a text that takes several times longer than ordinary code."""
    return parse(text, language, old, seconds=0.1 + len(text) / 2e6)


def _common_length(first: bytes, second: bytes) -> int:
    length, size = 0, _BLOCK_BYTES
    while size:
        block = first[length : length + size]
        if len(block) == size and second.startswith(block, length):
            length += size
        else:
            size //= 2
    return length


def _point(text: bytes, offset: int) -> tuple[int, int]:
    return text.count(b"\n", 0, offset), offset - text.rfind(b"\n", 0, offset) - 1
