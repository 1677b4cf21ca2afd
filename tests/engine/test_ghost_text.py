import random

import pytest

from salstm.lexer import mark_literals
from salstm.marks import PAREN
from salstm.source import clean
from salstm_lsp.engine.engine import Cursor
from salstm_lsp.engine.steps import finish
from salstm_lsp.engine.vetting import Vetting
from samples import JAVA, PYTHON, C, real_texts

POINT = "class Point:\n    def __init__(self, left, top, width):\n        self.left = left\n        self.top = top\n"
CALLS = "".join(f"def {name}(rows):\n    print(len(rows), max(rows))\n\n\n" for name in ("one", "two", "three"))
CALLS += "def four(rows):\n"


@pytest.mark.parametrize(
    ("typed", "rest"),
    [
        ("", "self.width = width"),
        ("self.wi", "dth = width"),
        ("self.width", " = width"),
        ("self.width ", "= width"),
        ("self.width =", " width"),
        ("self.width = ", "width"),
    ],
)
def test_the_line_is_finished_from_anywhere_with_no_space_too_many_or_too_few(bench, typed, rest):
    assert bench.lines(f"{POINT}        {typed}$0") == [rest]


def test_after_a_keyword(bench):
    text = "".join(
        f"def {name}(rows):\n    result = {name}_of(rows)\n    return result\n\n\n" for name in ("sum", "mean")
    )
    text += "def top(rows):\n    result = max(rows)\n    return"
    assert bench.lines(text + " $0") == ["result"]
    assert bench.lines(text + "$0") == [" result"]


def test_c_and_java(bench):
    assert bench.lines(real_texts(C)[0].replace("queue->capacity = capacity;", "queue->c$0"), "a.c") == [
        "apacity = capacity;"
    ]
    assert bench.lines(real_texts(JAVA)[0].replace("titles.add(title);", "titles.$0"), "Library.java") == [
        "add(title);"
    ]


@pytest.mark.parametrize(
    ("line", "rest"),
    [
        ("print($0", "len(rows), max(rows))"),
        ("print($0)", "len(rows), max(rows)"),
        ("print(len($0))", "rows"),
        ("print($0\n    )", "len(rows), max(rows)"),
    ],
)
def test_each_bracket_ends_up_closed_once(bench, line, rest):
    assert bench.lines(f"{CALLS}    {line}") == [rest]


@pytest.mark.parametrize(
    "snippet", ["$0", "x = 1  # set $0", 'open("$0")', CALLS + "    pri$0(rows)", CALLS + "    pr$0int"]
)
def test_it_is_quiet_when_unsure_in_prose_or_in_the_middle_of_code(bench, snippet):
    assert bench.lines(snippet, confidence=0.5) == []


def test_the_next_line_is_not_repeated(bench):
    assert "print(len(rows), max(rows))" not in bench.lines(CALLS + "    $0\n    print(len(rows), max(rows))\n")


def test_a_doubtful_line_gives_its_confident_beginning(bench):
    pairs = zip(("alpha", "beta", "gamma", "delta"), ("17", "'x'", "None", "[]"), strict=True)
    text = "".join(f"def {name}(config):\n    config.options.current = {value}\n\n\n" for name, value in pairs)
    assert bench.lines(text + "def omega(config):\n    $0") == ["config.options.current"]


def test_an_explicit_request_gives_up_to_three_different_lines(bench):
    lines = bench.lines(real_texts(PYTHON)[0].replace("total = 0.0", "$0"), confidence=None)
    assert 2 <= len(lines) == len(set(lines)) <= 3


def test_it_goes_on_from_the_row_selected_in_the_popup(bench):
    assert bench.lines(f"{POINT}        self.w$0", selected=(13, "width")) == [" = width"]


def test_the_confidence_trades_frequency_for_precision(bench):
    document = bench.at(real_texts(JAVA)[0] + "$0", "Library.java").document
    shown = {0.1: 0, 0.9: 0}
    for number, line in enumerate(list(document.lines)):
        document.replace(number, number + 1, [indentation := line[: len(line) - len(line.lstrip())]])
        for confidence in shown:
            shown[confidence] += len(bench.engine.lines(Cursor(document, number, len(indentation)), confidence))
        document.replace(number, number + 1, [line])
    assert shown[0.1] > 2 * shown[0.9] > 0


@pytest.mark.parametrize(
    ("name", "snippet", "text", "passes"),
    [
        ("a.py", "rows = []\n$0", "rows.append(len(rows))", True),
        ("a.py", "rows = []\n$0", "rows.append(zq_nowhere)", False),
        ("a.py", "rows = []\n$0", "rows.zq_nowhere()", False),
        ("a.py", "rows = []\n$0", "for zq_new in rows:", True),
        ("a.py", "rows = []\n$0", "zq_new = rows", True),
        ("a.py", "rows = []\n$0", "rows = = rows", False),
        ("a.py", "rows = []\n$0", "else:", False),
        ("a.py", "if True:\n    pass\n$0", "else:", True),
        ("a.py", "rows = []\n$0", "rows = [" + "1, " * 70 + "1]", False),
        ("a.py", "password = $0", '"hunter2"', False),
        ("a.py", "$0", 'API_KEY = "abc"', False),
        ("a.py", "url = $0", '"sk-4f9a8b7c6d5e4f3a2b1c"', False),
        ("a.py", "url = $0", '"https://me:pw@example.org"', False),
        ("a.py", "rows = {}\nname = $0", 'rows["key"]', True),
        ("a.c", "int f(int n) {\n    $0\n}", "if (n > 0) {", True),
        ("a.c", "int f(int n) {\n    $0\n}", "int zq_new = n;", True),
        ("a.c", "int f(int n) {\n    $0\n}", "return n n n;", False),
        ("A.java", "class A {\n    $0\n}", "private static final int", True),
        ("A.java", "class A {\n  void f(int n) {\n    f($0);\n  }\n}", "n, , n", False),
    ],
)
def test_vetting(bench, name, snippet, text, passes):
    cursor = bench.at(snippet, name)
    line, language = cursor.document.lines[cursor.line], cursor.document.language
    site = finish(
        bench.engine.completer.site(cursor.document, cursor.line, line[: cursor.column], line[cursor.column :])
    )
    marks = [scope.mark for scope in site.place.scopes] + [PAREN + 4] * text.endswith("{")
    assert Vetting(site, b"").passes(mark_literals(clean(text), language), marks, whole=False) == passes


@pytest.mark.parametrize("language", [PYTHON, C, JAVA], ids=lambda language: language.name)
def test_at_any_cursor_a_suggestion_is_one_short_line(bench, language):
    dice, text = random.Random(3), real_texts(language)[0]
    document, shown = bench.at(text + "$0", "a" + language.suffixes[0]).document, 0
    for _ in range(60):
        cursor = dice.randrange(len(text))
        document.set_lines((text[:cursor] + text[text.index("\n", cursor) :]).split("\n"))
        line = text.count("\n", 0, cursor)
        for found in bench.engine.lines(Cursor(document, line, len(document.lines[line])), dice.choice([None, 0.3])):
            assert found.text.isprintable() and found.text == found.text.rstrip() and 0 < len(found.text) <= 200
            shown += 1
    assert shown > 20
