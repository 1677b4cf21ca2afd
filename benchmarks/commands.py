"""Time each command from launch to exit, on a small input and a large one. It needs Linux or macOS."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from projects import HELD_OUT
from salstm.languages import LANGUAGES
from salstm.paper.trees import methods_in
from salstm.source import read_source
from salstm.walk import source_files
from scale import python_texts
from servers import print_table

_EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
# A child's peak memory starts at its parent's, so a small process launches each command.
_LAUNCHER = """
import resource, subprocess, sys, time
began = time.monotonic()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.monotonic() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def timed(what: str, program: str, *arguments: object) -> list[object]:
    command = [str(Path(sys.executable).with_name(program)), *map(str, arguments)]
    seconds, peak = subprocess.check_output([sys.executable, "-S", "-c", _LAUNCHER, *command]).split()
    words = [word for word in command[1:3] if word.replace("-", "").isalpha()]
    megabytes = int(peak) >> (20 if sys.platform == "darwin" else 10)
    return [f"`{' '.join([program, *words])}`", what, f"{float(seconds):.1f}", megabytes]


def write_methods(path: Path) -> int:
    """The Java projects' methods, each labelled with its project and summarized by its file's name."""
    java, count = LANGUAGES["java"], 0
    with path.open("w") as lines:
        for project in (project for project in HELD_OUT if project.language == "java"):
            for file in (file for file, language in source_files(project.root()) if language is java):
                for _, code in methods_in(read_source(file, java), java):
                    print(json.dumps({"code": code, "label": project.name, "summary": file.stem}), file=lines)
                    count += 1
    return count


def main() -> None:
    project = next(project for project in HELD_OUT if project.name == "pylint").root()
    with tempfile.TemporaryDirectory() as folder:
        scratch, unfinished = Path(folder), f"{_EXAMPLES / 'unfinished.py'}:15:14"
        (long := scratch / "long.py").write_text("\n".join("\n".join(python_texts()).split("\n")[:100_000]))
        methods = f"{write_methods(pairs := scratch / 'methods.jsonl'):,} methods"
        rows = [
            timed("", "salstm-lsp", "--version"),
            timed("", "salstm-lsp", "doctor"),
            timed("15 lines", "salstm-lsp", "complete", unfinished),
            timed("the end of 100,000 lines", "salstm-lsp", "complete", f"{long}:100000:1"),
            timed("with pylint as `--root`", "salstm-lsp", "complete", unfinished, "--root", project),
            timed("", "salstm", "--help"),
            timed("the examples", "salstm", "corpus", _EXAMPLES, "--out", scratch / "corpus"),
            timed("pylint", "salstm", "corpus", project, "--out", scratch / "corpus"),
            timed("20 steps of `tiny`", "salstm", "train", scratch / "corpus", "--out", scratch / "tiny", "--steps=20"),
            timed("the examples", "salstm", "eval", _EXAMPLES),
            timed("100 files of pylint", "salstm", "eval", project, "--files=100"),
        ]
        for task in "classify", "summarize":
            model, briefly = scratch / task, ["--preset=cpu", "--steps=20"]
            rows += [
                timed(f"20 steps of `cpu`, {methods}", "salstm", task, "train", pairs, "--out", model, *briefly),
                timed("one file", "salstm", task, "predict", model, _EXAMPLES / "Library.java"),
                timed(methods, "salstm", task, "predict", model, pairs),
            ]
    print_table(["Command", "Input", "Seconds", "Peak MB"], rows)


if __name__ == "__main__":
    main()
