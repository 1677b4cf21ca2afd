"""The table of languages."""

from pathlib import PurePath

from salstm.languages.c import C
from salstm.languages.java import JAVA
from salstm.languages.python import PYTHON
from salstm.languages.spec import Language

__all__ = ["LANGUAGES", "Language", "language_of"]

LANGUAGES = {language.name: language for language in (PYTHON, C, JAVA)}
_BY_SUFFIX = {suffix: language for language in LANGUAGES.values() for suffix in language.suffixes}


def language_of(path: PurePath) -> Language | None:
    return _BY_SUFFIX.get(path.suffix if path.suffix in (".C", ".H") else path.suffix.lower())  # those two are C++
