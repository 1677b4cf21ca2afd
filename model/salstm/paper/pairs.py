"""Methods with their summaries, parted so that no held-out method is trained on."""

import re
from collections.abc import Sequence
from pathlib import Path

from salstm.errors import SalstmError
from salstm.languages import Language
from salstm.lexer import mark_literals
from salstm.paper.records import Record, read_records
from salstm.paper.splits import Splits, languages_of, programs_of
from salstm.paper.summarizer import PLACEHOLDERS, stream
from salstm.source import clean

_WORD = re.compile(r"\w+|[^\w\s]")
_NAME = re.compile(rb"\b[A-Za-z_]\w*")
_QUOTE = "_CHAR"  # some tokenized data sets have it for each quote mark, and for a character
_QUOTED = re.compile(rf"\b{_QUOTE}\b.*?\b{_QUOTE}\b")
_LITERALS = {name.encode() for name in (*PLACEHOLDERS, _QUOTE, "true", "false")}

_Names = tuple[bytes, ...]


def read(
    paths: Sequence[Path], language: Language | None, validation: Path | None = None, test: Path | None = None
) -> Splits:
    """A part that has no file of its own is a tenth of the methods at `paths`."""
    pool = [record for path in paths for record in _pairs(path, language)]
    keys = list(map(_keys, pool))
    distinct = list({names[-1]: record for names, record in zip(keys, pool, strict=True)}.values())
    tested = _pairs(test, language) if test else distinct[1::10]
    held = {key for record in tested for key in _keys(record)}
    checked = _pairs(validation, language) if validation else distinct[2::10]
    checked = [record for record in checked if held.isdisjoint(_keys(record))]
    held.update(key for record in checked for key in _keys(record))
    kept = [record for names, record in zip(keys, pool, strict=True) if held.isdisjoint(names)]
    training, validating, testing = (programs_of(map(_tidy, part), stream) for part in (kept, checked, tested))
    training = list(dict.fromkeys(training))
    if not training or not testing:
        raise SalstmError("There are too few different methods: none is left to train on, or none to test on.")
    print(
        f"Left out {len(pool) - len(kept):,} that match a held-out method, and {len(kept) - len(training):,} repeats."
    )
    return Splits(training, validating, testing, languages_of(kept))


def _pairs(path: Path, language: Language | None) -> list[Record]:
    return read_records(path, "summary", language, method=True)


def _tidy(record: Record) -> Record:
    """The summary as lower-case words and signs, a space between each two."""
    return record._replace(code=_unquoted(record.code), target=" ".join(_WORD.findall(record.target.lower())))


def _unquoted(code: str) -> str:
    return code if code.count(_QUOTE) % 2 else _QUOTED.sub("_STR", code)


def _keys(record: Record) -> list[_Names]:
    """Two methods match if they have the same identifiers and keywords in the same order."""
    codes = dict.fromkeys([record.code, _unquoted(record.code)])
    marked = (mark_literals(clean(code), record.language, blank=True) for code in codes)
    return [tuple(name for name in _NAME.findall(text) if name not in _LITERALS) for text in marked]
