"""Time what typist.py does not: large workspaces, long files, notebooks and wrapping. It needs Linux's /proc."""

import argparse
import itertools
import re
import shlex
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import typist
from projects import HELD_OUT, TUNING
from salstm.walk import source_files
from servers import COMMANDS, print_table, running

_PAUSE_MS = 30
_POPUP, _GHOST_TEXT, _NEXT_NODES = "textDocument/completion", "textDocument/inlineCompletion", "salstm/nextNodes"
_TYPED = ["config = self.load_config(options.path)", "for item in config.items():", "    results.append(item.name)"]
_FUNCTION = re.compile(r"^def .*:\n(?:    .*\n)+", re.M)
_OWN_NAME = re.compile(r"\b(?=[a-z]+_[a-z_]+\b|[A-Za-z][a-z]+[A-Z])")


def python_texts() -> list[str]:
    roots = [project.root() for project in HELD_OUT + TUNING if project.language == "python"]
    return [
        path.read_text("utf-8", "replace")
        for root in roots
        for path, found in source_files(root)
        if found.name == "python"
    ]


def type_lines(edit: Callable[[str], Any], editor: typist.Editor, method: str = _POPUP, times: int = 1) -> str:
    """The median and the 95th percentile of the milliseconds from a key to the answer.

    `edit` types a key, and gives the document and the position after it.
    """
    delays = []
    for key in "".join(f"\n    {line}" for line in _TYPED * times):
        place = edit(key)
        if key.isalnum() or key in "._":
            context = {"triggerKind": 1 if method == _POPUP else 2}
            _, arrived, failed = editor.request(method, 5, context=context, **place)
            if failed:
                sys.exit(f"{method} failed.")
            delays.append(1000 * (arrived - editor.edited))
    return f"{statistics.median(delays):.1f} / {statistics.quantiles(delays, n=20)[-1]:.1f}"


def in_file(editor: typist.Editor, offset: int) -> Callable[[str], Any]:
    """Typist's own edits would count the lines above at each key, on the clock."""
    return _typing(editor, editor.uri, editor.position(offset), partial(editor.notify, "textDocument/didChange"))


def _typing(editor: typist.Editor, uri: str, at: dict[str, int], send: Callable[..., None]) -> Callable[[str], Any]:
    def edit(key: str) -> Any:
        nonlocal at
        time.sleep(_PAUSE_MS / 1000)
        editor.serial, editor.edited = editor.serial + 1, time.monotonic()
        change = {"range": {"start": at, "end": at}, "text": key}
        send(textDocument={"uri": uri, "version": editor.serial}, contentChanges=[change])
        at = {"line": at["line"] + 1, "character": 0} if key == "\n" else at | {"character": at["character"] + 1}
        return {"textDocument": {"uri": uri}, "position": at}

    return edit


def workspace(lines: int, texts: list[str]) -> list[object]:
    """Real files, repeated as needed; each repetition gets new names, so that the names grow in number too."""
    with tempfile.TemporaryDirectory() as scratch:
        root, written = Path(scratch), 0
        for number, text in enumerate(itertools.cycle(texts)):
            if written < lines:
                (folder := root / f"part{number // 100}").mkdir(exist_ok=True)
                turn = number // len(texts)
                (folder / f"file{number}.py").write_text(_OWN_NAME.sub(f"v{turn}", text) if turn else text)
                written += text.count("\n")
            else:
                break
        (root / "main.py").write_text("def main(self, options, results):\n    pass\n")
        with running(COMMANDS["salstm"], "python", root, _PAUSE_MS) as editor:
            editor.open(root / "main.py")
            first = typist.first_answer(editor, len(editor.text))
            during = type_lines(edit := in_file(editor, len(editor.text) - 1), editor)
            editor.settle(0.3)
            seconds = time.monotonic() - editor.launched
            after = type_lines(edit, editor)
            editor.measure()
            return [f"{lines:,}", first, f"{seconds:.0f}", during, after, round(editor.peak_mb)]


