import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from lsp import ENDLESS_LOAD, NO_DEADLINE, SERVER, Editor, at, eventually

from salstm.modelfile import BUNDLED, load_model, save_model
from salstm_lsp.protocol.transport import Writer, encode

SIMPLE = "total_price = 1\nprint(tot$0"


def test_error_codes(launch):
    editor = launch("--stdio")

    def code(method, **params):
        return editor.reply(editor.begin(method, **params))["error"]["code"]

    assert code("textDocument/completion", **at("file:///a.py", 0, 0)) == -32002
    editor.send(id="list", method="initialize", params=5)
    assert editor.reply("list")["error"]["code"] == -32602
    editor.start(capabilities={"general": {"positionEncodings": [{}]}}, workspaceFolders=5)
    assert code("initialize", capabilities={}) == -32600
    assert code("textDocument/hover") == -32601
    assert code("textDocument/completion", textDocument={"uri": "file:///a.py"}) == -32602
    assert code("textDocument/completion", **at("file:///a.py", -1, 0)) == -32602
    editor.send(id="bare", method="salstm/nextNodes")
    assert editor.reply("bare")["error"]["code"] == -32602
    editor.write(b"Content-Length: 5\r\n\r\n{oops")
    assert editor.reply(None)["error"]["code"] == -32700
    editor.write(b"Content-Length: 2\r\n\r\n[]")
    assert editor.reply(None)["error"]["code"] == -32600
    editor.send(id=True, method="shutdown")
    assert editor.reply(None)["error"]["code"] == -32600
    editor.write(b'Content-Length: 3\r\n\r\n"\xff"')
    assert editor.reply(None)["error"]["code"] == -32700
    assert code("$/anything") == -32601
    assert code("textDocument/inlineCompletion", **at("file:///a.py", 0, 0)) == -32602
    editor.send(id="unasked", result=None)
    editor.notify("$/cancelRequest", id="unknown")
    assert editor.result("shutdown") is None
    assert code("textDocument/completion", **at("file:///a.py", 0, 0)) == -32600
    assert editor.sent("window/showMessage") == []


def test_odd_headers_do_not_stop_later_requests(editor):
    body = b'{"jsonrpc": "2.0", "id": "odd", "method": "nothing"}'
    editor.write(b"content-length:%d\r\nContent-Type: x\r\n\r\n%s" % (len(body), body))
    assert editor.reply("odd")["error"]["code"] == -32601
    editor.write(b"Content-Length: %d\r\n\r\n%s" % (len(body) - 5, body))
    assert eventually(lambda: editor.labels(editor.open(SIMPLE)))[0] == "total_price"


@pytest.mark.parametrize(("shutdown", "status"), [(True, 0), (False, 1)])
def test_exit_status(editor, shutdown, status):
    if shutdown:
        editor.result("shutdown")
    editor.notify("exit")
    assert editor.process.wait(10) == status


def test_exit_before_initialize(launch):
    editor = launch()
    editor.notify("exit")
    assert editor.process.wait(30) == 1


@pytest.mark.parametrize("damage", ["missing", "cut short", "damaged"])
def test_a_bad_model_gets_one_message_and_the_server_lives(launch, tmp_path, damage):
    model = Path("~nobody-by-this-name/team.safetensors") if damage == "missing" else tmp_path / "team.safetensors"
    if damage == "damaged":
        save_model(replace(whole := load_model(), graphs=whole.graphs[::-1]), model)
    if damage == "cut short":
        model.write_bytes(BUNDLED.read_bytes()[:1_000_000])
    editor = launch("--model", model).start(capabilities={"experimental": {"salstmStatus": True}})
    where = editor.open(SIMPLE)
    assert editor.items(where) == [] and editor.ghost(where) == []
    eventually(lambda: editor.sent("salstm/status"), lambda sent: sent and sent[-1]["state"] == "failed")
    [message] = editor.sent("window/showMessage")
    assert str(model) in message["message"] and damage in message["message"] and "unset `model`" in message["message"]
    editor.notify("workspace/didChangeConfiguration", settings={"salstm": {"model": str(BUNDLED)}})
    assert eventually(lambda: editor.labels(where))[0] == "total_price"


def test_settings_apply_at_start_and_later_and_bad_ones_are_named(launch):
    editor = launch().start({"maxItems": 2, "ghostConfidence": "high", "colour": 1})
    where = editor.open("alpha = beta = gamma = delta = 1\nprint($0")
    eventually(lambda: editor.items(where), lambda items: len(items) == 2)
    editor.notify("workspace/didChangeConfiguration", settings={"salstm": {"maxItems": 3}, "python": {}})
    eventually(lambda: editor.items(where), lambda items: len(items) == 3)
    messages = " ".join(message["message"] for message in editor.sent("window/showMessage"))
    assert "`ghostConfidence` must be a number" in messages and "no setting `colour`" in messages


