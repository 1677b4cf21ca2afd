"""Programs as they lie on disk: JSON Lines, or source files in a folder for each label."""

import gzip
import json
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

from salstm.errors import SalstmError
from salstm.languages import LANGUAGES, Language, language_of
from salstm.paper.trees import has_error
from salstm.source import read_source
from salstm.walk import source_files

_OPENERS: dict[str, Callable[..., IO[str]]] = {".gz": gzip.open, ".xz": lzma.open}
_JSON_LINES = re.compile(r"(?i)\.(?:json|jsonl|ndjson)(?:\.gz|\.xz)?\Z")
_GUESSED_FROM = 200  # programs


class Record(NamedTuple):
    name: str  # for messages and predictions
    code: str
    language: Language
    target: str = ""  # a label or a summary


def is_json_lines(path: Path) -> bool:
    return bool(_JSON_LINES.search(path.name)) and not path.is_dir()


def read_records(path: Path, field: str | None, language: Language | None, *, method: bool = False) -> list[Record]:
    """The programs at `path`, each with its `field`. A file's suffix tells its language; failing that, `language`;
    failing that, the grammar that finds the fewest errors."""
    if path.is_dir():
        if field not in (None, "label"):
            raise SalstmError(f'{path} is a folder. Give JSON Lines, each with "code" and "{field}".')
        rows = list(_folder(path, language, labelled=bool(field)))
    elif field or is_json_lines(path):
        rows = list(_json_lines(path, field))
    else:
        rows = [_file(path, language)]
    if not rows:
        layout = " in a folder for each label" if field and path.is_dir() else ""
        raise SalstmError(f"{path} holds no programs{layout}.")
    language = language or _likeliest([code for _, code, known, _ in rows if not known], method)
    return [Record(name, code, known or language, target) for name, code, known, target in rows]


_Row = tuple[str, str, Language | None, str]


def _file(path: Path, language: Language | None, label: str = "") -> _Row:
    known = language_of(path)
    return str(path), read_source(path, known or language or LANGUAGES["c"]), known, _printable(label)


def _folder(root: Path, language: Language | None, labelled: bool) -> Iterator[_Row]:
    """Source files; or, as in data sets of .txt files, all files if none has a known suffix."""
    if labelled:  # a label may be called build or test, so nothing counts as build output
        visible = (path for path in root.glob("*/**/*") if not any(p[0] == "." for p in path.relative_to(root).parts))
        files = sorted(filter(Path.is_file, visible))
        files = list(filter(language_of, files)) or files
    else:
        files = [path for path, _ in source_files(root)]
    for path in files:
        try:
            yield _file(path, language, path.relative_to(root).parts[0] if labelled else "")
        except SalstmError as error:
            print(f"Left out a file. {error}", file=sys.stderr)


def _json_lines(path: Path, field: str | None) -> Iterator[_Row]:
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rt", encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    yield _row(line, f"{path}:{number}", field)
    except UnicodeError as error:
        raise SalstmError(f"{path} is not in UTF-8. Save it as UTF-8.") from error
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise SalstmError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def _row(line: str, place: str, field: str | None) -> _Row:
    try:
        row = json.loads(line)
    except (ValueError, RecursionError) as error:
        fix = "Save the file as UTF-8, with one whole object on each line and no comma after it."
        raise SalstmError(f"{place} is not a line of JSON. {fix}") from error
    if not isinstance(row, dict) or not isinstance(row.get("code"), str):
        raise SalstmError(f'{place} has no "code". Each line must be an object with the program under that key.')
    target = row.get(field) if field else ""
    if field and (not isinstance(target, str | int) or not str(target).strip()):
        raise SalstmError(f'{place} has no "{field}": give a text or a whole number.')
    return _printable(row.get("id", place)), row["code"], None, _printable(target)


def _printable(value: object) -> str:
    """On one line, and without the lone surrogates that JSON and file names allow."""
    return " ".join(str(value).encode(errors="replace").decode().split())


def _likeliest(codes: Sequence[str], method: bool) -> Language:
    def errors(language: Language) -> int:
        count = 0
        for code in codes[:: max(1, len(codes) // _GUESSED_FROM)]:
            with suppress(SalstmError):
                count += has_error(code, language, method=method)
        return count

    return min(LANGUAGES.values(), key=errors)
