"""A short, seeded run of benchmarks/fuzz.py, which says what it checks."""

import subprocess
import sys

from samples import ROOT


def test_random_text_and_damaged_models():
    command = [sys.executable, "benchmarks/fuzz.py", "--texts=3000", "--models=150"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    for outcome in "texts encoded | 3,000", "damaged files refused", "odd models refused", "odd models that work":
        assert f"| {outcome} |" in run.stdout
