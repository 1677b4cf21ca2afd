"""Python."""

import keyword
from importlib.util import decode_source

from salstm.languages.spec import Language, words

PYTHON = Language(
    name="python",
    start_id=1,
    suffixes=(".py", ".pyi"),
    grammar="tree_sitter_python",
    literals=rb"""(?=[#"'])(?:(?P<line>#)"""
    rb"""|(?:(?<=\b[fFtT])|(?<=\b[fFtT][rR])|(?<=\b[rR][fFtT]))(?P<template>"{3}|'{3}|"|')"""
    rb"""|(?P<quote>"{3}|'{3}|"|'))""",
    indented=True,
    keywords=frozenset(keyword.kwlist),
    statement_words=words("assert break class continue def del elif except finally global import nonlocal pass raise")
    | words("return try while with"),
    joining_words=words("and as async await else for from if in is lambda not or yield"),
    wrappers=words("module block expression_statement"),
    decode=decode_source,
)
