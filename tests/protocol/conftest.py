from contextlib import ExitStack, closing

import pytest
from lsp import NO_DEADLINE, Editor


@pytest.fixture
def launch(tmp_path):
    """Start the server with these arguments. It must end without a fault of its own in its log."""
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(closing(Editor(tmp_path, *arguments, **options)))


@pytest.fixture
def editor(launch):
    return launch().start()


@pytest.fixture(scope="module")
def patient(tmp_path_factory):
    """An editor whose answers are never cut short, nor swayed by other documents. A module's tests share it."""
    with closing(Editor(tmp_path_factory.mktemp("project"), setup=NO_DEADLINE)) as editor:
        yield editor.start({"index": False})
