"""Seeded random use of the real process: every request is answered, in step with the editor's text, without a fault."""

import os
import random
import re

from lsp import at

from samples import JAVA, PYTHON, C, real_texts

STEPS = int(os.environ.get("SALSTM_RANDOM_STEPS", 1200))
SCRAPS = [
    *"(){}[]\"'.#\\\n\t :;,=é😋\f\0",
    '"""',
    "/*",
    "*/",
    "\n\n",
    "self.",
    'f"{',
    "import ",
    "from os import ",
    "->",
]
SCRAPS += ["#include <", "#define X(", "import java.", "x" * 300, " " * 90, "1.", "\ufeff", "name", "a.b.c.", "\u0301"]
METHODS = "textDocument/completion", "textDocument/inlineCompletion", "salstm/nextNodes"


def position(text, offset):
    line = text[:offset].rpartition("\n")[2]
    return {"line": text.count("\n", 0, offset), "character": len(line.encode("utf-16-le")) // 2}


def check(method, result, text, cursor):
    here = position(text, cursor)
    if method == "textDocument/completion" and "#include" not in text[:cursor].rpartition("\n")[2]:
        typed = re.match(r"\w*", text[:cursor][::-1])[0]
        span = {"start": position(text, cursor - len(typed)), "end": here}
        assert all(item["textEdit"]["range"] == span for item in result["items"])
    elif method == "textDocument/inlineCompletion":
        assert all(item["range"] == {"start": here, "end": here} and "\n" not in item["insertText"] for item in result)


def test_random_use(editor, tmp_path):
    dice = random.Random(os.environ.get("SALSTM_RANDOM_SEED", "1"))
    files = {
        f"f{n}{language.suffixes[0]}": text
        for language in (PYTHON, C, JAVA)
        for n, text in enumerate(real_texts(language))
    }
    name, text, cursor, offered = "", "", 0, 0
    for step in range(STEPS):
        if not name or dice.random() < 0.01:
            if name:
                (tmp_path / name).write_text(text)
                editor.notify("textDocument/didClose", textDocument={"uri": editor.uri(name)})
            name, text = dice.choice(list(files.items()))
            editor.open(text.replace("$0", "$1") + "$0", name)
        cursor = dice.randint(0, len(text)) if dice.random() < 0.2 else min(cursor, len(text))
        end, start = min(len(text), cursor + dice.choice([0, 0, 0, 0, 1, 30, 400])), dice.randrange(len(text) + 1)
        new = dice.choice([dice.choice(SCRAPS), text[start : start + dice.choice([1, 1, 8, 500])]])
        change = {"range": {"start": position(text, cursor), "end": position(text, end)}, "text": new}
        editor.notify(
            "textDocument/didChange", textDocument={"uri": editor.uri(name), "version": step}, contentChanges=[change]
        )
        text, cursor = text[:cursor] + new + text[end:], cursor + len(new)
        method, where = dice.choice(METHODS), at(editor.uri(name), *position(text, cursor).values())
        identifier = editor.begin(method, **where, context={"triggerKind": dice.choice([1, 2])})
        if dice.random() < 0.2:
            editor.notify("$/cancelRequest", id=identifier)
        reply = editor.reply(identifier)
        if "error" in reply:
            assert reply["error"]["code"] == -32800
        else:
            check(method, reply["result"], text, cursor)
            offered += method == METHODS[0] and bool(reply["result"]["items"])
    assert offered > STEPS / 50 and editor.replies == []
