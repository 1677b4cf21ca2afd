import pytest

from salstm.languages import language_of
from salstm_lsp.engine.engine import Cursor, Engine
from samples import split_cursor


class Bench:
    """An engine on a scratch project. Snippets have $0 at the cursor."""

    def __init__(self, runtime, root):
        self.engine, self.root = Engine(runtime), root

    def project(self, files, exclude=()):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        self.engine.workspace.configure([self.root], exclude)
        self.engine.finish_work()

    def at(self, snippet, name="main.py"):
        text, line, column = split_cursor(snippet)
        if old := self.engine.workspace.open.get(self.root / name):
            self.engine.close(old)
        document = self.engine.open(language_of(self.root / name), self.root / name, text.split("\n"))
        self.engine.background.look_at(document, line, column)
        self.engine.finish_work(read_ahead=False)
        return Cursor(document, line, column)

    def items(self, snippet, name="main.py", limit=25, **options):
        return self.engine.popup(self.at(snippet, name), limit, **options).items

    def labels(self, snippet, name="main.py", limit=25, **options):
        return [item.label for item in self.items(snippet, name, limit, **options)]

    def own(self, snippet, name="main.py"):
        """The names offered that begin with zq_ and exist; the model may add a few of its own making."""
        texts = self.engine.workspace._lexicon
        return sorted(
            label for label in self.labels(snippet, name) if label.startswith("zq_") and texts.find(label.encode())
        )

    def lines(self, snippet, name="main.py", confidence=0.4, **options):
        return [line.text for line in self.engine.lines(self.at(snippet, name), confidence, **options)]


@pytest.fixture
def bench(runtime, tmp_path):
    (tmp_path / "shop").mkdir()
    return Bench(runtime, tmp_path / "shop")
