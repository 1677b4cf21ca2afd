"""Which source files are worth learning from, and what is cut from them first."""

import random
import re
import zlib

from salstm.languages import Language
from salstm.training.recipe import Thinning
from salstm.walk import is_generated

MAX_FILE_BYTES = 1 << 20
_LEADING_COMMENTS = re.compile(rb"(?:\s*+/\*.*?\*/|\s*+(?:#(?![a-z])|//)[^\n]*+)++\s*+", re.S)
_LICENCE = re.compile(rb"(?i)licen[sc]e|copyright")
_DOC_COMMENT = re.compile(rb"^[ \t]*+/\*\*(?>.*?\*/)[ \t]*\n", re.S | re.M)
_CPP = re.compile(rb"\n[ \t]*+(?:namespace\b[\w :]*+\s*\{|template\s*<|class \w+\s*[:{;])")
_SHORT_LINE_BYTES = 24  # shorter lines are alike everywhere
_REPEATED_SHARE = 0.6


def reason_to_drop(text: bytes, language: Language) -> str | None:
    if not text.strip():
        return "empty"
    if is_generated(text[:2000].decode(errors="replace")):
        return "generated"
    if ".h" in language.suffixes and _CPP.search(text):
        return "C++"
    digits = len(text) - len(text.translate(None, b"0123456789"))
    if len(text) > 2000 and (digits > 0.08 * len(text) or len(text) > 200 * text.count(b"\n")):
        return "mostly data"
    return None


def thin(text: bytes, path: str, language: Language, thinning: Thinning) -> tuple[bytes, str]:
    """The text and path to learn from. The same text always loses the same parts."""
    dice = random.Random(zlib.crc32(text))
    if dice.random() < thinning.licence:
        text = _without_licence(text)
    if dice.random() < thinning.doc_comments.get(language.name, 0):
        text = _DOC_COMMENT.sub(b"", text)
    return text, "" if dice.random() < thinning.name else path


def fingerprint(text: bytes) -> set[int]:
    """Hashes of the file's long lines; of the whole file, if it has none."""
    lines = map(bytes.strip, _without_licence(text).split(b"\n"))
    return {zlib.crc32(line) for line in lines if len(line) > _SHORT_LINE_BYTES} or {zlib.crc32(text)}


class DuplicateFilter:
    """Finds copies, and near copies such as another version of a vendored library."""

    def __init__(self) -> None:
        self._seen: set[int] = set()

    def admit(self, lines: set[int]) -> bool:
        new = len(lines & self._seen) < _REPEATED_SHARE * len(lines)
        if new:
            self._seen |= lines
        return new


def _without_licence(text: bytes) -> bytes:
    comments = _LEADING_COMMENTS.match(text)
    return text[comments.end() :] if comments and _LICENCE.search(comments[0]) else text
