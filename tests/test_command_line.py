import json
import subprocess
import sys
import zipfile

import pytest

from salstm_lsp.cli import main
from samples import ROOT

EXAMPLE = ROOT / "examples" / "inventory.py"


def test_complete_prints_names_nodes_the_stack_and_the_line(capsys):
    assert main(["complete", f"{EXAMPLE}:27:18", "-k", "3"]) == 0
    printed = capsys.readouterr().out
    assert [line for line in printed.splitlines() if line[0] != " "] == ["Names", "Next nodes", "Stack", "Line"]
    assert "%  products" in printed and "class Inventory:" in printed


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
        lambda text: ("# coding: cp1252\n" + text).encode("cp1252"),
    ],
)
def test_complete_as_json(capsys, tmp_path, save):
    (file := tmp_path / "mes données.py").write_bytes(data := save("def f(größe):\n    print([größe, grö"))
    line = data.count(b"\n") + 1
    assert main(["complete", f"{file}:{line}:22", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["items"][0]["label"] == "größe" and 0 < report["items"][0]["probability"] <= 1
    assert set(report["nodes"][0]) == {"type", "probability"} and isinstance(report["line"], str)
    assert report["stack"] == ["def f(größe):", "(", "["]


def test_complete_can_index_a_project(capsys, tmp_path):
    (tmp_path / "a.py").write_text("zq_elsewhere = 1")
    (tmp_path / "b.py").write_text("zq")
    assert main(["complete", f"{tmp_path}/b.py:1:3", "--root", str(tmp_path)]) == 0
    assert "zq_elsewhere" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("place", "content", "message"),
    [
        ("a.py", b"", "Expected FILE:LINE:COLUMN"),
        ("a.py:0:1", b"", "counted from 1"),
        ("b.py:1:1", b"", "No such file"),
        ("a.txt:1:1", b"", "no known language"),
        ("a.py:3:1", b"x\n", "has no line 3"),
        ("a.py:1:1", "x = 1".encode("utf-16"), "UTF-16"),
        ("a.py:1:1", "\n\nx = 'é'".encode("latin-1"), "Save it as UTF-8"),
    ],
)
def test_bad_input_gets_a_clear_error(capsys, tmp_path, place, content, message):
    (tmp_path / "a.py").write_bytes(content)
    assert main(["complete", f"{tmp_path}/{place}"]) == 1
    printed = capsys.readouterr()
    assert message in printed.err and printed.out == ""


def test_doctor(capsys, tmp_path):
    assert main(["doctor"]) == 0
    assert "Nothing is wrong" in capsys.readouterr().out
    (model := tmp_path / "model").write_bytes(b"not a model")
    for arguments in (["--model", str(model), "doctor"], ["doctor", "--model", str(model)]):
        assert main(arguments) == 1
        assert f"{model} is damaged" in capsys.readouterr().err


@pytest.mark.timeout(600)
def test_a_built_wheel_works_outside_the_checkout_without_torch(tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    run(sys.executable, "-m", "build", "--wheel", "--outdir", tmp_path, ROOT)
    [wheel] = tmp_path.glob("*.whl")
    assert {name.partition("/")[0] for name in zipfile.ZipFile(wheel).namelist() if "-" not in name} == {
        "salstm",
        "salstm_lsp",
    }
    run(sys.executable, "-m", "venv", "env")
    run("env/bin/pip", "install", wheel)
    assert "torch" not in run("env/bin/pip", "list")
    report = run("env/bin/salstm-lsp", "doctor")
    assert "Nothing is wrong" in report and str(tmp_path) in report
