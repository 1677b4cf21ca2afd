"""Time what typist.py does not: large workspaces, long files, and the cost of wrapping. It needs Linux's /proc."""

import argparse
import itertools
import re
import shlex
import statistics
import sys
import tempfile
import time
from pathlib import Path

import typist
from projects import HELD_OUT, TUNING
from salstm.walk import source_files
from servers import COMMANDS, print_table, running

_PAUSE_MS = 30
_OWN_NAME = re.compile(r"\b(?=[a-z]+_[a-z_]+\b|[A-Za-z][a-z]+[A-Z])")


def python_texts() -> list[str]:
    roots = [project.root() for project in HELD_OUT + TUNING if project.language == "python"]
    return [
        path.read_text("utf-8", "replace")
        for root in roots
        for path, found in source_files(root)
        if found.name == "python"
    ]


def type_lines(editor: typist.Editor, offset: int, lines: list[str]) -> str:
    """The median and the 95th percentile of the milliseconds from a key to its popup."""
    times = []
    for key in "".join(f"\n    {line}" for line in lines):
        editor.edit(offset, offset, key)
        offset += 1
        if key.isalnum() or key in "._":
            times.append(1000 * (editor.ask("completion", offset, triggerKind=1)[1] - editor.edited))
    return f"{statistics.median(times):.1f} / {statistics.quantiles(times, n=20)[-1]:.1f}"


_TYPED = ["config = self.load_config(options.path)", "for item in config.items():", "    results.append(item.name)"]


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
            during = type_lines(editor, len(editor.text) - 1, _TYPED)
            editor.settle(0.3)
            seconds = time.monotonic() - editor.launched
            after = type_lines(editor, len(editor.text) - 1, _TYPED)
            editor.measure()
            return [f"{lines:,}", first, f"{seconds:.0f}", during, after, round(editor.peak_mb)]


def long_file(lines: int, texts: list[str]) -> list[object]:
    """Real files end to end, typed into at a function half way down."""
    with tempfile.TemporaryDirectory() as scratch:
        text = "\n".join("\n".join(texts).split("\n")[:lines])
        (path := Path(scratch) / "main.py").write_text(text)
        with running(COMMANDS["salstm"], "python", path.parent, _PAUSE_MS) as editor:
            editor.open(path)
            offset = editor.text.index(":\n", editor.text.index("\ndef ", len(text) // 2)) + 1
            editor.ask("completion", offset, triggerKind=1)
            editor.settle(0.6)
            typing = type_lines(editor, offset, _TYPED * 2)
            editor.measure()
            return [f"{lines:,}", typing, round(editor.peak_mb)]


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
    args = parser.parse_args()
    texts = python_texts()
    columns = ["Lines", "First answer, s", "Indexed, s", "Key while indexing, ms", "Key after, ms", "Peak MB"]
    print_table(columns, [workspace(lines, texts) for lines in args.workspace])
    print_table(["Lines in the file", "Key, ms", "Peak MB"], [long_file(lines, texts) for lines in args.file])
    names = list(dict.fromkeys(re.findall(r"\b[a-z]+_[a-z]{2,9}\b", "".join(texts)[:3_000_000])))[:1000]
    print_table(["Median ms", "That server", "salstm alone", "salstm in front of it"], wrapping(names))


if __name__ == "__main__":
    main()
