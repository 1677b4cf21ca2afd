"""The servers that are compared, and a way to print what was measured."""

import argparse
import contextlib
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import typist
from projects import CACHE

_SALSTM = shlex.quote(str(Path(sys.executable).with_name("salstm-lsp")))
_PEERS = CACHE / "peers" / "bin"
_TY = f"{shlex.quote(str(_PEERS / 'ty'))} server"

COMMANDS = {
    "salstm": _SALSTM,
    "words": "words",  # typist's own: the buffer's words, nearest first
    "ty": _TY,
    "jedi": shlex.quote(str(_PEERS / "jedi-language-server")),
    "clangd": "clangd",
    "jdtls": "jdtls -data ../jdtls-data",
    "salstm+ty": f"{_SALSTM} -- {_TY}",
    "salstm+clangd": f"{_SALSTM} -- clangd",
}
# Left to itself, jdtls would run a project's build and download what it names.
_OFF = {"enabled": False}
OPTIONS = {"jdtls": {"settings": {"java": {"import": {"gradle": _OFF, "maven": _OFF}}}}}
PEERS = {"python": ["ty", "jedi"], "c": ["clangd"], "java": ["jdtls"]}


def installed(names: Iterable[str]) -> list[str]:
    """Says which are left out. clangd and jdtls must be on PATH."""
    found = []
    for name in names:
        programs = [shlex.split(part)[0] for part in COMMANDS[name].split(" -- ")]
        if name == "words" or all(map(shutil.which, programs)):
            found.append(name)
        else:
            print(f"{name} is not installed, and is left out.", file=sys.stderr)
    return found


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, ready for docs/benchmarks.md."""
    for row in (columns, ["---"] * len(columns), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


@contextlib.contextmanager
def running(command: str, language: str, root: Path, pause_ms: int, options: object = None) -> Iterator[typist.Editor]:
    """typist's editor, with a server started and initialized."""
    arguments = argparse.Namespace(server=command, lang=language, init=options or {}, settings={}, pause=pause_ms)
    arguments.log, arguments.timeout, arguments.settle = subprocess.DEVNULL, 5, 1200
    with contextlib.closing(typist.Editor(arguments, root)) as editor:
        editor.initialize()
        yield editor
