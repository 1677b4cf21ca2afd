import shutil
import signal
import sys
from pathlib import Path

import pytest
from lsp import CAPABILITIES, DEADLINE, ENDLESS_LOAD, PEERS, at, eventually, is_running

FAKE = "--", sys.executable, Path(__file__).with_name("fake_server.py")
CODE = "def f(result, reset):\n    result.append(1)\n    return res$0"
NAMES = {"names": ["reservoir", "reset", "fuzzy_r_e_s", "result"], "start": 11}


def seen(editor):
    return editor.result("fake/seen")["messages"]


def test_one_list_in_the_models_order_without_doubles(launch):
    editor = launch(*FAKE).start(NAMES)
    where = editor.open(CODE.replace("def f(", "def f(response, "))
    items = eventually(
        lambda: editor.items(where), lambda items: {"response", "reservoir"} <= {item["label"] for item in items}
    )
    labels = [item["label"] for item in items]
    assert labels[0] == "result" and labels[-1] == "fuzzy_r_e_s" and len(labels) == len(set(labels))
    assert items[0]["documentation"] == "About result." and items[0]["additionalTextEdits"] == []
    assert items[0]["data"] == {"from": "fake"} and items[0]["textEdit"]["range"]["end"] == where["position"]
    assert editor.result("completionItem/resolve", **items[0])["detail"] == "resolved"
    ours = items[labels.index("response")]
    assert editor.result("completionItem/resolve", **ours) == ours


def test_all_else_passes_through_both_ways(launch):
    editor = launch(*FAKE).start({"theirs": 1, "salstm": {"maxItems": 3}})
    assert editor.capabilities["hoverProvider"] and editor.capabilities["inlineCompletionProvider"]
    pending = editor.begin("textDocument/rename", anything=["é", {"jsonrpc": 1}])
    editor.notify("$/cancelRequest", id=pending)
    for message in (
        {"method": "textDocument/publishDiagnostics", "params": {"diagnostics": []}},
        {"method": "$/progress", "params": {"token": 1, "value": {"kind": "end"}}},
        {"method": "client/registerCapability", "id": 1, "params": {"registrations": []}},
        {"method": "made/up", "params": [1]},
    ):
        editor.notify("fake/say", **message)
        eventually(lambda message=message: {"jsonrpc": "2.0", **message} in editor.inbox)
    editor.notify("fake/say", id=pending, error={"code": -32800, "message": "stopped"})
    assert editor.reply(pending)["error"] == {"code": -32800, "message": "stopped"}
    messages = eventually(
        lambda: seen(editor), lambda messages: {"jsonrpc": "2.0", "id": 1, "result": None} in messages
    )
    assert messages[0]["params"]["initializationOptions"] == {"theirs": 1}
    assert [message["params"] for message in messages[2:4]] == [{"anything": ["é", {"jsonrpc": 1}]}, {"id": pending}]
    assert not [message for message in messages if str(message.get("id")).startswith("salstm")]
    assert editor.sent("window/showMessage") == []


def test_both_sides_count_columns_as_the_wrapped_server_does(launch):
    editor = launch(*FAKE).start(capabilities={"general": {"positionEncodings": ["utf-8", "utf-16"]}})
    where = editor.open('tag = "é"; tag.up$0')
    assert "positionEncoding" not in editor.capabilities
    assert eventually(lambda: editor.items(where))[0]["textEdit"]["range"]["end"] == where["position"]


def test_a_slow_servers_list_serves_the_next_keystroke(launch):
    editor = launch(*FAKE, setup=DEADLINE.format(1)).start({**NAMES, "delay": 3})
    where = editor.open(CODE.replace("res$0", "re$0"))
    eventually(lambda: editor.result("salstm/nextNodes", **where))
    first = editor.labels(where)
    assert first[0] == "result" and "reservoir" not in first
    eventually(lambda: editor.labels(where), lambda labels: "reservoir" in labels)
    where = editor.type(where, "s")
    items = {item["label"]: item for item in editor.items(where)}
    assert items["reservoir"]["textEdit"]["range"] == {"start": {"line": 2, "character": 11}, "end": where["position"]}


def test_if_it_dies_we_say_so_once_and_go_on(launch):
    editor = launch(*FAKE).start(NAMES)
    where, pending = editor.open(CODE), editor.begin("textDocument/hover")
    editor.notify("fake/die")
    assert editor.reply(pending)["result"] is None and editor.result("textDocument/hover") is None
    assert eventually(lambda: editor.labels(where))[0] == "result"
    [message] = editor.sent("window/showMessage")
    assert "has stopped" in message["message"]


@pytest.mark.parametrize(
    ("command", "reason"), [(["no-such-server"], "Cannot start no-such-server"), (["false"], "has stopped")]
)
def test_if_it_does_not_start_we_say_so_and_complete_alone(launch, command, reason):
    editor = launch("--", *command).start()
    assert eventually(lambda: editor.labels(editor.open(CODE)))[0] == "result"
    assert [reason in message["message"] for message in editor.sent("window/showMessage")] == [True]


