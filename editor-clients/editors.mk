# The editor clients. The root Makefile includes this file.
CODE ?= code
EXTENSION := editor-clients/vscode
EDITORS := .cache/editors

.PHONY: vsix install-vscode test-editors

vsix: $(VENV)/.base $(EXTENSION)/node_modules/.ready
	rm -rf $(EXTENSION)/dist
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir $(EXTENSION)/dist .
	npm --prefix $(EXTENSION) run --silent package

install-vscode: vsix
	$(CODE) --install-extension $(EXTENSION)/salstm.vsix --force

test-editors: vsix $(PEERS)/.ready $(EDITORS)/env/.ready $(EDITORS)/venv/.ready
	sh editor-clients/tests/system-packages.sh
	npm --prefix $(EXTENSION) run --silent check
	SALSTM_LSP=$(abspath $(BIN)/salstm-lsp) $(EDITORS)/venv/bin/pytest editor-clients/tests $(PYTEST_FLAGS)

$(EXTENSION)/node_modules/.ready: $(EXTENSION)/package-lock.json
	@command -v npm >/dev/null || { echo "Building the extension needs Node.js 20 or later, with npm." >&2; exit 1; }
	npm --prefix $(EXTENSION) ci --no-audit --no-fund
	touch $@

$(EDITORS)/env/.ready: editor-clients/tests/conda-packages.txt
	@command -v micromamba >/dev/null || { echo "The editors come from conda-forge: install micromamba." >&2; exit 1; }
	rm -rf $(EDITORS)/env
	micromamba create --quiet --yes --prefix $(abspath $(EDITORS)/env) --override-channels --channel conda-forge --file $<
	touch $@

$(EDITORS)/venv/.ready: editor-clients/tests/requirements.txt
	$(PYTHON) -m venv $(EDITORS)/venv
	$(EDITORS)/venv/bin/pip install --quiet -r $<
	touch $@
