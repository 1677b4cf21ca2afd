import re

import pytest

from salstm.languages import LANGUAGES
from salstm.modelfile import load_model
from salstm.nodes import NO_NODE, Alignment, node_types
from salstm.source import clean
from salstm.stream import Vocabulary
from salstm.syntax import parse


@pytest.fixture(scope="module")
def vocabulary():
    return Vocabulary(load_model().pieces)


def align(vocabulary, name, text):
    language = LANGUAGES[name]
    ids = vocabulary.encode(text, language, "some/fïle name")
    alignment = Alignment(clean(text), ids, vocabulary, language)
    labels = alignment.labels(parse(clean(text), language))
    return [None if label == NO_NODE else node_types(language)[label] for label in labels], alignment


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("python", "$0import os\n", "import_statement"),
        ("python", "if x:\n    $0y = 1\n", "assignment"),
        ("python", "if x:\n    if y:\n        pass\n\n\n\n\n$0print(1)\n", "call"),
        ("python", "def f():  \r\n\treturn $0größe + 1\r\n", "binary_operator"),
        ("python", "größe = 'é'\nx = $0f'{x}'\n", "string"),
        ("python", "x = 1\n$0# why\n", "comment"),
        ("python", 'x = """a\n  b"""\nf(x, $0[1])\n', "list"),
        ("python", "x = f(y$0)\n", None),
        ("c", "int f(void) {\n    /* a */\n    $0for (;;) {}\n}\n", "for_statement"),
        ("c", "#define N (1)\nint f(void) {\n    $0g(N);\n}\n", "call_expression"),
        ("java", "class A {\n    $0public void f() {}\n}\n", "method_declaration"),
        ("java", "class A { int f() { return $0new B().x; } }\n", "field_access"),
    ],
)
def test_the_label_lies_on_the_last_id_before_the_cursor(vocabulary, name, text, expected):
    labels, _ = align(vocabulary, name, text.replace("$0", ""))
    typed = re.sub(r"(?<=\w) $", "", text.partition("$0")[0])  # a space between two words has no id
    before = vocabulary.encode(typed, LANGUAGES[name], "some/fïle name")
    assert labels[len(before) - 1] == expected


def test_statement_starts_leave_out_comments_and_continued_lines(vocabulary):
    labels, alignment = align(vocabulary, "python", "x = f(\n    y)\n\n# note\nwhile x:\n    return\n")
    assert [labels[at] for at in alignment.statement_starts()] == ["assignment", "while_statement", "return_statement"]


def test_a_file_with_a_lost_bracket_gets_no_labels_rather_than_wrong_ones(vocabulary):
    labels, _ = align(vocabulary, "python", "x = f(1\nimport os\ny = 2\n")
    assert set(labels) == {None}
