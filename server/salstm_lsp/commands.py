"""`salstm-lsp complete` and `salstm-lsp doctor`."""

import json
import math
import os
import platform
import re
import time
from importlib import import_module
from pathlib import Path

from salstm import __version__
from salstm.errors import SalstmError
from salstm.languages import LANGUAGES, language_of
from salstm.modelfile import BUNDLED
from salstm.source import read_source
from salstm_lsp.buffer import UNITS
from salstm_lsp.engine.engine import Cursor, Engine
from salstm_lsp.session import MAX_CHARACTERS, Session
from salstm_lsp.settings import Settings

_PLACE = re.compile(r"(.+):(\d{1,9}):(\d{1,9})", re.S)
_SAMPLES = {
    "python": "def area(width, height):\n    return width * he",
    "c": "int area(int width, int height) {\n    return width * he",
    "java": "class Box {\n    int area(int width, int height) {\n        return width * he",
}


def complete(place: str, settings: Settings, top: int, root: str | None, *, as_json: bool) -> int:
    if not (found := _PLACE.fullmatch(place)) or not (int(found[2]) and int(found[3])):
        raise SalstmError(f"Expected FILE:LINE:COLUMN, counted from 1, and got {place}.")
    path, line, column = Path(os.path.abspath(found[1])), int(found[2]) - 1, int(found[3]) - 1
    if not (language := language_of(path)):
        suffixes = ", ".join(suffix for language in LANGUAGES.values() for suffix in language.suffixes)
        raise SalstmError(f"{found[1]} is in no known language: its name must end in one of {suffixes}.")
    if root and not os.path.isdir(root):
        raise SalstmError(f"{root} is not a folder.")
    if os.path.isfile(path) and os.path.getsize(path) > 4 * MAX_CHARACTERS:
        raise SalstmError(f"{found[1]} has over {MAX_CHARACTERS:,} characters.")
    text, session = read_source(path, language), _session(settings, [Path(os.path.abspath(root))] if root else [])
    session.open(found[1], language.name, text, path)
    if line >= (count := len(session.texts[found[1]].buffer.lines)):
        raise SalstmError(f"{found[1]} has no line {line + 1}: its last is {count}.")
    if not (ready := _ready(session, found[1], line, column)):
        return 1  # the session has logged which limit it is past
    engine, cursor = ready
    items, nodes = engine.popup(cursor, top).items, engine.nodes(cursor)[:top]
    stack, lines = engine.stack(cursor), engine.lines(cursor, settings.ghost_confidence)
    if as_json:
        report = {
            "items": [{"label": item.label, "probability": round(item.probability, 4)} for item in items],
            "nodes": [{"type": node, "probability": round(share, 4)} for node, share in nodes],
            "stack": stack,
            "line": lines[0].text if lines else "",
        }
        print(json.dumps(report))
        return 0
    before = cursor.document.lines[cursor.line][: cursor.column].lstrip()
    _print_section("Names", [f"{item.probability:6.1%}  {item.label}" for item in items])
    _print_section("Next nodes", [f"{share:6.1%}  {node}" for node, share in nodes])
    _print_section("Stack", stack)
    _print_section("Line", [f"{found.confidence:6.1%}  {before}▏{found.text}" for found in lines])
    return 0


def doctor(settings: Settings) -> int:
    print(f"salstm {__version__} on Python {platform.python_version()}, {platform.platform()}")
    began = time.monotonic()
    session = _session(settings, [])
    print(f"ok  model {settings.model or BUNDLED} loaded in {time.monotonic() - began:.2f} s")
    import_module("salstm_lsp.protocol.server")
    for language, text in _SAMPLES.items():
        began = time.monotonic()
        session.open(language, language, text, None)
        ready = _ready(session, language, text.count("\n"), len(text))
        labels = [item.label for item in ready[0].popup(ready[1], 5).items] if ready else []
        if not ready or "height" not in labels or not ready[1].document.syntax.tree:
            raise SalstmError(
                f"In {language}, `he` was not completed to `height`. Reinstall salstm, or try another model."
            )
        print(f"ok  {language}: `he` gave {', '.join(labels)} in {1000 * (time.monotonic() - began):.0f} ms")
    print("Nothing is wrong.")
    return 0


def _session(settings: Settings, folders: list[Path]) -> Session:
    session = Session()
    session.units = UNITS["utf-32"]
    session.configure(settings, folders)
    return session


def _ready(session: Session, name: str, line: int, column: int) -> tuple[Engine, Cursor] | None:
    """The engine as it would be after a pause at the cursor."""
    found = session.cursor(name, line, column, math.inf)
    if not found or not session.engine:
        return None
    session.engine.background.look_at(found[0].document, found[0].line, found[0].column)
    session.engine.finish_work(read_ahead=False)
    return session.engine, found[0]


def _print_section(title: str, rows: list[str]) -> None:
    print(title, *(rows or ["(none)"]), sep="\n  ")
