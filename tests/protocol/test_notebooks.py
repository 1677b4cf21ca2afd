from lsp import at, eventually

NOTEBOOK = "file:///project/analysis.ipynb"


def cell(name, text, kind=2):
    uri = f"vscode-notebook-cell:/project/analysis.ipynb#{name}"
    return {"kind": kind, "document": uri}, {
        "uri": uri,
        "languageId": "python" if kind == 2 else "markdown",
        "version": 1,
        "text": text,
    }


def open_notebook(editor, *cells):
    notebook = {"uri": NOTEBOOK, "notebookType": "jupyter-notebook", "version": 1, "cells": [pair[0] for pair in cells]}
    editor.notify("notebookDocument/didOpen", notebookDocument=notebook, cellTextDocuments=[pair[1] for pair in cells])


def change(editor, **cells):
    editor.notify(
        "notebookDocument/didChange", notebookDocument={"uri": NOTEBOOK, "version": 2}, change={"cells": cells}
    )


def test_earlier_cells_are_context_and_magics_do_no_harm(editor):
    last = cell("d", "%time zq_magic(\nrows = json.lo\nzq")
    shell = cell("c", "%%bash\necho 'zq_shell (")
    open_notebook(
        editor,
        cell("a", '!pip install "zq_pip (\nimport json\nzq_table = 1'),
        cell("b", "zq_prose '''", 1),
        shell,
        last,
    )
    uri = last[1]["uri"]
    items = eventually(lambda: editor.items(at(uri, 1, 14)))
    assert sorted(item["label"] for item in items) == ["load", "loads"]
    assert items[0]["textEdit"]["range"]["start"] == {"line": 1, "character": 12}
    labels = eventually(lambda: editor.labels(at(uri, 2, 2)))
    assert labels[0] == "zq_table" and not {"zq_magic", "zq_shell", "zq_pip", "zq_prose"} & set(labels)
    assert editor.items(at(uri, 0, 8)) == [] and editor.items(at(shell[1]["uri"], 1, 2)) == []


def test_cells_are_edited_added_and_removed(editor):
    first, second, last = cell("a", "zq_first = 1"), cell("b", "zq_second = 2"), cell("c", "print(")
    open_notebook(editor, first, last)
    uri, end = last[1]["uri"], {"line": 0, "character": 6}
    change(
        editor,
        textContent=[
            {"document": {"uri": uri, "version": 2}, "changes": [{"range": {"start": end, "end": end}, "text": "zq"}]}
        ],
    )
    eventually(lambda: editor.labels(at(uri, 0, 8))[:1], ["zq_first"].__eq__)
    array = {"start": 0, "deleteCount": 1, "cells": [second[0]]}
    change(editor, structure={"array": array, "didOpen": [second[1]], "didClose": [{"uri": first[1]["uri"]}]})
    assert "zq_first" not in eventually(
        lambda: editor.labels(at(uri, 0, 8)), lambda labels: labels[:1] == ["zq_second"]
    )
    editor.notify("notebookDocument/didClose", notebookDocument={"uri": NOTEBOOK}, cellTextDocuments=[{"uri": uri}])
    assert editor.items(at(uri, 0, 8)) == []


def test_an_edit_in_one_cell_keeps_the_others_in_step(patient):
    first, second, last = cell("a", "zq_first = 1"), cell("b", "x = '🐍'\f; zq"), cell("c", "\nprint(zq")
    open_notebook(patient, first, second, last)

    def edit(edited, line, character, text):
        place = {"line": line, "character": character}
        changes = [{"range": {"start": place, "end": place}, "text": text}]
        change(patient, textContent=[{"document": {"uri": edited[1]["uri"], "version": 2}, "changes": changes}])

    edit(first, 0, 0, "%time (\r\n\n")
    edit(second, 0, 13, "_second = 2\n\n")
    items = {item["label"]: item for item in patient.items(at(last[1]["uri"], 1, 8))}
    assert "zq_first" in items and items["zq_second"]["textEdit"]["range"]["start"] == {"line": 1, "character": 6}
    edit(first, 0, 0, "%%bash\n")
    assert {"zq_first", "zq_second"} & set(patient.labels(at(last[1]["uri"], 1, 8))) == {"zq_second"}
