import json
import random
import re
from pathlib import Path

import pytest
from tree_sitter import QueryCursor

from salstm.languages import LANGUAGES
from salstm.lexer import mark_literals
from salstm.marks import BLOCK, COMMENT, MARKS, PAREN
from salstm.source import clean
from salstm.stream import mark, unmark
from salstm.syntax import parse, query
from samples import JAVA, PYTHON, C, decode, real_texts

GOLDEN = json.loads((Path(__file__).parent.parent / "data" / "golden.json").read_text())
LITERALS = {
    PYTHON: "(string) @string (comment) @comment",
    C: "[(string_literal) (char_literal)] @string (comment) @comment",
    JAVA: "[(string_literal) (character_literal)] @string [(line_comment) (block_comment)] @comment",
}


@pytest.mark.parametrize("case", GOLDEN, ids=lambda case: case["path"] or case["language"])
def test_ids_are_those_that_the_model_was_trained_on(runtime, case):
    assert runtime.vocabulary.encode(case["text"], LANGUAGES[case["language"]], case["path"]).tolist() == case["ids"]


@pytest.mark.parametrize("language", LITERALS, ids=lambda language: language.name)
def test_marks_are_those_that_tree_sitter_confirms(language):
    for text in map(clean, real_texts(language)[:1] if language is C else real_texts(language)):
        patterns = query(language, '["(" "[" "{" ")" "]" "}"] @bracket ' + LITERALS[language])
        found = QueryCursor(patterns).captures(parse(text, language).root_node)
        marks = [byte for byte in mark_literals(text, language) if byte in MARKS]
        assert sum(PAREN <= byte < PAREN + 6 for byte in marks) == len(found["bracket"])
        assert sum(PAREN + 6 <= byte < COMMENT for byte in marks) == 2 * len(found["string"])
        assert sum(byte >= COMMENT for byte in marks) == 2 * len(found.get("comment", ()))


@pytest.mark.parametrize("language", LITERALS, ids=lambda language: language.name)
def test_decoding_gives_the_text_back(runtime, language):
    text = real_texts(language)[0]
    assert decode(runtime.vocabulary, runtime.vocabulary.encode(text, language).tolist()[2:]).decode() == text


@pytest.mark.parametrize(
    "saved", ["\ufeffx = 1\ny = 2\n", "x = 1\r\ny = 2\r\n", "x = 1\ry = 2\r", "x = 1  \ny = 2\t\n"]
)
def test_the_way_a_file_was_saved_makes_no_difference(runtime, saved):
    encode = runtime.vocabulary.encode
    assert encode(saved, PYTHON).tolist() == encode("x = 1\ny = 2\n", PYTHON).tolist()


@pytest.mark.parametrize("broken", ["    x = g(1\n", "    x = g(1,\n", "    x = [g(\n", "    x = {1: 2\n    y = 3\n"])
def test_a_lost_bracket_does_not_spoil_the_blocks_below(broken):
    below = b"\ndef h():\n    if y:\n        return 1\n    return 2\n"
    marked = mark(b"def f():\n" + broken.encode() + below, PYTHON)
    assert marked.partition(b"def h")[2] == mark(below, PYTHON).partition(b"def h")[2]
    assert sum(-1 if byte % 2 else 1 for byte in marked if byte in MARKS) == 0


def test_lines_in_brackets_may_be_indented_anyhow():
    assert BLOCK not in mark(b"x = [\n1,\n    2,\nfoo\nif a else\nb]\n", PYTHON)


def test_a_lost_parenthesis_in_c_ends_at_the_next_statement():
    marked = mark(b"void f() {\n    g(1, 2;\n    return;\n}\n", C)
    assert b";\x11\n    return" in marked


@pytest.mark.parametrize(
    ("language", "text", "code"),
    [
        (PYTHON, 'a = "secret" # secret\nb = f"secret {name!r:secret} {d["secret"]}"', "a b f name r d"),
        (PYTHON, "'''secret\n'secret' \\''' secret'''\nx", "x"),
        (
            C,
            '#define TOKEN "secret" /* secret */\n#error secret\nchar c = \'"\'; // secret',
            "define TOKEN error char c",
        ),
        (JAVA, 'var s = """\n  secret "secret" \\"""\n  """; /* secret\n secret', "var s"),
    ],
)
def test_blanking_leaves_only_code(language, text, code):
    assert re.findall(r"\w+", mark_literals(clean(text), language, blank=True).decode()) == code.split()


@pytest.mark.parametrize("language", LITERALS, ids=lambda language: language.name)
def test_any_text_can_be_encoded(runtime, language):
    dice = random.Random(1)
    parts = [*"\"'(){}[]#/*\\:\n\t \r\0\x1e\ud83d", '"""', "'''", 'f"', "f'''", "#define ", "é", "word", "/*", "*/"]
    for _ in range(1500):
        text = "".join(dice.choices(parts, k=dice.randrange(40)))
        ids = runtime.vocabulary.encode(text, language).tolist()
        assert re.findall(rb"\w+", decode(runtime.vocabulary, ids)) == re.findall(rb"\w+", clean(text))
        assert re.sub(rb"""[\s"')\]}]""", b"", unmark(mark(clean(text), language))) == re.sub(
            rb"""[\s"')\]}]""", b"", clean(text)
        )


@pytest.mark.parametrize("text", [" " * 300_000 + "x", "\n" * 300_000, "a" * 300_000, 'f"{' * 100_000, "(" * 300_000])
def test_vast_runs_are_encoded(runtime, text):
    assert len(runtime.vocabulary.encode(text, PYTHON)) > 1


def test_nesting_that_would_crash_the_parser_is_not_parsed():
    deep = "".join(" " * depth + "if x:\n" for depth in range(600)) + " " * 600 + "'s'\n"
    assert parse(clean(deep), PYTHON) is None
    assert parse(clean("".join(" " * depth + "if x:\n" for depth in range(90))), PYTHON)
