import json
import subprocess
import sys

import pytest
from paper_samples import labelled, write_lines

from salstm.paper import completion
from salstm.paper.recipe import NETWORKS


def test_every_network_learns_the_samples(salstm, small, tmp_path):
    data = write_lines(tmp_path / "programs.jsonl", labelled())
    printed = salstm("experiment", "completion", data, "--out", tmp_path, "--steps=100", *small)
    assert "| NT accuracy | T accuracy | NT MRR | T MRR" in printed
    for name in NETWORKS["completion"]:
        result = json.loads((tmp_path / f"{name}.json").read_text())
        scores = result["scores"]
        assert 0.7 < scores["NT accuracy"] <= scores["NT MRR"] and 0.3 < scores["T accuracy"] <= scores["T MRR"]
        assert result["recipe"]["network"]["vocabulary"] == 1000  # the paper's, for C


def test_results_for_other_data_stay_out_of_the_table(salstm, small, tmp_path):
    for name, rows in ("lstm", labelled()), ("sa-lstm", labelled()[:30]):
        data = write_lines(tmp_path / "programs.jsonl", rows)
        printed = salstm("experiment", "completion", data, "--out", tmp_path, "--steps=1", "--networks", name, *small)
    assert "| sa-lstm" in printed and "| lstm" not in printed


def test_files_that_differ_only_past_the_window_count_once(tmp_path):
    for number in range(30):
        (tmp_path / f"{number}.py").write_text(f"a{number % 10} = 1\n" + "pass\n" * 20 + f"b = {number}\n")
    (tmp_path / "empty.py").touch()
    assert completion.read([tmp_path], None, 20).sizes == {"training": 8, "validation": 1, "test": 1}


RANK_MANY = """
import numpy
from salstm.paper.batches import in_batches
from salstm.paper.predictors import Predictor
from salstm.paper.recipe import PRESETS
network = Predictor(PRESETS["completion"]["cpu"], 5000).eval()
for count in 40, 400:
    in_batches(network.ranks, list(numpy.random.default_rng(0).integers(40, 5000, (count, 401), "int32")))
    print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_scoring_ten_times_the_programs_takes_about_the_same_memory():
    few, many = map(int, subprocess.check_output([sys.executable, "-c", RANK_MANY]).split())
    assert many < 1.5 * few
