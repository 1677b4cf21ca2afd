"""Python."""

import builtins
import io
import keyword
import re
from importlib.util import decode_source

from salstm.languages.spec import Language, TreeRules, words

_DEFINITIONS = """
(class_definition name: (identifier) @class)
(function_definition name: (identifier) @function)
(class_definition body: (block [
  (function_definition name: (identifier) @method)
  (decorated_definition definition: (function_definition name: (identifier) @method))
  (expression_statement (assignment left: (identifier) @field))]))
(assignment left: [(identifier) @variable (attribute attribute: (identifier) @field)])
(pattern_list (identifier) @variable)
(tuple_pattern (identifier) @variable)
(for_statement left: (identifier) @variable)
(for_in_clause left: (identifier) @variable)
(as_pattern_target (identifier) @variable)
(named_expression name: (identifier) @variable)
(parameters (identifier) @variable)
(lambda_parameters (identifier) @variable)
(typed_parameter . (identifier) @variable)
(default_parameter name: (identifier) @variable)
(typed_default_parameter name: (identifier) @variable)
(list_splat_pattern (identifier) @variable)
(dictionary_splat_pattern (identifier) @variable)
(import_statement name: [(dotted_name (identifier) @module) (aliased_import alias: (identifier) @module)])
(import_from_statement module_name: (dotted_name (identifier) @module))
[(import_statement) (import_from_statement)] @import
"""
_BUILTINS = {name: value for name, value in vars(builtins).items() if name != "_"}
_COMMON_TYPES = str, bytes, int, float, list, dict, set, io.TextIOWrapper, re.Pattern, re.Match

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
    definitions=_DEFINITIONS,
    declaration=rb"\b(?:def|class|as|for|lambda) \Z|\bdef \w+\x10(?:.*,)?[\s*]*\Z",
    member_operators=(b".",),
    library={
        "class": frozenset(name for name, value in _BUILTINS.items() if isinstance(value, type)),
        "function": frozenset(name for name, value in _BUILTINS.items() if isinstance(value, type(len) | type(words))),
        "variable": words("self cls __name__ __file__ __doc__ __all__"),
        "constant": words("Ellipsis NotImplemented"),
        "keyword": words("match case"),
        "method": frozenset(name for kind in _COMMON_TYPES for name in dir(kind) if callable(getattr(kind, name))),
    },
    snippets={
        "if_statement": "if ${1:condition}:\n\t$0",
        "elif_clause": "elif ${1:condition}:\n\t$0",
        "else_clause": "else:\n\t$0",
        "for_statement": "for ${1:item} in ${2:items}:\n\t$0",
        "while_statement": "while ${1:condition}:\n\t$0",
        "with_statement": "with ${1:context} as ${2:name}:\n\t$0",
        "try_statement": "try:\n\t$1\nexcept ${2:Exception}:\n\t$0",
        "except_clause": "except ${1:Exception}:\n\t$0",
        "finally_clause": "finally:\n\t$0",
        "match_statement": "match ${1:subject}:\n\tcase ${2:pattern}:\n\t\t$0",
        "case_clause": "case ${1:pattern}:\n\t$0",
        "function_definition": "def ${1:name}($2):\n\t$0",
        "class_definition": "class ${1:Name}:\n\t$0",
        "import_from_statement": "from ${1:module} import $0",
        "import_statement": "import ${0:module}",
        "return_statement": "return ${0:value}",
        "raise_statement": "raise ${1:ValueError}($0)",
        "assert_statement": "assert ${0:condition}",
    },
    endings=(b"", b": x", b"(): x", b" in x: x", b" import x", b" else x", b"\ndef x(): x", b": x\nfinally: x"),
    decode=decode_source,
    tree=TreeRules(
        spliced=words("argument_list block parenthesized_expression"),
        spelled=words("augmented_assignment binary_operator boolean_operator comparison_operator slice unary_operator"),
        whole=words("string"),
        methods=words("function_definition"),
    ),
)
