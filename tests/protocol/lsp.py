"""An editor, for tests: it drives the real process over stdio and keeps all that the server sends."""

import itertools
import json
import os
import queue
import re
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import pytest

from samples import ROOT, split_cursor

SERVER = str(Path(sys.executable).with_name("salstm-lsp"))
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
PEERS = ROOT / ".cache" / "peers" / "bin"
LANGUAGE_IDS = {".py": "python", ".c": "c", ".java": "java"}
CAPABILITIES = {
    "textDocument": {"completion": {"completionItem": {"snippetSupport": True}}, "inlineCompletion": {}},
    "window": {"workDoneProgress": True},
}
DEADLINE = "from salstm_lsp.protocol import completions as c; c.DEADLINE_SECONDS = c._SEARCH_SECONDS = {}"
NO_DEADLINE = DEADLINE.format(100)  # with one, an empty answer may only mean that the machine is busy
ENDLESS_LOAD = """
import time, salstm_lsp.protocol.server as server, salstm_lsp.session as session
server._LOAD_SECONDS, session.load_runtime = 0.1, lambda path: time.sleep(1000)
"""


class Editor:
    """`setup` is Python that the process runs before the server starts. `environment` is added to ours."""

    def __init__(self, root, *arguments, setup=None, environment=None):
        self.root, self.inbox, self._replies, self._ids = root, [], queue.Queue(), itertools.count(1)
        self._log, self._lock, self.replies = tempfile.TemporaryFile(), threading.Lock(), []  # noqa: SIM115
        command = [sys.executable, "-Pc", f"{setup}\nfrom salstm_lsp.cli import main\nmain()"] if setup else [SERVER]
        self.process = subprocess.Popen(
            [*command, *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            cwd=root,
            env=os.environ | ({"OPENBLAS_NUM_THREADS": "1"} if setup else {}) | (environment or {}),
        )
        threading.Thread(target=self._read, daemon=True).start()

    def start(self, options=None, capabilities=CAPABILITIES, **params):
        params = {"processId": None, "rootUri": self.root.as_uri(), "initializationOptions": options, **params}
        self.capabilities = self.result("initialize", capabilities=capabilities, **params)["capabilities"]
        self.notify("initialized")
        return self

    def close(self):
        self.process.stdin.close()
        try:
            self.process.wait(10)
        finally:
            self.process.kill()
        assert "Internal error" not in self.log and "salstm_lsp" not in self.log, self.log

    def figure(self, name):
        """From Linux's account of the process. Sizes are in kilobytes."""
        return int(re.search(rf"^{name}:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text(), re.M)[1])

    def rest(self):
        """Wait until the server has nothing left to do: for a whole second, no thread of it runs or wants to."""

        def activity():
            tasks = Path(f"/proc/{self.process.pid}/task").iterdir()
            return re.findall(r"State:.*|ctxt_switches:.*", "".join((task / "status").read_text() for task in tasks))

        def is_still():
            before = activity()
            time.sleep(1)
            return before == activity() and not any("running" in line for line in before)

        eventually(is_still, seconds=150)

    def indexed(self):
        eventually(lambda: [sent for sent in self.sent("$/progress") if sent["value"]["kind"] == "end"], seconds=150)
        return self

    @property
    def log(self):
        return os.pread(self._log.fileno(), 1 << 20, 0).decode()

    def write(self, data):
        with self._lock:
            self.process.stdin.write(data)
            self.process.stdin.flush()

    def send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def notify(self, method, /, **params):
        self.send(method=method, params=params)

    def begin(self, method, /, **params):
        self.send(id=(identifier := next(self._ids)), method=method, params=params)
        return identifier

    def reply(self, identifier):
        while not (found := [reply for reply in self.replies if reply["id"] == identifier]):
            self.replies.append(self._replies.get(timeout=60))
        self.replies.remove(found[0])
        return found[0]

    def result(self, method, /, **params):
        reply = self.reply(self.begin(method, **params))
        assert "error" not in reply, reply
        return reply["result"]

    def sent(self, method):
        return [message.get("params") for message in self.inbox if message["method"] == method]

    def uri(self, name):
        return name if ":" in name else (self.root / name).as_uri()

    def open(self, snippet, name="main.py", language=None):
        """Returns the params for a request at $0, whose column is counted in code points."""
        text, line, column = split_cursor(snippet)
        language = language or LANGUAGE_IDS.get(Path(name).suffix, "python")
        document = {"uri": self.uri(name), "languageId": language, "version": 1, "text": text}
        self.notify("textDocument/didOpen", textDocument=document)
        return at(self.uri(name), line, column)

    def type(self, where, text):
        """Insert text on one line, and return the place after it."""
        position, uri = where["position"], where["textDocument"]["uri"]
        self.change(uri, {"range": {"start": position, "end": position}, "text": text})
        return at(uri, position["line"], position["character"] + len(text))

    def change(self, uri, *changes):
        document = {"uri": uri, "version": next(self._ids)}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=changes)

    def shut(self, where):
        self.notify("textDocument/didClose", textDocument=where["textDocument"])

    def items(self, where, **context):
        result = self.result("textDocument/completion", **where, context={"triggerKind": 1, **context})
        return sorted(
            result["items"] if isinstance(result, dict) else result, key=lambda item: item.get("sortText", "")
        )

    def labels(self, where):
        return [item["label"] for item in self.items(where)]

    def ghost(self, where, kind=2, **context):
        return self.result("textDocument/inlineCompletion", **where, context={"triggerKind": kind, **context})

    def _read(self):
        stream = self.process.stdout
        while header := stream.readline():
            assert header.startswith(b"Content-Length: ") and stream.readline() == b"\r\n", header
            message = json.loads(stream.read(int(header[16:])))
            if "method" not in message:
                self._replies.put(message)
                continue
            self.inbox.append(message)
            if "id" in message and not self.process.stdin.closed:
                items = message["params"]["items"] if message["method"] == "workspace/configuration" else None
                self.send(id=message["id"], result=items and [{}] * len(items))


def at(uri, line, character):
    return {"textDocument": {"uri": uri}, "position": {"line": line, "character": character}}


def eventually(probe, wanted=bool, seconds=20):
    """The first result of `probe` that is `wanted`. A busy machine may make the first answers late and so empty."""
    deadline = time.monotonic() + seconds
    while not wanted(found := probe()):
        assert time.monotonic() < deadline, found
        time.sleep(0.05)
    return found


def is_running(pid):
    return subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()[
        :1
    ] not in ("", "Z")
