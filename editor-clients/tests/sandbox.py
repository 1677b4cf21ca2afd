"""A home folder, a project and a PATH of the tests' own, and a record of what the server sent."""

import contextlib
import json
import os
import re
import shlex
import shutil
from pathlib import Path

import psutil
import pytest

from samples import SAMPLES

REPOSITORY = Path(__file__).resolve().parents[2]
TOOLS = REPOSITORY / ".cache/editors/env"
SERVER = Path(os.environ.get("SALSTM_LSP", REPOSITORY / ".venv/bin/salstm-lsp"))
_PATH = os.pathsep.join(
    [str(TOOLS / "bin"), str(REPOSITORY / ".cache/peers/bin")]
    + [folder for folder in os.get_exec_path() if not Path(folder, "salstm-lsp").exists()]
)


def program(name: str | Path) -> str:
    return shutil.which(str(name), path=_PATH) or pytest.fail(f"{name} is missing. `make test-editors` installs it.")


def kill_tree(process_id: int) -> None:
    """Some language servers outlive their editor."""
    root = psutil.Process(process_id)
    for process in [root, *root.children(recursive=True)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


class Sandbox:
    def __init__(self, root: Path) -> None:
        self.root, self.home, self.project, self._bin = root, root / "home", root / "project", root / "bin"
        for folder in (self.home, self.project / ".git", self._bin):
            folder.mkdir(parents=True)
        for sample in SAMPLES:
            (self.project / sample.file).write_text(sample.text)
        self.server, self._record = self._bin / "salstm-lsp", root / "sent"
        self._record.touch()
        self.script(self.server, f'{shlex.quote(program(SERVER))} "$@" | tee -a {shlex.quote(str(self._record))}')
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "TMUX"))}
        self.environment |= {
            "HOME": str(self.home),
            "PATH": f"{self._bin}{os.pathsep}{_PATH}",
            "LANG": "C.UTF-8",
            "LC_ALL": "C.UTF-8",
            "CONDA_PREFIX": str(TOOLS),  # conda-forge's jdtls finds itself by it
            "JAVA_HOME": str(TOOLS / "lib/jvm"),
        }

    @staticmethod
    def script(path: Path, line: str) -> None:
        path.write_text(f"#!/bin/sh\n{line}\n")
        path.chmod(0o755)

    def peer(self, language: str) -> list[str]:
        """The command of a real language server."""
        name, *words = {
            "python": ["ty", "server"],
            "c": ["clangd", "--log=error"],
            "java": [
                "jdtls",
                "--jvm-arg=-XX:TieredStopAtLevel=1",
                f"--jvm-arg=-Duser.home={self.home}",
                "-data",
                str(self.root / "jdtls"),
            ],
        }[language]
        return [program(name), *words]

    def results(self) -> list:
        """Of the server's replies so far."""
        sent, results = self._record.read_bytes(), []
        for header in re.finditer(rb"Content-Length: (\d+)\r\n(?:[^\r]+\r\n)*\r\n", sent):
            if len(body := sent[header.end() : header.end() + int(header[1])]) == int(header[1]):
                results.append(json.loads(body).get("result"))
        return [result for result in results if isinstance(result, dict)]

    def starts(self) -> int:
        return sum("capabilities" in result for result in self.results())

    def latest_items(self) -> list[dict]:
        """The server's latest list for the popup, in its order."""
        return next((result["items"] for result in reversed(self.results()) if "isIncomplete" in result), [])
