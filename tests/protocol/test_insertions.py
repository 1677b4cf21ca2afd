"""What the text becomes when a suggestion is accepted, and where none is made."""

import pytest
from lsp import at

NAMES = "one", "two", "three"
# Three functions show the habit, and the cursor is in a fourth.
HABITS = {
    "a.py": ("", "def {}(rows):\n    {}\n\n\n", ""),
    "a.c": ("", "int {}(int *rows) {{\n    {}\n}}\n\n", ";"),
    "A.java": ("class A {\n", "int {}(int[] rows) {{\n    {}\n}}\n\n", ";"),
}
every_language = pytest.mark.parametrize("name", HABITS)


def accepted(editor, name, habit, typed, indent="    "):
    """The line `typed` after accepting the ghost text, in a file where `habit` is the body of each function."""
    head, function, end = HABITS[name]
    text = head + "".join(function.format(word, habit + end) for word in NAMES) + function.format("four", typed)
    where = editor.open(text.replace("    ", indent), name)
    [item] = editor.ghost(where)
    assert item["range"] == {"start": where["position"], "end": where["position"]}
    return typed.replace("$0", item["insertText"]).removesuffix(end)


@every_language
@pytest.mark.parametrize("indent", ["    ", "\t", "  "])
@pytest.mark.parametrize(
    ("habit", "typed"),
    [
        ("return count(rows)", "$0"),
        ("return count(rows)", "return$0"),
        ("return count(rows)", "return $0"),
        ("total = count(rows)", "total$0"),
        ("total = count(rows)", "total =$0"),
        ("total = count(rows)", "total = $0"),
    ],
)
def test_no_space_too_many_or_too_few(patient, name, indent, habit, typed):
    assert accepted(patient, name, habit, typed, indent) == habit


@every_language
@pytest.mark.parametrize(
    "typed", ["show($0", "show($0)", "show(rows[$0])", "show(rows[size($0)])", "show(rows[size(r$0)])", "sh$0"]
)
def test_each_pair_ends_up_closed_once(patient, name, typed):
    assert accepted(patient, name, "show(rows[size(rows)])", typed) == "show(rows[size(rows)])"


@every_language
def test_a_closed_string_stays_closed_once(patient, name):
    head, function, end = HABITS[name]
    text = head + "".join(function.format(word, 'open("data.txt")' + end) for word in NAMES)
    where = patient.open(text + function.format("four", 'open("$0")' + end), name)
    assert patient.ghost(where) == []
    asked = [item["insertText"] for item in patient.ghost(where, kind=1)]
    assert "data.txt" in asked and not any('"' in text for text in asked)


@every_language
def test_ghost_text_follows_the_latest_key(patient, name):
    assert accepted(patient, name, "foobar()", "foo$0") == accepted(patient, name, "foobar()", "foob$0") == "foobar()"


@every_language
@pytest.mark.parametrize(("line", "character"), [(1, 11), (1, 500), (2, 0), (2**31 - 1, 2**31 - 1)])
def test_ranges_lie_on_the_last_line_of_a_short_file(patient, name, line, character):
    where = at(patient.open("total = 1;\ncount = tot$0", name)["textDocument"]["uri"], line, character)
    start, end = ({"line": 1, "character": column} for column in (8, 11))
    items, lines = patient.items(where), patient.ghost(where, kind=1)
    assert items and all(item["textEdit"]["range"] == {"start": start, "end": end} for item in items)
    assert lines and all(item["range"] == {"start": end, "end": end} for item in lines)
    assert all(len(item["insertText"]) <= 200 and item["insertText"].isprintable() for item in lines)


@pytest.mark.parametrize(
    ("name", "snippet", "text"),
    [
        ("a.py", "from math import sq$0", "sqrt"),
        ("a.py", "class Colour: ...\nshade: Col$0", "Colour"),
        ("a.py", "x = 1\npri$0(x)", "print"),
        ("a.py", "def traced(f): ...\n@tra$0", "traced"),
        ("a.c", 'void f(void) {\n    prin$0("a");\n}', "printf"),
        ("a.c", "int compare(void *, void *);\nvoid f(void) {\n    qsort(0, 0, 0, comp$0);\n}", "compare"),
        ("A.java", "class A {\n  void f() {\n    run(String::valu$0);\n  }\n}", "valueOf"),
    ],
)
def test_a_row_inserts_the_bare_name(patient, name, snippet, text):
    assert patient.items(patient.open(snippet, name))[0]["textEdit"]["newText"] == text


@pytest.mark.parametrize(
    ("name", "snippet"),
    [
        *(("a.py", text) for text in ('"""$0', "'''a\nb.$0\n'''", "# all done.$0", "rb'tot$0'", "f'{{tot$0}}'")),
        *(("a.py", text) for text in ("x = 3.$0", "x = 1_0.$0", "x = 1.e$0", "x = 'a\\\ntot$0'", "f'{total:>t$0}'")),
        *(("a.c", text) for text in ("/* see above.$0", "/*\n * a->$0\n */", "// done.$0", "x = 3.$0", "x = 1.f$0")),
        *(("a.c", text) for text in ("c = '.$0'", 'puts("a.$0");', '#define A "a.$0', "#define A 1 // a.$0")),
        *(("a.c", text) for text in ("#error not done.$0", "#warning see tot$0", "  # error a \\\n tot$0")),
        *(("A.java", text) for text in ("/** See {@link a.$0", 's = """\n  a.$0\n  """;', "// a::$0", "x = 3.$0")),
        ("A.java", "/*\n" + " * Some words.\n" * 400 + " * The end.$0\n */"),
    ],
    ids=lambda value: value[-20:],
)
def test_nothing_comes_unasked_in_prose_or_numbers(patient, name, snippet):
    where = patient.open("total = 1;\n" + snippet, name)
    assert patient.items(where) == patient.items(where, triggerKind=2, triggerCharacter=".") == []
    assert patient.ghost(where) == []


@pytest.mark.parametrize(
    ("name", "snippet"),
    [
        ("a.py", 'f"{user.$0}"'),
        ("a.py", "f'''a\n{user.$0}'''"),
        ("a.py", "'#', user.$0"),
        ("a.c", '/* " */ f("//", user.$0'),
        ("a.c", "#error no\nf(user.$0"),
        ("a.c", "#define NAME user.$0"),
        ("a.c", "#pragma weak na$0"),
        ("A.java", "f('\"', user.$0"),
        ("A.java", "// a \\\nf(user.$0"),
    ],
)
def test_code_beside_prose_completes(patient, name, snippet):
    assert "name" in patient.labels(patient.open("user.name = 1;\n" + snippet, name))


@pytest.mark.parametrize(
    ("name", "snippet"),
    [
        ("a.py", "def f(zq_name):\n    if zq$0"),
        ("a.py", "def f(zq_name):\n    y = g(zq$0\n\n\ndef h():\n    pass\n"),
        ("a.py", "def f(x):\n    x.zq_name = 1\n    y = x.$0\n    z = 1\n"),
        ("a.c", "int f(int zq_name) { int y = g(1, zq$0"),
        ("A.java", "class A { int f(int zq_name) { int y = g(1, zq$0"),
    ],
)
def test_code_that_is_cut_at_the_cursor_keeps_its_names(patient, name, snippet):
    assert "zq_name" in patient.labels(patient.open(snippet, name))[:3]
