"""Use the real server at random for a long time: edits, requests, cancellations, pauses, saves, opens and closes.

It fails if the server crashes or logs a fault, if a request does not get exactly one reply, if a reply does not fit the
editor's text, if the server's text drifts from the editor's, or if its memory goes on growing. It needs Linux's /proc.
"""

import argparse
import itertools
import json
import os
import queue
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from projects import HELD_OUT
from salstm.languages import LANGUAGES, language_of
from salstm.walk import source_files
from salstm_lsp.engine.background import PAUSE_SECONDS
from salstm_lsp.protocol.transport import Json, Writer, encode, read_bodies
from servers import print_table

_FILES = 50
_GROWTH = 1.1  # the most that memory may grow by after the first tenth
_JUDGED_STEPS = 50_000  # in a shorter run the caches are still filling after the first tenth
_REPLY_SECONDS = 60
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_POPUP, _GHOST, _NODES = "textDocument/completion", "textDocument/inlineCompletion", "salstm/nextNodes"
_LINE_END = re.compile("\r\n|\r|\n")
_SCRAPS = [
    *"(){}[]\"'.#\\\n\r\t :;,=é😋\f\0\x85\u2028\ufeff\u0301\ud83d",
    *('"""', "/*", "*/", "\n\n", "\r\n", "self.", 'f"{', "->", "1.", "name", "a.b.c.", "x" * 300, " " * 90),
    *("\nimport ", "\nfrom os import ", "\n#include <", "\n#define X(", "\nimport java."),
]


class Client:
    """Sends without waiting. Each request comes with a check, which its one reply must pass."""

    def __init__(self, root: Path, log: Path) -> None:
        command = [sys.executable, str(Path(__file__).with_name("soak_server.py"))]
        with log.open("wb") as errors:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                cwd=root,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            )
        assert self.process.stdin
        self._writer, self._ids, self._replies = Writer(self.process.stdin), itertools.count(), queue.Queue[Json]()
        self._checks: dict[int, Callable[[Json], object]] = {}
        self._cancelled: set[int] = set()
        threading.Thread(target=self._read, daemon=True).start()

    def notify(self, method: str, **params: Json) -> None:
        self._writer.write(encode({"method": method, "params": params}))

    def request(self, method: str, check: Callable[[Json], object], **params: Json) -> int:
        self._checks[identifier := next(self._ids)] = check
        self._writer.write(encode({"id": identifier, "method": method, "params": params}))
        return identifier

    def cancel(self, identifier: int) -> None:
        self._cancelled.add(identifier)
        self.notify("$/cancelRequest", id=identifier)

    def wait(self) -> None:
        """For every reply that is owed."""
        while self._checks:
            reply = self._replies.get(timeout=_REPLY_SECONDS)
            assert reply, f"The server has ended with status {self.process.wait()}."
            assert reply.get("id") in self._checks, f"Nothing asked for {reply}."
            check = self._checks.pop(reply["id"])
            if "error" in reply:
                assert reply["id"] in self._cancelled and reply["error"]["code"] == -32800, reply
            else:
                check(reply["result"])
        self._cancelled.clear()

    def megabytes(self) -> float:
        pages = int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6

    def _read(self) -> None:
        assert self.process.stdout
        for body in read_bodies(self.process.stdout):
            self._replies.put(json.loads(body))
        self._replies.put(None)


@dataclass(eq=False)
class File:
    path: Path
    original: str
    text: str = ""
    cursor: int = 0


