import pytest
from lsp import Editor


@pytest.fixture
def launch(tmp_path):
    """Start the server with these arguments. It must end without a fault of its own in its log."""
    editors = []

    def launch(*arguments):
        editors.append(Editor(tmp_path, *arguments))
        return editors[-1]

    yield launch
    for editor in editors:
        editor.close()
        assert "Internal error" not in editor.log and "salstm_lsp" not in editor.log, editor.log


@pytest.fixture
def editor(launch):
    return launch().start()
