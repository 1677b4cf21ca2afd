"""What C and Java share."""

from salstm.languages.spec import words

SNIPPETS = {
    "if_statement": "if (${1:condition}) {\n\t$0\n}",
    "while_statement": "while (${1:condition}) {\n\t$0\n}",
    "for_statement": "for (${1:int i = 0}; ${2:i < count}; ${3:i++}) {\n\t$0\n}",
    "do_statement": "do {\n\t$0\n} while (${1:condition});",
    "return_statement": "return ${0:value};",
}
SWITCH = "switch (${1:value}) {\ncase ${2:first}:\n\t$0\n\tbreak;\n}"

OPERATIONS = words("assignment_expression binary_expression unary_expression update_expression")

ENDINGS = b"", b";", b" x;", b" {}", b" x() {}", b"();", b"(x);", b" : x;", b":"

# After a type: a word that is no such keyword, or the end of type arguments or of an array type.
DECLARATION = (
    rb"(?:\b(?!(?:return|else|case|new|throws?|goto|extends|implements|instanceof|import|struct)\b)\w+"
    rb"|\w>+|\x12\x13) \**\Z"
)