class User:
    """Has an editor's own idea of each text, which shares no code with the server's."""

    def __init__(self, client: Client, files: list[File], encoding: str, dice: random.Random) -> None:
        self.counts, self.open = Counter[str](), list[File]()
        self._client, self._files, self._codec, self._dice = client, files, _CODECS[encoding], dice
        self._versions, self._to_type = itertools.count(), ""
        for file in files:
            self._open(file)
            self._ask(file)
            self._pause(file)  # in which the server reads it, and fills its store of what it has read

    def step(self) -> None:
        actions = {
            self._type: 480,
            self._scribble: 120,
            self._ask: 230,
            self._ask_and_cancel: 150,
            self._jump: 12,
            self._rewrite: 1,
            self._save: 2,
            self._reopen: 4,
            self._pause: 1,
        }
        self._dice.choices(list(actions), list(actions.values()))[0](self.open[-1])

    def compare(self, file: File) -> None:
        def check(lines: list[str], held: Json) -> None:
            assert held == [lines, lines], f"The server's text of {file.path.name} has drifted."
            self.counts["texts compared"] += 1

        self._client.request("soak/lines", partial(check, _LINE_END.split(file.text)), uri=file.path.as_uri())

    def _type(self, file: File) -> None:
        """The next key of some code from elsewhere in the file."""
        if not self._to_type:
            self._to_type = self._excerpt(file, 60)
        key, self._to_type = self._to_type[:1], self._to_type[1:]
        self._edit(file, file.cursor, file.cursor, key)

    def _scribble(self, file: File) -> None:
        sizes = [0, 0, 0, 1, 1, 5, 30] + [300] * (len(file.text) > len(file.original))
        new = self._dice.choice(["", self._dice.choice(_SCRAPS), self._excerpt(file, self._dice.choice([8, 8, 200]))])
        self._edit(file, max(0, file.cursor - self._dice.choice(sizes)), file.cursor, new)

    def _rewrite(self, file: File) -> None:
        """As after undoing everything, in an editor that sends the whole text."""
        self.compare(file)
        file.text, file.cursor = file.original, self._dice.randint(0, len(file.original))
        self._changed(file, {"text": file.text})

    def _ask(self, file: File) -> None:
        self._request(file)
        self._client.wait()

    def _ask_and_cancel(self, file: File) -> None:
        identifier = self._request(file)
        if self._dice.random() < 0.2:
            time.sleep(self._dice.random() / 200)  # so that it may have begun, or ended
        self._client.cancel(identifier)
        self.counts["cancellations"] += 1

    def _jump(self, file: File) -> None:
        if self._dice.random() < 0.3:
            self.compare(file)
            self.open.append(file := self.open.pop(self._dice.randrange(len(self.open))))
        file.cursor = self._dice.randint(0, len(file.text))

    def _save(self, file: File) -> None:
        file.path.write_bytes(file.text.encode(errors="replace"))
        self._client.notify("textDocument/didSave", textDocument={"uri": file.path.as_uri()})
        self.counts["saves"] += 1

    def _reopen(self, file: File) -> None:
        """Close this file, and open one that is closed: not always at once."""
        self.compare(self.open.pop())
        self._client.notify("textDocument/didClose", textDocument={"uri": file.path.as_uri()})
        self.counts["closes"] += 1
        if len(self.open) < 0.8 * len(self._files) or self._dice.random() < 0.5:
            self._open(self._dice.choice([other for other in self._files if other not in self.open]))

    def _pause(self, _: File) -> None:
        self._client.wait()
        time.sleep(PAUSE_SECONDS + self._dice.random() / 2)
        self.counts["pauses"] += 1

    def _open(self, file: File) -> None:
        file.text = file.original.replace("\n", self._dice.choice(["\n", "\n", "\r\n"]))
        file.cursor, language = self._dice.randint(0, len(file.text)), language_of(file.path)
        assert language
        document = {"uri": file.path.as_uri(), "languageId": language.name, "version": 0, "text": file.text}
        self._client.notify("textDocument/didOpen", textDocument=document)
        self.open.append(file)
        self.counts["opens"] += 1

    def _excerpt(self, file: File, size: int) -> str:
        start = self._dice.randrange(len(file.original))
        return file.original[start : start + size]

    def _edit(self, file: File, start: int, end: int, new: str) -> None:
        start, end = _outside_line_end(file.text, start), _outside_line_end(file.text, end)
        span = {"start": self._position(file.text, start), "end": self._position(file.text, end)}
        file.text, file.cursor = file.text[:start] + new + file.text[end:], start + len(new)
        self._changed(file, {"range": span, "text": new})

    def _changed(self, file: File, change: Json) -> None:
        document = {"uri": file.path.as_uri(), "version": next(self._versions) + 1}
        self._client.notify("textDocument/didChange", textDocument=document, contentChanges=[change])
        self.counts["edits"] += 1

    def _request(self, file: File) -> int:
        method, cursor = (
            self._dice.choices([_POPUP, _GHOST, _NODES], [6, 3, 1])[0],
            _outside_line_end(file.text, file.cursor),
        )
        self.counts["requests"] += 1
        return self._client.request(
            method,
            partial(self._check, method, file.text, cursor),
            textDocument={"uri": file.path.as_uri()},
            position=self._position(file.text, cursor),
            context={"triggerKind": 2 if method == _GHOST and self._dice.random() < 0.9 else 1},
        )

    def _check(self, method: str, text: str, cursor: int, result: Json) -> None:
        items, here = result["items"] if method == _POPUP else result, self._position(text, cursor)
        line = _last_line(text[:cursor])
        typed = next(re.finditer(r"\w*", line[::-1]))[0][::-1]
        for item in items:
            if method == _NODES:
                assert 0 <= item["probability"] <= 1.001, item
            elif method == _GHOST:
                assert item["range"] == {"start": here, "end": here} and not _LINE_END.search(item["insertText"]), item
            elif "include" not in line:  # a path is more than a word
                span = {"start": self._position(text, cursor - len(typed)), "end": here}
                assert item["textEdit"]["range"] == span and item["filterText"].startswith(typed), item
        self.counts["replies with suggestions"] += bool(items)

    def _position(self, text: str, offset: int) -> Json:
        before, (codec, size) = text[:offset], self._codec
        line = before.count("\n") + before.count("\r") - before.count("\r\n")
        return {"line": line, "character": len(_last_line(before).encode(codec, "surrogatepass")) // size}


def soak(sources: Sequence[Path], scratch: Path, steps: int, encoding: str, seed: int) -> dict[str, float]:
    """The figures of a run on copies of `sources`."""
    root, log, began = scratch / "my project", scratch / "log", time.monotonic()
    root.mkdir()
    files = [File(root / f"é{n}_{path.name}", path.read_text("utf-8", "replace")) for n, path in enumerate(sources)]
    for file in files:
        file.path.write_bytes(file.original.encode())
    client, memory = Client(root, log), []
    try:
        capabilities = {
            "general": {"positionEncodings": [encoding]},
            "textDocument": {"completion": {"completionItem": {"snippetSupport": True}}, "inlineCompletion": {}},
        }
        client.request("initialize", bool, rootUri=root.as_uri(), capabilities=capabilities)
        client.wait()
        client.notify("initialized")
        user = User(client, files, encoding, random.Random(seed))
        for tenth in range(10):
            for _ in range(tenth, steps, 10):
                user.step()
            for file in user.open:
                user.compare(file)
            client.wait()
            memory.append(client.megabytes())
            print(f"{10 * tenth + 10}%: {time.monotonic() - began:.0f} s, {memory[-1]:.0f} MB", file=sys.stderr)
            assert "Internal error" not in log.read_text(), "The server has logged a fault."
        client.request("shutdown", bool)
        client.wait()
        client.notify("exit")
        assert client.process.wait(_REPLY_SECONDS) == 0
    except BaseException:
        client.process.kill()
        print(log.read_text()[-8000:], file=sys.stderr)
        raise
    assert steps < _JUDGED_STEPS or memory[-1] <= _GROWTH * memory[0], "Memory has not levelled off."
    assert user.counts["replies with suggestions"] > steps / 100, "Hardly a request got a suggestion."
    costs = {"seconds": time.monotonic() - began, "MB after a tenth": memory[0], "MB at the end": memory[-1]}
    return {"steps": steps, "files": len(files), **user.counts, **costs}


def real_files(dice: random.Random) -> list[Path]:
    """From the held-out projects, with about as many in each language."""
    chosen = []
    for number, language in enumerate(LANGUAGES.values()):
        roots = [project.root() for project in HELD_OUT if project.language == language.name]
        paths = [path for root in roots for path, found in source_files(root) if found is language]
        fitting = [path for path in paths if 2000 < path.stat().st_size < 200_000]
        chosen += dice.sample(fitting, len(range(number, _FILES, len(LANGUAGES))))
    return chosen


def _last_line(text: str) -> str:
    return text[max(text.rfind("\n"), text.rfind("\r")) + 1 :]


def _outside_line_end(text: str, offset: int) -> int:
    """No position stands for the middle of a CRLF."""
    return offset - (text[offset - 1 : offset + 1] == "\r\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help=f"default: {_FILES} files of the held-out projects")
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--encoding", choices=_CODECS, default="utf-16", help="of positions")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    sources = args.files or real_files(random.Random(args.seed))
    with tempfile.TemporaryDirectory() as scratch:
        figures = soak(sources, Path(scratch), args.steps, args.encoding, args.seed)
    print_table(["Soak", ""], [[name, f"{value:,.0f}"] for name, value in figures.items()])


if __name__ == "__main__":
    main()
