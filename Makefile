PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PEERS := .cache/peers

.PHONY: demo install test lint bench soak fit

demo: $(VENV)/.base
	$(BIN)/salstm-lsp complete examples/unfinished.py:15:14 -k 5

install: $(VENV)/.base

test: lint $(PEERS)/.ready
	$(BIN)/pytest

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.dev $(PEERS)/.ready
	$(BIN)/python benchmarks/compare.py --plot docs/images/benchmarks.png
	$(BIN)/python benchmarks/keystrokes.py
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/commands.py

soak: $(VENV)/.dev
	$(BIN)/python benchmarks/soak.py
	$(BIN)/python benchmarks/fuzz.py

fit: $(VENV)/.dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/python benchmarks/fit.py

$(VENV)/.base: pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "salstm needs Python 3.11 or later: set PYTHON.")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev: $(VENV)/.base requirements/dev.txt requirements/constraints.txt
	$(BIN)/pip install --quiet --editable '.[train]' -r requirements/dev.txt -c requirements/constraints.txt
	touch $@

$(PEERS)/.ready: requirements/peers.txt
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/pip install --quiet -r requirements/peers.txt
	touch $@

-include editor-clients/editors.mk
