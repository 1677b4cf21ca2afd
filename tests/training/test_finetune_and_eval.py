import json
import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from training_samples import BYTES, GOLDEN, SMALL, write_project

from salstm import modelfile
from salstm.modelfile import load_model, save_model
from salstm.training import evaluation, finetune
from salstm.training.export import export
from salstm.training.network import Network


@pytest.fixture
def untrained(tmp_path):
    torch.manual_seed(0)
    save_model(export(Network(replace(SMALL, nodes={})), BYTES), tmp_path / "untrained")
    return tmp_path / "untrained"


@pytest.fixture
def tune(salstm, tmp_path, monkeypatch):
    """Fine-tune for ten steps, so that the result does not depend on the machine's speed."""

    def run(model, *options, rate=0.03):
        for name in "_TOP", "_NODES":
            settings = replace(getattr(finetune, name), steps=10, window=128, learning_rate=rate)
            monkeypatch.setattr(finetune, name, settings)
        project = write_project(tmp_path / "project", 12)
        return salstm("finetune", project, "--model", model, "--out", tmp_path / "tuned", *options)

    return run


def changed(first, second):
    old, new = load_model(first).weights, load_model(second).weights
    return {name for name in old if not np.array_equal(old[name], new[name])}


def test_finetuning_lowers_the_held_out_loss(tune, untrained, tmp_path):
    printed = tune(untrained)
    before, after = map(float, printed.partition("loss a token")[2].split()[:2])
    assert after < before - 0.1
    assert "Training on 11 files, holding out 1." in printed
    assert "layers.4.output.weight" in changed(untrained, tmp_path / "tuned")


def test_only_nodes_leaves_the_rest_untouched(tune, untrained, tmp_path):
    tune(untrained, "--only=nodes")
    assert changed(untrained, tmp_path / "tuned") == {"nodes.weight", "nodes.bias"}
    assert "if_statement" in load_model(tmp_path / "tuned").config.nodes["python"]


def test_the_better_model_is_kept(tune, trained, tmp_path):
    assert "a copy of the starting model" in tune(trained / "model", rate=5)
    assert changed(trained / "model", tmp_path / "tuned") == set()
    (tmp_path / "tuned").write_text("earlier")
    assert "left as it was" in tune(trained / "model", rate=5)
    assert (tmp_path / "tuned").read_text() == "earlier"


def test_one_file_is_too_few(salstm, untrained, tmp_path):
    arguments = "finetune", write_project(tmp_path / "project", 1), "--model", untrained, "--out", tmp_path / "tuned"
    assert "at least two" in salstm(*arguments, fails=True)


@pytest.mark.parametrize("command", ["corpus", "finetune", "eval"])
def test_a_model_of_a_later_format_is_refused(salstm, untrained, tmp_path, monkeypatch, command):
    monkeypatch.setattr(modelfile, "VERSION", modelfile.VERSION - 1)
    out = ["--out", tmp_path / "out"] * (command != "eval")
    assert "Upgrade salstm" in salstm(command, tmp_path, "--model", untrained, *out, fails=True)
    assert not (tmp_path / "out").exists()


def test_bits_per_byte_agree_with_the_golden_probabilities(salstm, tmp_path):
    case = GOLDEN[0]
    (file := tmp_path / case["path"]).parent.mkdir()
    file.write_text(case["text"], "utf-8")
    scores = json.loads(salstm("eval", file, "--json"))
    after_header = case["log_probability_of_next"][case["ids"].index(10) :]
    assert scores["tokens"]["count"] == len(after_header)
    assert scores["bits_per_byte"] == pytest.approx(-sum(after_header) / math.log(2) / len(case["text"].encode()), 0.01)
    for name in evaluation.RANKINGS:
        assert 0.2 < scores[name]["top1"] <= scores[name]["mrr10"] <= 1
    assert scores["languages"]["python"]["names"] == scores["names"]


def test_what_counts_as_a_name_and_as_a_statement(salstm, trained, tmp_path):
    (tmp_path / "a.py").write_text("one = 12  # not names\nif one:\n    two = f'nor these {three}'\n")
    scores = json.loads(salstm("eval", tmp_path, "--model", trained / "model", "--json"))
    assert scores["names"]["count"] == len(["one", "one", "two", "f", "three"])
    assert scores["statement_nodes"]["count"] == 3
    assert scores["statement_nodes"]["commonest"] == pytest.approx(2 / 3)


def test_a_long_file_is_scored_once_through(salstm, trained, monkeypatch):
    arguments = "eval", trained / "sources", "--model", trained / "model", "--files=2"
    whole = json.loads(salstm(*arguments, "--json"))
    monkeypatch.setattr(evaluation, "_WINDOW", 64)
    monkeypatch.setattr(evaluation, "_OVERLAP", 32)
    in_windows = json.loads(salstm(*arguments, "--json"))
    assert in_windows["files"] == 4
    assert in_windows["tokens"]["count"] == whole["tokens"]["count"]
    assert in_windows["loss"] == pytest.approx(whole["loss"], 0.1)
    assert f"all: 4 files, {in_windows['bits_per_byte']:.3f} bits per byte" in salstm(*arguments)


@pytest.mark.parametrize(
    ("chosen", "best", "rank"),
    [
        ([0.6], [[0.6, 0.3, 0.1]], 1),
        ([0.3], [[0.6, 0.3, 0.1]], 2),
        ([0.6, 0.9], [[0.6, 0.3, 0.1], [0.9, 0.06, 0.04]], 1),
        ([0.6, 0.4], [[0.6, 0.3, 0.1], [0.5, 0.4, 0.1]], 3),  # 0.24, after 0.3 and 0.6 * 0.5
        ([0.01, 0.9], [[0.6, 0.3, 0.05], [0.9, 0.06, 0.04]], 4),
    ],
)
def test_name_rank(chosen, best, rank):
    assert evaluation.name_rank(np.log(chosen), np.log(best)) == rank