@pytest.mark.parametrize(("arguments", "language"), [(["--model", "missing"], "python"), ([], "rust")])
def test_if_we_have_nothing_its_list_passes_through(launch, arguments, language):
    editor = launch(*arguments, *FAKE).start({**NAMES, "delay": 0.3})
    result = editor.result("textDocument/completion", **editor.open(CODE, language=language))
    assert [item["label"] for item in result["items"]] == NAMES["names"] and result["isIncomplete"] is False


def test_if_it_never_answers_initialize_we_go_on_alone(launch):
    setup = f"{DEADLINE.format(100)}\nimport salstm_lsp.protocol.server as s; s._WRAPPED_START_SECONDS = 1"
    editor = launch("--", sys.executable, "-c", "import time; time.sleep(999)", setup=setup).start()
    assert editor.items(editor.open(CODE))[0]["label"] == "result"
    [message] = eventually(lambda: editor.sent("window/showMessage"))
    assert "did not start in 1 s" in str(message)


def test_each_side_answers_only_its_own_trigger_characters(launch):
    editor = launch(*FAKE).start({**NAMES, "capabilities": {"completionProvider": {"triggerCharacters": ["["]}}})
    assert set(editor.capabilities["completionProvider"]["triggerCharacters"]) >= {"[", ".", ":"}
    assert editor.items(editor.open("rows = 1\nif rows:$0"), triggerKind=2, triggerCharacter=":") == []
    items = editor.items(editor.open("rows = 1\nrows[$0"), triggerKind=2, triggerCharacter="[")
    assert [item["label"] for item in items] == NAMES["names"]


def test_a_server_that_wants_no_text_gets_none(launch):
    editor = launch(*FAKE).start({"capabilities": {"textDocumentSync": 0, "completionProvider": None}})
    assert eventually(lambda: editor.labels(editor.type(editor.open(CODE), "u")))[0] == "result"
    assert [message["method"] for message in seen(editor) if "textDocument" in message.get("method", "")] == []


@pytest.mark.parametrize("how", ["pipes", "SIGTERM", "SIGHUP"])
def test_no_orphan_is_left_when_the_editor_vanishes(launch, how):
    editor = launch(*FAKE).start({"linger": True, "delay": 30})
    pid = editor.result("fake/seen")["pid"]
    editor.begin("textDocument/completion", **editor.open(CODE))
    if how == "pipes":
        editor.process.stdin.close()
    else:
        editor.process.send_signal(signal.Signals[how])
    editor.process.wait(10)
    assert eventually(lambda: not is_running(pid), seconds=5)


def test_its_list_passes_through_while_the_model_loads(launch):
    editor = launch(*FAKE, setup=ENDLESS_LOAD).start(NAMES)
    where = editor.open(CODE)
    assert editor.labels(where) == NAMES["names"] and editor.ghost(where) == []


PYTHON_CODE = "import pathlib\n\n\ndef read(source: pathlib.Path) -> str:\n    return source.$0\n"
C_CODE = "struct a { int left; int right; };\nvoid f(struct a *p) {\n    p->left = 0;\n    p->$0\n}\n"


@pytest.mark.parametrize(
    ("command", "name", "code", "first", "theirs"),
    [
        ([PEERS / "ty", "server"], "main.py", PYTHON_CODE, "read_text", "with_suffix"),
        ([PEERS / "basedpyright-langserver", "--stdio"], "main.py", PYTHON_CODE, "read_text", "with_suffix"),
        ([PEERS / "jedi-language-server"], "main.py", PYTHON_CODE, "read_text", "with_suffix"),
        (["clangd"], "main.c", C_CODE, "right", "left"),
    ],
    ids=["ty", "basedpyright", "jedi", "clangd"],
)
def test_real_servers(launch, tmp_path, command, name, code, first, theirs):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed; `make test` installs all but clangd, and CI installs that")
    (tmp_path / name).write_text(code.replace("$0", ""))
    editor = launch("--", *command).start(capabilities={**CAPABILITIES, "workspace": {"configuration": True}})
    where = editor.open(code, name)

    def merged(items):
        return any(item.get("data") != "salstm" and item["label"].strip().startswith(theirs) for item in items)

    items = eventually(
        lambda: editor.items(where), lambda items: merged(items) and "!" in items[0]["sortText"], seconds=90
    )
    labels = [item["label"].strip() for item in items]
    assert first in labels[:3] and labels.count(first) == 1 and items[labels.index(first)].get("data") != "salstm"
    if editor.capabilities["completionProvider"].get("resolveProvider"):
        assert editor.result("completionItem/resolve", **items[0])["label"] == items[0]["label"]
    parameter = at(editor.uri(name), *((2, 4) if name == "main.c" else (3, 10)))
    assert eventually(lambda: editor.result("textDocument/hover", **parameter))["contents"]
    assert isinstance(editor.ghost(where), list)
    assert editor.result("shutdown") is None
    editor.notify("exit")
    assert editor.process.wait(10) == 0
