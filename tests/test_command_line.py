import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from salstm.cli import main as salstm
from salstm.training.corpus import load_corpus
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


SAVED = {
    "plain": str.encode,
    "à la Windows": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "old Mac": lambda text: text.replace("\n", "\r").encode(),
}


@pytest.mark.parametrize("name", ["inventory.py", "queue.c", "Library.java"])
def test_the_way_a_file_is_saved_makes_no_difference_to_complete_or_corpus(capsys, tmp_path, name):
    text, results = (ROOT / "examples" / name).read_text() + "größe\n", []
    for number, (folder, save) in enumerate(SAVED.items()):
        (file := tmp_path / folder / "src" / name).parent.mkdir(parents=True)
        file.write_bytes(save(text))
        assert main(["complete", f"{file}:27:18", "--json"]) == 0
        report = capsys.readouterr().out
        assert salstm(["corpus", str(file.parent), f"--out={tmp_path}/{number}", "--jobs=1"]) == 0
        results.append((report, load_corpus(tmp_path / str(number)).checksum))
        capsys.readouterr()
    assert results == results[:1] * len(SAVED)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_corpus_takes_a_declared_encoding(tmp_path, end):
    (tmp_path / "a.py").write_bytes(f"# coding: cp1252{end}price = '5 €'{end}".encode("cp1252"))
    assert salstm(["corpus", str(tmp_path / "a.py"), f"--out={tmp_path}/corpus", "--jobs=1"]) == 0
    corpus = load_corpus(tmp_path / "corpus")
    assert "€".encode() in b"".join(corpus.pieces[piece] for piece in corpus.streams["training"]["python"][:, 0])


def test_complete_prints_to_a_pipe_in_a_legacy_encoding():
    command = [Path(sys.executable).with_name("salstm-lsp"), "complete", f"{ROOT}/examples/unfinished.py:15:14"]
    run = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert run.returncode == 0 and b"\\u258f" in run.stdout


def test_complete_can_index_a_project_however_it_is_named(capsys, tmp_path, monkeypatch):
    (tmp_path / "a.py").write_text("zq_elsewhere = 1")
    (tmp_path / "src").mkdir()
    (tmp_path / "src/b.py").write_text("zq")
    assert main(["complete", f"{tmp_path}/src/b.py:1:3", "--root", str(tmp_path)]) == 0
    assert "zq_elsewhere" in (printed := capsys.readouterr().out)
    monkeypatch.chdir(tmp_path / "src")
    assert main(["complete", "b.py:1:3", "--root", ".."]) == 0
    assert capsys.readouterr().out == printed


@pytest.mark.parametrize(
    ("place", "content", "message"),
    [
        ("a.py", b"", "Expected FILE:LINE:COLUMN"),
        ("a.py:0:1", b"", "counted from 1"),
        ("b.py:1:1", b"", "No such file"),
        ("a" * 300 + ".py:1:1", b"", "too long"),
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
