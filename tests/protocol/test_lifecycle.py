import time
from pathlib import Path

import pytest
from lsp import CAPABILITIES, at, eventually

from salstm.modelfile import BUNDLED
from samples import PYTHON, real_texts

SIMPLE = "total_price = 1\nprint(tot$0"


def test_error_codes(launch):
    editor = launch("--stdio")

    def code(method, **params):
        return editor.reply(editor.begin(method, **params))["error"]["code"]

    assert code("textDocument/completion", **at("file:///a.py", 0, 0)) == -32002
    editor.start()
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


@pytest.mark.parametrize("damage", ["missing", "cut short"])
def test_a_bad_model_gets_one_message_and_the_server_lives(launch, tmp_path, damage):
    model = tmp_path / "team.safetensors"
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


def test_indexing_shows_progress_and_follows_files_and_folders(launch, tmp_path, tmp_path_factory):
    (tmp_path / "a.py").write_text("zq_first = 1")
    (other := tmp_path_factory.mktemp("other")).joinpath("b.py").write_text("zq_other = 1")
    watching = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
    editor = launch().start(capabilities=CAPABILITIES | watching)
    kinds = eventually(
        lambda: [sent["value"]["kind"] for sent in editor.sent("$/progress")], lambda kinds: "end" in kinds
    )
    assert kinds[0] == "begin" and editor.sent("client/registerCapability")
    where = editor.open("print(zq$0")

    def expect(*names):
        eventually(
            lambda: set(editor.labels(where)), lambda labels: labels & {"zq_first", "zq_second", "zq_other"} == {*names}
        )

    expect("zq_first")
    (tmp_path / "a.py").write_text("zq_second = 1")
    editor.notify("workspace/didChangeWatchedFiles", changes=[{"uri": editor.uri("a.py"), "type": 2}])
    expect("zq_second")
    event = {"added": [{"uri": other.as_uri(), "name": "b"}], "removed": [{"uri": tmp_path.as_uri(), "name": "a"}]}
    editor.notify("workspace/didChangeWorkspaceFolders", event=event)
    expect("zq_other")


def test_without_a_project_buffers_complete_and_no_folder_is_scanned(launch, tmp_path):
    (tmp_path / "a.py").write_text("total_elsewhere = 1")
    editor = launch().start(rootUri=None)
    for name in ("untitled:Untitled-1", "lone.py", "file:///c%3A/My%20Code/caf%C3%A9.py"):
        labels = eventually(lambda name=name: editor.labels(editor.open(SIMPLE, name)))
        assert labels[0] == "total_price" and "total_elsewhere" not in labels
    assert editor.sent("$/progress") == []


@pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="reads Linux's /proc")
def test_it_comes_to_rest(editor):
    eventually(lambda: editor.items(editor.type(editor.open(real_texts(PYTHON)[0] + "$0"), "inv")))

    def switches_in_a_second():
        def count():
            lines = [
                line for task in Path(f"/proc/{editor.process.pid}/task").iterdir() for line in (task / "status").open()
            ]
            return sum(int(line.split()[1]) for line in lines if "ctxt_switches" in line)

        before = count()
        time.sleep(1)
        return count() - before

    assert eventually(switches_in_a_second, lambda count: count == 0) == 0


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