def test_the_log_holds_no_source_text(editor):
    where = editor.open('TOKEN = "zq-made-up-1234"\nkey = $0')
    editor.notify(
        "textDocument/didChange",
        textDocument={"uri": "file:///closed.py", "version": 1},
        contentChanges=[{"text": "zq"}],
    )
    editor.notify("textDocument/didOpen", textDocument={"text": "zq-made-up"})
    editor.items(where)
    eventually(lambda: editor.log, lambda log: "not open" in log and "not valid" in log)
    assert "zq" not in editor.log and editor.sent("window/showMessage") == []


def test_faults_and_stray_prints_stay_out_of_the_protocol(tmp_path):
    setup = """
from salstm_lsp.engine.engine import Engine
def popup(self, cursor, *_, **__):
    print("stray")
    raise ValueError(cursor.document.lines)
Engine.popup = popup
"""
    editor = Editor(tmp_path, setup=f"{NO_DEADLINE}\n{setup}").start()
    where = editor.open("zq_private = 1\nprint($0")
    assert editor.items(where) == [] and editor.result("salstm/nextNodes", **where)
    with pytest.raises(AssertionError, match="Internal error: ValueError"):
        editor.close()
    assert "zq_private" not in editor.log and editor.sent("window/showMessage") == []


def test_it_uses_no_network_and_stores_nothing(launch, tmp_path):
    """ONNX Runtime's telemetry, which Python's hook cannot see, shows itself by the files that it keeps."""
    setup = """
import sys
def refuse(event, _):
    if event.startswith(("socket.connect", "socket.get", "socket.send", "subprocess.")):
        print("Internal error:", event, file=sys.stderr, flush=True)
        raise OSError
sys.addaudithook(refuse)
"""
    environment = dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], str(tmp_path)) | {"ORT_DISABLE_TELEMETRY": ""}
    editor = launch(setup=f"{setup}\n{NO_DEADLINE}", environment=environment).start()
    assert editor.labels(editor.open("import json\njson.dum$0"))[0].startswith("dump") and editor.log == ""
    assert list(tmp_path.iterdir()) == []


def test_requests_are_answered_and_it_exits_while_the_model_loads(launch):
    editor = launch(setup=ENDLESS_LOAD).start()
    where = editor.open("items = []\nitems.$0")
    assert editor.items(where) == editor.ghost(where) == editor.result("salstm/nextNodes", **where) == []
    editor.begin("textDocument/completion", **where)
    editor.process.stdin.close()
    assert editor.process.wait(10) == 0


def test_it_exits_though_nobody_reads_its_replies():
    bodies = [{"id": 1, "method": "initialize", "params": {}}]
    bodies += [{"id": 2, "method": "completionItem/resolve", "params": {"label": "x" * 2_000_000}}]
    with subprocess.Popen([SERVER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for body in bodies:
            Writer(process.stdin).write(encode(body))
        process.stdin.close()
        try:
            assert process.wait(30) == 0
        finally:
            process.kill()


def test_of_requests_that_pile_up_only_the_one_not_cancelled_is_computed(launch, tmp_path):
    setup = """
import os, sys, time
from salstm_lsp.engine.engine import Engine
from salstm_lsp.session import Session
edit, popup = Session.edit, Engine.popup
def held(*arguments):
    while not os.path.exists("go"):
        time.sleep(0.01)
    edit(*arguments)
Session.edit = held
Engine.popup = lambda *arguments, **options: print("computed", file=sys.stderr) or popup(*arguments, **options)
"""
    editor = launch(setup=f"{NO_DEADLINE}\n{setup}").start()
    where, asked = editor.open("left = top = width = 1\n$0"), []
    for letter in "print(width + left + top + wid":
        if asked:
            editor.notify("$/cancelRequest", id=asked[-1])
        where = editor.type(where, letter)
        asked.append(editor.begin("textDocument/completion", **where))
    assert [editor.reply(identifier)["error"]["code"] for identifier in asked[:-1]] == [-32800] * 29
    editor.result("completionItem/resolve", label="")  # by now the cancellations have reached the queue
    (tmp_path / "go").touch()
    assert editor.reply(asked[-1])["result"]["items"][0]["label"] == "width"
    assert editor.log == "computed\n" and editor.replies == []


def test_a_request_sees_just_the_edits_before_it(patient):
    where, asked = patient.open("zq_abcdefghij = 1\nzq_$0"), {}
    for letter in "abcdefghi":
        where = patient.type(where, letter)
        asked[patient.begin("textDocument/completion", **where)] = where["position"]
    patient.change(where["textDocument"]["uri"], {"text": ""})
    for identifier, position in asked.items():
        [first, *_] = patient.reply(identifier)["result"]["items"]
        assert (first["label"], first["textEdit"]["range"]["end"]) == ("zq_abcdefghij", position)
