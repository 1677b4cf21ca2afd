"""Real code for the tests: the examples, and for Python this project's own source."""

import re
from pathlib import Path

from salstm.languages import LANGUAGES
from salstm.stream import unmark

ROOT = Path(__file__).parent.parent
PYTHON, C, JAVA = LANGUAGES["python"], LANGUAGES["c"], LANGUAGES["java"]
_FILES = {
    PYTHON: ["examples/inventory.py", "benchmarks/typist.py", "model/salstm/lexer.py", "server/salstm_lsp/session.py"],
    C: ["examples/queue.c"],
    JAVA: ["examples/Library.java"],
}


def real_texts(language):
    texts = [(ROOT / name).read_text() for name in _FILES[language]]
    if language is C:  # NumPy ships its headers
        import numpy

        texts += [
            (Path(numpy.get_include()) / "numpy" / name).read_text() for name in ("npy_math.h", "ndarrayobject.h")
        ]
    return texts


def split_cursor(snippet):
    """The text of a snippet with $0 at the cursor, and the cursor's line and column."""
    before, after = snippet.split("$0")
    return before + after, before.count("\n"), len(before.rpartition("\n")[2])


def decode(vocabulary, ids):
    """The text that ids of the typing stream spell."""
    spelled = re.sub(rb"\x00(?=[\w\x80-\xff])", b" ", b"".join(vocabulary.pieces[piece] for piece in ids))
    return unmark(spelled.replace(b"\0", b""))
