"""The names at the top level of a Python module."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from tree_sitter import Node, Tree

from salstm_lsp.engine.kinds import Kind, Kinds
from salstm_lsp.engine.outline import imported_names

_DEFINITIONS = {"function_definition": Kind.FUNCTION, "class_definition": Kind.CLASS}
_CONTAINERS = frozenset(
    """block decorated_definition elif_clause else_clause ERROR except_clause expression_statement finally_clause
    if_statement try_statement with_statement""".split()  # noqa: SIM905
)
_QUOTED_NAME = re.compile(rb"""["'](\w+)["']""")
_MAKES_NAMES = re.compile(rb"\bglobals\(\)|\bsys\.modules\[__name__\]|^(?:def )?__getattr__\b", re.M)


@dataclass
class Module:
    kinds: Kinds = field(default_factory=dict)  # what can be offered; an imported name's kind is 0
    imports: dict[bytes, bytes] = field(default_factory=dict)
    exported: set[bytes] | None = None  # its __all__
    dynamic: bool = False  # whether it makes names as it runs


def read_module(path: Path, text: bytes, tree: Tree) -> Module:
    module, stub = Module(dynamic=bool(_MAKES_NAMES.search(text))), path.suffix == ".pyi"
    reexported = set()

    def spelled(node: Node) -> bytes:
        return text[node.start_byte : node.end_byte]

    nodes = tree.root_node.named_children
    while nodes:
        node = nodes.pop()
        if node.type in _CONTAINERS:
            nodes += node.named_children
        elif node.type in _DEFINITIONS and (name := node.child_by_field_name("name")):
            module.kinds[spelled(name)] = _DEFINITIONS[node.type]
        elif node.type in ("import_statement", "import_from_statement"):
            module.imports.update(imported_names(node, text))
            reexported.update(re.findall(rb"\b(\w+) as \1\b", spelled(node)))
        elif node.type in ("assignment", "augmented_assignment", "type_alias_statement") and node.named_children:
            left, *right = node.named_children
            names = [left] if left.type in ("identifier", "type") else left.named_children * left.type.count("pattern")
            module.kinds.update(
                {spelled(name): Kind.VARIABLE for name in names if spelled(name).decode().isidentifier()}
            )
            nodes += right  # a = b = 1
            if spelled(left) == b"__all__":
                module.exported = (module.exported or set()) | set(_QUOTED_NAME.findall(spelled(node)))
    # A stub's imports and private names are there only to write its types.
    listed = reexported | (module.exported or set())
    imported = {name: 0 for name in module.imports if not name.startswith(b"*") and (name in listed or not stub)}
    defined = {name: kind for name, kind in module.kinds.items() if not stub or name in listed or not _is_private(name)}
    module.kinds = dict(sorted((imported | defined).items()))
    return module


def _is_private(name: bytes) -> bool:
    return name.startswith(b"_") and not name.endswith(b"__")
