import gzip
import json
import shutil
from pathlib import Path

import pytest
from paper_samples import BODIES, c_program, labelled, write_lines

from salstm.cli import main
from salstm.paper import classification
from salstm.paper.recipe import NETWORKS


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_lines(tmp_path_factory.mktemp("data") / "programs.jsonl", labelled())


@pytest.fixture(scope="module")
def model(data, small):
    assert main(["classify", "train", str(data), f"--out={data.parent}/model", "--steps=40", *small]) == 0
    return data.parent / "model"


def test_it_labels_programs_that_it_has_not_seen(salstm, model, tmp_path):
    for label in BODIES:
        (tmp_path / f"{label} 1.c").write_text(c_program(label))
    rows = [json.loads(line) for line in salstm("classify", "predict", model, tmp_path, "--json").splitlines()]
    assert {Path(row["id"]).stem: row["label"] for row in rows} == {f"{label} 1": label for label in BODIES}
    assert Path(f"{model}.png").read_bytes().startswith(b"\x89PNG")


def test_a_file_as_windows_saves_it_gives_the_same_answer(salstm, model, tmp_path):
    (tmp_path / "a.c").write_text(code := c_program("sum"))
    (tmp_path / "b.txt").write_bytes(b"\xef\xbb\xbf// caf\xe9\r\n" + code.replace("\n", "\r\n").encode())
    first, second = salstm("classify", "predict", model, tmp_path / "a.c", tmp_path / "b.txt").splitlines()
    assert first.split("\t")[1:] == second.split("\t")[1:]


def test_a_program_that_cannot_be_used_does_not_cost_the_others(model, tmp_path, capsys):
    for name, code in {"a.c": "// nothing", "b.c": c_program("sum"), "c.py": "x = 1"}.items():
        (tmp_path / name).write_text(code)
    assert main(["classify", "predict", str(model), str(tmp_path)]) == 1
    printed = capsys.readouterr()
    assert "b.c\tsum\t" in printed.out
    assert "a.c: it holds no code" in printed.err and "c.py: it is python, and the model knows c" in printed.err


@pytest.mark.parametrize("suffix", [".c", ".txt"])
def test_every_layout_of_the_data_gives_the_same_split(data, tmp_path, suffix):
    for number, row in enumerate(labelled() + labelled()[:5]):
        (folder := tmp_path / "folders" / row["label"]).mkdir(parents=True, exist_ok=True)
        (folder / f"{number}{suffix}").write_text(row["code"], newline="\r\n")
        (folder / ".DS_Store").write_text("junk")
    (folder / f"binary{suffix}").write_bytes(b"\0")
    (packed := tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(b"\xef\xbb\xbf\r\n" + data.read_bytes()))
    plain, *others = (classification.read([path], None) for path in (data, tmp_path / "folders", packed))
    assert others == [plain, plain]
    assert (plain.sizes, plain.languages) == ({"training": 48, "validation": 6, "test": 6}, ["c"])
    assert not set(plain.training) & set(plain.validation + plain.test)
    assert sorted(program.target for program in plain.test) == sorted([*BODIES] * 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "holds no programs"),
        (b'{"code": "a;", "label": 1}\n{"code": ', "data:2 is not a line of JSON"),
        (b'{"code": "a;"}', 'data:1 has no "label"'),
        (b'[{"code": "a;", "label": 1}]', 'data:1 has no "code"'),
        ('{"code": "a;", "label": 1}'.encode("utf-16"), "not in UTF-8"),
        (b'{"code": "a;", "label": 1}\n{"code": "b;", "label": 2}', "too few"),
        (b"\n".join(b'{"code": "a%d;", "label": 1}' % number for number in range(9)), "the same label"),
    ],
)
def test_bad_data_is_named(salstm, tmp_path, content, message):
    (tmp_path / "data").write_bytes(content)
    assert message in salstm("classify", "train", tmp_path / "data", "--out", tmp_path / "model", fails=True)
    assert not (tmp_path / "model").exists()


def test_bad_models_are_named(salstm, model, data, tmp_path):
    (cut := tmp_path / "cut").write_bytes(model.read_bytes()[:-9])
    (flipped := tmp_path / "flipped").write_bytes(model.read_bytes()[:-9] + b"123456789")
    (newer := tmp_path / "newer").write_bytes(model.read_bytes().replace(b'"version":"1"', b'"version":"2"'))
    for path, message in {cut: "damaged", flipped: "damaged", newer: "Upgrade", tmp_path / "no": "missing"}.items():
        assert message in salstm("classify", "predict", path, data, fails=True)
    assert "not a salstm summarizer" in salstm("summarize", "predict", model, data, fails=True)


def test_a_stopped_run_resumes_to_the_same_model(salstm, data, small, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left")

    command = "classify", "train", data, "--out", tmp_path / "model", "--steps=3", *small
    salstm(*command)
    shutil.move(tmp_path / "model", tmp_path / "unbroken")
    with monkeypatch.context() as patch:
        patch.setattr(classification, "save", full_disk)
        salstm(*command, fails=True)
    assert "Add --resume" in salstm(*command, fails=True)
    salstm(*command, "--resume")
    answers = [salstm("classify", "predict", tmp_path / name, data, "--json") for name in ("model", "unbroken")]
    assert answers[0] == answers[1]
    assert not (tmp_path / "model.checkpoint").exists()


def test_the_experiment_gives_every_rival_the_same_budget(salstm, data, small, tmp_path):
    command = "experiment", "classification", data, "--out", tmp_path, "--steps=40", *small
    printed = salstm(*command)
    results = [json.loads((tmp_path / f"{name}.json").read_text()) for name in NETWORKS["classification"]]
    assert len({(result["steps"], result["tokens"], result["data"]) for result in results}) == 1
    assert all(result["scores"]["test accuracy"] == 1 for result in results)
    assert (tmp_path / "by-length.png").exists()
    again = salstm(*command, "--resume")
    assert "Training" not in again and again.splitlines()[-6:] == printed.splitlines()[-6:]
