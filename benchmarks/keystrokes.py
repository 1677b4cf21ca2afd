"""Type whole files from the top, and count the keystrokes that each server saves.

The user takes whatever saves most. Ghost text is taken if all of it is right, for one key. A row of the popup is taken
if it is the word and among the first five, for one key and one more for each row above it. Indentation is free, since
editors supply it; every other character counts, those of strings and comments too. The file is empty on disk.
"""

import argparse
import random
import re
import shutil
import tempfile
from pathlib import Path

import typist
from projects import HELD_OUT
from salstm.walk import is_generated, source_files
from servers import COMMANDS, OPTIONS, PEERS, installed, print_table, running

_SIZES = range(2500, 6000)  # of the files that are drawn, in bytes
_ROWS = 5
_ASKED_LETTERS = 5  # of a word; past those the user no longer looks
_LICENCE = re.compile(r"\A(?:\s*/\*.*?\*/|\s*(?://|# |#!|#\n)[^\n]*)*\s*", re.S)
_INDENTATION = re.compile(r"(?<=\n)[ \t]+")


def replay(editor: typist.Editor, text: str, language: str) -> int:
    """The keystrokes that it takes."""
    tokens = list((typist.PYTHON_TOKEN if language == "python" else typist.C_TOKEN).finditer(text))
    words = {at: token for token in tokens if token.lastgroup == "word" for at in range(*token.span())}
    prose = {
        at for token in tokens if token.lastgroup in ("skip", "literal") for at in range(token.start() + 1, token.end())
    }
    has_ghost_text, cursor, keys = bool(editor.capabilities.get("inlineCompletionProvider")), 0, 0
    while cursor < len(text):
        options = [(1, 1)]  # characters, and keys
        word = words.get(cursor)
        ask_popup = word and cursor - word.start() < _ASKED_LETTERS and word.end() - cursor > 1
        ask_ghost = has_ghost_text and cursor not in prose and text[cursor] != "\n"
        if ask_popup or ask_ghost:
            editor.edit(len(editor.text), len(editor.text), text[len(editor.text) : cursor])
        if word and ask_popup:
            items = editor.ask("completion", cursor, triggerKind=1)[0]["items"]
            menu = editor.menu(items, word.start(), text[word.start() : cursor])[:_ROWS]
            options += [(word.end() - cursor, menu.index(word[0]) + 1)] if word[0] in menu else []
        for item in editor.ask("inlineCompletion", cursor, triggerKind=2)[0]["items"][:1] if ask_ghost else ():
            ghost = editor.beyond(item["insertText"], item.get("range"), cursor)
            options += [(len(ghost), 1)] if typist.is_right(ghost, text[cursor:].partition("\n")[0]) else []
        characters, cost = max(options, key=lambda option: option[0] - option[1])
        cursor, keys = cursor + characters, keys + cost
        cursor = indentation.end() if (indentation := _INDENTATION.match(text, cursor)) else cursor
    return keys


def measure(server: str, language: str, root: Path, count: int) -> tuple[int, int]:
    """The keystrokes for `count` files of a project, without a server and with it."""
    files = [path for path, found in source_files(root) if found.name == language and path.stat().st_size in _SIZES]
    files = [
        path for path in files if not typist.FOREIGN.search(path.relative_to(root).as_posix()) and path.suffix != ".h"
    ]
    texts = {path.relative_to(root): path.read_text("utf-8", "replace") for path in files}
    chosen = random.Random(root.name).sample([path for path in texts if not is_generated(texts[path])], count)
    plain = keys = 0
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(root, Path(scratch).resolve() / root.name, symlinks=True))
        for path in chosen:
            (copy / path).write_text("")
        with running(COMMANDS[server], language, copy, 0, OPTIONS.get(server)) as editor:
            for path in chosen:
                editor.open(copy / path)
                editor.settle(2)
                text = _LICENCE.sub("", texts[path])  # nobody types that
                plain, keys = plain + len(_INDENTATION.sub("", text)), keys + replay(editor, text, language)
    return plain, keys


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--language", action="append", choices=PEERS)
    parser.add_argument("--server", action="append", choices=COMMANDS)
    parser.add_argument("--files", type=int, default=2, help="from each project (default 2)")
    args = parser.parse_args()
    rows = []
    for language in args.language or PEERS:
        servers = ["salstm", *PEERS[language], "words"]
        for server in installed(name for name in servers if name in (args.server or servers)):
            counts = [
                measure(server, language, project.root(), args.files)
                for project in HELD_OUT
                if project.language == language
            ]
            plain, keys = map(sum, zip(*counts, strict=True))
            rows.append([language, server, plain, keys, f"{100 * (1 - keys / plain):.1f}"])
    print_table(["Language", "Server", "Characters", "Keystrokes", "Saved %"], rows)


if __name__ == "__main__":
    main()
