"""A short, seeded run of benchmarks/soak.py, which says what it checks."""

import subprocess
import sys

import pytest
from lsp import on_linux

from samples import ROOT

FILES = "examples/inventory.py", "examples/queue.c", "examples/Library.java", "benchmarks/typist.py"


@on_linux
@pytest.mark.parametrize(("seed", "encoding"), [(0, "utf-8"), (1, "utf-16"), (2, "utf-32")])
def test_random_use(seed, encoding):
    command = [sys.executable, "benchmarks/soak.py", *FILES, "--steps=1500", f"--seed={seed}", f"--encoding={encoding}"]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0 and "| texts compared |" in run.stdout, run.stderr
