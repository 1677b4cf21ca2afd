import json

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