def long_file(lines: int, texts: list[str]) -> list[object]:
    """Real files end to end, typed into at a function half way down. Each feature gets a fresh server."""
    with tempfile.TemporaryDirectory() as scratch:
        text, cells, peaks = "\n".join("\n".join(texts).split("\n")[:lines]), [], []
        (path := Path(scratch) / "main.py").write_text(text)
        for method in _POPUP, _GHOST_TEXT, _NEXT_NODES:
            with running(COMMANDS["salstm"], "python", path.parent, _PAUSE_MS) as editor:
                editor.open(path)
                offset = editor.text.index(":\n", editor.text.index("\ndef ", len(text) // 2)) + 1
                editor.ask("completion", offset, triggerKind=1)
                editor.settle(0.6)
                cells.append(type_lines(in_file(editor, offset), editor, method, times=2))
                editor.measure()
                peaks.append(editor.peak_mb)
        return [f"{lines:,}", *cells, round(max(peaks))]


def notebook(cells: int, texts: list[str]) -> list[object]:
    """A real function in each cell, typed into at the end of the one half way down."""
    functions = [found for text in texts for found in _FUNCTION.findall(text)][:cells]
    uris, middle = [f"cell:/book.ipynb#{number}" for number in range(cells)], cells // 2
    book = {"uri": "untitled:book.ipynb", "version": 0}

    def send(**change: Any) -> None:
        content = {"document": change["textDocument"], "changes": change["contentChanges"]}
        editor.notify("notebookDocument/didChange", notebookDocument=book, change={"cells": {"textContent": [content]}})

    with tempfile.TemporaryDirectory() as root, running(COMMANDS["salstm"], "python", Path(root), _PAUSE_MS) as editor:
        listed = {"notebookType": "jupyter-notebook", "cells": [{"kind": 2, "document": uri} for uri in uris]}
        opened = [
            {"uri": uri, "languageId": "python", "version": 0, "text": text}
            for uri, text in zip(uris, functions, strict=True)
        ]
        editor.notify("notebookDocument/didOpen", notebookDocument=book | listed, cellTextDocuments=opened)
        end = {"line": functions[middle].count("\n"), "character": 0}
        editor.request(_POPUP, 5, textDocument={"uri": uris[middle]}, position=end)
        editor.settle(0.6)
        typing = type_lines(_typing(editor, uris[middle], end, send), editor, times=2)
        editor.measure()
        return [f"{cells:,}", f"{sum(text.count(chr(10)) for text in functions):,}", typing, round(editor.peak_mb)]


def wrapping(names: list[str]) -> list[list[object]]:
    """Round trips to a server that answers at once with 1,000 names, to salstm, and to salstm in front of it."""
    peer, medians = shlex.join([sys.executable, str(Path(typist.__file__).resolve()), "--serve-words"]), []
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch) / "main.py").write_text(f"# {' '.join(names)}\n" + "\n" * 50)
        for command in (peer, COMMANDS["salstm"], f"{COMMANDS['salstm']} -- {peer}"):
            with running(command, "python", path.parent, _PAUSE_MS) as editor:
                editor.open(path)
                editor.settle(1)
                passed, ranked = [], []
                for _ in range(500):
                    began = time.monotonic()
                    passed.append(editor.request("textDocument/hover", 5, position={})[1] - began)
                for name in names[:40]:
                    editor.edit(len(editor.text), len(editor.text), f"\n{name} = ")
                    ranked.append(editor.ask("completion", len(editor.text), triggerKind=1)[1] - editor.edited)
                medians.append([1000 * statistics.median(times) for times in (passed, ranked)])
    titles = "A request and reply that pass through", "A list of 1,000 at a new place"
    return [[title, *(f"{ms:.2f}" for ms in times)] for title, *times in zip(titles, *medians, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workspace", type=int, nargs="*", default=[100_000, 1_000_000], metavar="LINES")
    parser.add_argument("--file", type=int, nargs="*", default=[2000, 20_000, 100_000], metavar="LINES")
    parser.add_argument("--notebook", type=int, nargs="*", default=[20, 1000], metavar="CELLS")
    args = parser.parse_args()
    texts = python_texts()
    columns = ["Lines", "First answer, s", "Indexed, s", "Key while indexing, ms", "Key after, ms", "Peak MB"]
    print_table(columns, [workspace(lines, texts) for lines in args.workspace])
    columns = ["Lines in the file", "Popup, ms", "Ghost text, ms", "Next nodes, ms", "Peak MB"]
    print_table(columns, [long_file(lines, texts) for lines in args.file])
    print_table(["Cells", "Lines", "Popup, ms", "Peak MB"], [notebook(cells, texts) for cells in args.notebook])
    names = list(dict.fromkeys(re.findall(r"\b[a-z]+_[a-z]{2,9}\b", "".join(texts)[:3_000_000])))[:1000]
    print_table(["Median ms", "That server", "salstm alone", "salstm in front of it"], wrapping(names))


if __name__ == "__main__":
    main()
