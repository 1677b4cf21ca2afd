"""Each part imports only what docs/architecture.md allows it."""

import ast
import subprocess
import sys

import pytest

from samples import ROOT


def imports_in(folder, but=()):
    files = [file for file in (ROOT / folder).rglob("*.py") if not set(but) & set(file.parts)]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text()))]
    names = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    return names | {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}


@pytest.mark.parametrize(
    ("folder", "but", "forbidden"),
    [
        ("model", (), ("salstm_lsp", "pygls", "lsprotocol")),
        ("server", (), ("torch", "salstm.paper", "salstm.training", "salstm.graphs", "socket", "urllib", "http")),
        ("server", ("protocol",), ("pygls", "lsprotocol", "subprocess")),
        ("server/salstm_lsp/engine", (), ("salstm_lsp.protocol", "salstm_lsp.session", "asyncio", "threading")),
    ],
)
def test_boundaries(folder, but, forbidden):
    assert not [name for name in imports_in(folder, but) if name.startswith(forbidden)]


def test_serving_loads_neither_torch_nor_onnx():
    script = "import sys, salstm_lsp.protocol.server, salstm_lsp.commands; print({'torch', 'onnx'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
