"""However a text is saved and whatever it holds, our copy is the editor's, and the suggestions are the same."""

import re

import pytest
from lsp import NO_DEADLINE, at

from samples import JAVA, PYTHON, C, real_texts

WIDE = {
    "a.py": 'größe = 1\ntag = "🐍é€"; print(größe, 𐐨)$0',
    "a.c": 'int größe;\nvoid f(void) { puts("🐍é€"); /* 𐐨 */ g(größe)$0',
    "A.java": 'class A { int größe;\nvoid f() { g("🐍é€", 𐐨); g(größe)$0',
}
HOLES = {
    "a.py": (PYTHON, "product.unit_price * product.quantity", "product.unit_price * product.$0"),
    "a.c": (C, "queue->capacity = capacity;", "queue->c$0"),
    "Library.java": (JAVA, "titles.add(title);", "titles.$0"),
}


def span(line, start, end):
    return {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}


@pytest.mark.parametrize(
    ("encoding", "codec", "size"), [("utf-8", "utf-8", 1), ("utf-16", "utf-16-le", 2), ("utf-32", "utf-32-le", 4)]
)
def test_wide_characters(launch, encoding, codec, size):
    editor = launch(setup=NO_DEADLINE).start(capabilities={"general": {"positionEncodings": [encoding, "utf-16"]}})
    assert editor.capabilities["positionEncoding"] == encoding

    def units(text):
        return len(text.encode(codec)) // size

    for name, snippet in WIDE.items():
        uri, line = editor.open(snippet, name)["textDocument"]["uri"], snippet.split("\n")[1].removesuffix(")$0")
        editor.change(uri, {"range": span(1, units(line), units(line) + 1), "text": " + grö"})
        [item, *_] = editor.items(at(uri, 1, end := units(line + " + grö")))
        assert item["textEdit"] == {"range": span(1, units(line + " + "), end), "newText": "größe"}
    where = editor.open('tag = "🐍🐍"; tag.$0')
    start = units('tag = "🐍🐍"; tag.')
    [item, *_] = editor.items(editor.type(at(where["textDocument"]["uri"], 0, start), "up"))
    assert item["textEdit"] == {"range": span(0, start, start + 2), "newText": "upper"}


@pytest.mark.parametrize("name", WIDE)
@pytest.mark.parametrize("odd", "\f\v\x1c\x85\u2028\u2029")
def test_only_line_feeds_and_returns_end_a_line(patient, name, odd):
    uri = patient.open(f"int zq_a;\n{odd}\rint b;\r\nint c = $0", name)["textDocument"]["uri"]
    patient.type(at(uri, 2, 4), "zq_")
    items = {item["label"]: item for item in patient.items(patient.type(at(uri, 3, 99), "zq"))}
    assert "zq_a" in items and items["zq_b"]["textEdit"]["range"] == span(3, 8, 10)


@pytest.mark.parametrize(
    ("text", "edited", "line", "start"),
    [
        ("zq_name\nx = ", span(1, 99, 99), 1, 4),
        ("zq_name\nx = \nbelow", span(1, 5, 5), 1, 4),
        ("zq_name\r\nx = \r\nbelow", span(1, 5, 5), 1, 4),
        ("zq_name\nx = abcd", span(1, 8, 4), 1, 4),
        ("zq_name\nx = ", span(9, 0, 0), 1, 4),
        ("zq_name # 😋😋\n", span(1, 0, 0), 1, 0),
        ("zq_name = '\ud83d'\ud83d; ", span(0, 16, 16), 0, 16),
    ],
    ids=["past the end", "past LF", "inside CRLF", "reversed", "below the end", "last empty line", "lone surrogate"],
)
def test_odd_edits(patient, text, edited, line, start):
    uri = patient.open(text + "$0")["textDocument"]["uri"]
    patient.change(uri, {"range": edited, "text": "zq"})
    assert patient.items(at(uri, line, 99))[0]["textEdit"] == {
        "range": span(line, start, start + 2),
        "newText": "zq_name",
    }


def answers(editor, snippet, name):
    """Those of a fresh reading, less their places."""
    where = editor.open(snippet, name)
    found = editor.labels(where)[:5], [item["insertText"] for item in editor.ghost(where)]
    editor.shut(where)
    return found


@pytest.mark.parametrize("name", HOLES)
def test_the_way_a_file_is_saved_or_named_makes_no_difference(patient, name):
    language, whole, hole = HOLES[name]
    text = real_texts(language)[0].replace(whole, hole)
    text = text[: text.index("$0") + 2]
    text = "\n".join(text.split("\n")[-25:])  # short enough to be read at once
    labels, ghost = expected = answers(patient, text, f"src/{name}")
    assert labels and ghost
    tabbed = re.sub(r"(?m)^(?:    )+", lambda indent: "\t" * (len(indent[0]) // 4), text)
    for saved in text.replace("\n", "\r\n"), "\ufeff" + text, "\ufeff" + text.replace("\n", " \r\n"), tabbed:
        assert answers(patient, saved, f"src/{name}") == expected
    for folder in "c%3A/My%20Code", "C:/caf%C3%A9", "/share/é è":
        assert answers(patient, text, f"file:///{folder}/src/{name}") == expected
    for uri in f"file://[odd/{name}", f"file:///%00/{name}":
        other_labels, other_ghost = answers(patient, text, uri)
        assert other_labels[0] == labels[0] and ghost[0].startswith(other_ghost[0])  # the model reads the path


@pytest.mark.parametrize(
    ("name", "snippet", "first"),
    [
        ("a.c", "#include <stdi$0", "stdint.h"),
        ("a.py", "from math import sq$0", "sqrt"),
        ("A.java", "pack$0", "package"),
    ],
)
def test_a_byte_order_mark_does_not_hide_the_first_line(patient, name, snippet, first):
    [plain, *_], [marked, *_] = (patient.items(patient.open(mark + snippet, name)) for mark in ("", "\ufeff"))
    assert plain["label"] == marked["label"] == first
    assert marked["textEdit"]["range"]["start"]["character"] == plain["textEdit"]["range"]["start"]["character"] + 1


def test_a_document_that_is_not_open_is_not_read_from_disk(patient):
    (patient.root / "saved.py").write_text("total = 1\ntot")
    assert patient.items(at(patient.uri("saved.py"), 1, 3)) == []
