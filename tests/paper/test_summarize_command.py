import json
import math
from pathlib import Path

import pytest
from paper_samples import summarized, write_lines

from salstm.languages import LANGUAGES
from salstm.paper import metrics, pairs
from salstm.paper.metrics import summary_scores
from salstm.paper.records import Record
from salstm.paper.summarizer import stream, with_names_split

WORDNET = Path("/usr/share/wordnet")
JAVA = LANGUAGES["java"]


def test_it_summarizes_each_method_of_a_file(salstm, small, tmp_path, monkeypatch):
    monkeypatch.setattr(metrics, "_DEBIAN_WORDNET", tmp_path / "absent")
    data = write_lines(tmp_path / "pairs.jsonl", summarized())
    printed = salstm("summarize", "train", data, "--out", tmp_path / "model", "--steps=200", *small)
    assert "Read as java" in printed and "BLEU-4" in printed and "install Debian's wordnet-base" in printed
    (file := tmp_path / "A.java").write_text(
        "package a;\nclass A {\n  public int getSize() { return size; }\n\n  void setLevel(int x) { level = x; }\n}"
    )
    assert salstm("summarize", "predict", tmp_path / "model", file).splitlines() == [
        f"{file}:3\treturns the size .",
        f"{file}:5\tsets the level to x .",
    ]
    file.write_text("class A {}")
    assert "holds no method" in salstm("summarize", "predict", tmp_path / "model", file, fails=True)


def test_the_experiment_has_both_rivals(salstm, small, tmp_path):
    data = write_lines(tmp_path / "pairs.jsonl", summarized())
    test = write_lines(tmp_path / "test.jsonl", summarized(["double"])[::2])
    printed = salstm("experiment", "summaries", data, "--test", test, "--out", tmp_path, "--steps=2", *small)
    rows = [line.split()[1] for line in printed.splitlines() if line.startswith("|")][2:]
    assert sorted(rows) == ["lstm", "nearest-neighbour", "sa-lstm", "sa-lstm-fc", "sa-lstm-max"]
    assert json.loads((tmp_path / "nearest-neighbour.json").read_text())["scores"]["BLEU-4"] == 1


def test_no_match_of_a_test_method_is_trained_on(tmp_path):
    test = [{"code": "void log ( ) { say ( _STR , _NUM , _BOOL ) ; }", "summary": "logs ."}]
    matches = ['void log() {\r\n say("a b", 0x1F, true); // why\r\n}', "void log(){say(_CHAR a b _CHAR,_NUM,_BOOL);}"]
    data = summarized() + [{"code": code, "summary": "leaked"} for code in matches]
    test_path = write_lines(tmp_path / "test.jsonl", test)
    for validation in None, write_lines(tmp_path / "validation.jsonl", data[-5:]):
        splits = pairs.read([write_lines(tmp_path / "data.jsonl", data)], JAVA, validation, test_path)
        assert "leaked" not in {program.target for program in splits.training + splits.validation}
        assert len(splits.training) + len(splits.validation) == len(summarized())


def test_literals_become_placeholders_and_names_can_be_split():
    raw, tokenized = "int f() { g(\"a\", 'b', 1.5e3, false); }", "int f ( ) { g ( _STR , _STR , _NUM , _BOOL ) ; }"
    assert stream(Record("", raw, JAVA)) == stream(Record("", tokenized, JAVA))
    parts = with_names_split(["identifier('parseHTTPGröße_2')", "call", "literal('_NUM')"])
    assert " ".join(parts) == "part('parse') part('http') part('größe') part('2') call literal('_NUM')"


def test_bleu_is_unsmoothed_and_has_the_brevity_penalty():
    assert summary_scores([list("abcdx")], [list("abcdef")], None) == {
        "BLEU-4": pytest.approx(math.exp(1 - 6 / 5) * (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25)
    }


@pytest.mark.skipif(not WORDNET.is_dir(), reason="needs Debian's wordnet-base")
def test_meteor_knows_stems_and_synonyms():
    meteor = summary_scores([["gets", "big", "car"]], [["get", "big", "auto"]], WORDNET)["METEOR"]
    assert meteor == pytest.approx(1 - 0.5 * (1 / 3) ** 3)


def test_a_wrong_wordnet_is_refused_before_the_training(salstm, tmp_path):
    data = write_lines(tmp_path / "pairs.jsonl", summarized())
    error = salstm("summarize", "train", data, "--out", tmp_path / "model", "--wordnet", tmp_path, fails=True)
    assert "does not hold WordNet" in error
