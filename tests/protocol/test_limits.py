"""Inputs at and past the limits. The server runs under caps on processor time and memory, which would end it."""

import json
import resource
import subprocess

import pytest
from lsp import NO_DEADLINE, SERVER, at, on_linux

from salstm_lsp.session import MAX_DOCUMENTS

pytestmark = on_linux


def indented(levels, line="if x:", last="'s'"):
    return "".join(" " * depth + line + "\n" for depth in range(levels)) + " " * levels + last + "\n"


def nested(opening, middle, closing, depth=20_000):
    return (opening * 100 + "\n") * (depth // 100) + middle + (closing * 100 + "\n") * (depth // 100)


# The first three crash tree-sitter. The others have deep trees, or take it quadratic time.
HARD = {
    "levels.py": indented(600),
    "backslashes.py": indented(600, "if x:  # \\"),
    "fields.py": indented(395, last='f"{' * 255 + "x" + '}"' * 255),
    "deepest.py": indented(378, last='f"{' * 300 + "x" + '}"' * 300),
    "brackets.py": "x = " + nested("[", "x", "]"),
    "comments.py": "if x:\n    pass\n" + "    # a remark\n" * 20_000,
    "blocks.c": "void f(void) " + nested("{", "x;", "}"),
    "calls.c": "int x = " + nested("f(", "x", ")") + ";\n",
    "Branches.java": "class Branches { void f() {\n" + "if (x) {} else\n" * 5000 + "{} } }\n",
    "Brackets.java": "class Brackets { int x = " + nested("(", "x", ")") + "; }\n",
}


def cap(pid, megabytes=1000, seconds=60):
    resource.prlimit(pid, resource.RLIMIT_DATA, (megabytes << 20,) * 2)
    resource.prlimit(pid, resource.RLIMIT_CPU, (seconds,) * 2)


@pytest.fixture
def capped(launch):
    editor = launch(setup=NO_DEADLINE)
    cap(editor.process.pid)
    return editor


def still_completes(editor):
    return editor.labels(editor.open("total = 1\ntot$0", "other.py"))[0] == "total"


@pytest.mark.parametrize(
    ("snippet", "language", "reason"),
    [
        ("fn ma$0", "rust", "its language is none of"),
        ("x = 1\n" * 300_001 + "x$0", "python", "300,000 lines"),
        (("x" * 999 + "\n") * 12_001 + "x$0", "java", "12,000,000 characters"),
        ("x = [" + "x, " * 2_000_000 + "x$0", "python", "10,000 characters"),
        ("x = " + "(\n" * 10_000 + "x$0", "python", "200 open blocks"),
        ("void f(void) " + "{" * 5000 + "x$0", "c", "200 open blocks"),
        (indented(600, last="'s', x$0"), "python", "200 open blocks"),
    ],
    ids=["language", "lines", "characters", "line", "brackets", "blocks", "indents"],
)
def test_past_a_limit_an_empty_list_and_one_line_in_the_log(capped, snippet, language, reason):
    where = capped.start().open(snippet, language=language)
    assert capped.items(where) == capped.ghost(where) == capped.items(capped.type(where, "y")) == []
    assert reason in capped.log and len(capped.log.splitlines()) == 1 and still_completes(capped)


def test_a_document_that_shrinks_below_a_limit_completes(capped):
    uri = capped.start().open("total = 1\n" + "\n" * 300_000 + "tot$0")["textDocument"]["uri"]
    assert capped.items(at(uri, 300_001, 3)) == []
    capped.change(
        uri, {"range": {"start": at(uri, 1, 0)["position"], "end": at(uri, 300_001, 0)["position"]}, "text": ""}
    )
    assert capped.labels(at(uri, 1, 3))[0] == "total"


@pytest.mark.parametrize(
    ("name", "head", "function"),
    [
        ("a.py", "", "def step_%d(value):\n    result = value + 1\n    return %s\n\n"),
        ("a.c", "", "int step_%d(int value) {\n    int result = value + 1;\n    return %s;\n}\n"),
        ("A.java", "class A {\n", "int step_%d(int value) {\n    int result = value + 1;\n    return %s;\n}\n"),
    ],
    ids=["python", "c", "java"],
)
def test_a_file_of_100_000_lines_works(capped, name, head, function):
    body = "".join(function % (number, "result") for number in range(25_000))
    where = capped.start().open(head + body + function % (25_000, "$0"), name)
    assert capped.labels(where)[0] == "result"
    assert capped.labels(capped.type(where, "step_1234"))[0].startswith("step_1234") and capped.log == ""


def test_a_message_past_the_limit_is_refused_and_its_document_is_dropped(capped):
    where = capped.start(capabilities={}).open("total = 1\ntot$0")  # or a reply of ours might land in the message
    assert capped.items(where)
    before, document = capped.figure("VmHWM"), {**where["textDocument"], "version": 2}
    params = {"contentChanges": [{"text": "@"}], "textDocument": document}
    head, _, tail = json.dumps({"method": "textDocument/didChange", "params": params}).encode().partition(b"@")
    capped.write(b"Content-Length: %d\r\n\r\n%s" % (len(head + tail) + (200 << 20), head))
    assert capped.reply(None)["error"] == {"code": -32600, "message": "A message of over 128 MiB was passed over."}
    for _ in range(200):
        capped.write(b"x" * (1 << 20))
    capped.write(tail)
    assert capped.items(where) == [] and capped.figure("VmHWM") < before + 50_000
    capped.write(b"Content-Length: 99999999999999999999\r\n\r\n{}")
    assert capped.reply(None)["error"]["code"] == -32600 and still_completes(capped)


def test_past_the_limit_on_open_documents_each_is_read_again_when_it_is_used(capped):
    capped.start({"index": False})
    first, second, *_ = [capped.open(f"zq_{n} = 1\nz$0", f"m{n}.py") for n in range(2 * MAX_DOCUMENTS)]
    assert capped.labels(first)[0] == "zq_0" and capped.labels(capped.type(second, "q"))[0] == "zq_1"
    assert capped.log == ""


def test_a_full_index_says_so_once_and_open_documents_complete(launch, tmp_path):
    for number in range(30):
        (tmp_path / f"m{number}.py").write_text("\n".join(f"name_{number}_{n} = 1" for n in range(100)))
    setup = f"{NO_DEADLINE}\nfrom salstm_lsp.engine import workspace\nworkspace.MAX_WORDS = 1000"
    editor = launch(setup=setup).start().indexed()
    assert still_completes(editor) and editor.log.count("The index is full") == 1


@pytest.mark.parametrize("name", HARD)
def test_what_is_hard_to_parse_does_no_harm_in_the_index_a_module_or_a_buffer(capped, tmp_path, name):
    (tmp_path / name).write_text(text := HARD[name] + "zq_below = 1;\n")
    suffix = name[name.index(".") :]
    assert capped.start().indexed().labels(capped.open("zq$0", "main" + suffix))[0] == "zq_below"
    module = name.removesuffix(suffix)
    importing = capped.open(f"import {module}\n{module}.$0", "main" + suffix)
    capped.items(importing)
    where = capped.open(text + "zq$0", name)
    assert capped.labels(where)[0] == "zq_below"
    capped.ghost(where, kind=1)
    capped.ghost(capped.type(at(capped.uri(name), 150, 9999), " + x"), kind=1)
    capped.items(importing)
    capped.rest()
    assert still_completes(capped)


@pytest.mark.parametrize("name", ["levels.py", "backslashes.py", "fields.py", "calls.c", "Branches.java"])
def test_what_is_hard_to_parse_does_no_harm_on_the_command_line(tmp_path, name):
    (file := tmp_path / name).write_text(text := HARD[name] + "zq_below = 1;\nzq")
    (tmp_path / f"other{file.suffix}").write_text(HARD[name])
    place = f"{file}:{len(text.splitlines())}:3"
    with subprocess.Popen([SERVER, "complete", place, "--json", "--root", tmp_path], stdout=subprocess.PIPE) as process:
        cap(process.pid)
        assert json.load(process.stdout)["items"][0]["label"] == "zq_below"
    assert process.returncode == 0
