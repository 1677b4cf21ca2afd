"""C."""

from salstm.languages import c_family
from salstm.languages.spec import Language, TreeRules, words

_DEFINITIONS = """
(function_declarator declarator: (identifier) @function)
(preproc_function_def name: (identifier) @function)
(preproc_def name: (identifier) @constant)
(enumerator name: (identifier) @enum_member)
(struct_specifier name: (type_identifier) @struct)
(union_specifier name: (type_identifier) @struct)
(enum_specifier name: (type_identifier) @enum)
(type_definition declarator: (type_identifier) @class)
(pointer_declarator declarator: [(identifier) @variable (field_identifier) @field (type_identifier) @class])
(array_declarator declarator: [(identifier) @variable (field_identifier) @field])
(field_declaration declarator: (field_identifier) @field)
(declaration declarator: (identifier) @variable)
(init_declarator declarator: (identifier) @variable)
(parameter_declaration declarator: (identifier) @variable)
"""

C = Language(
    name="c",
    start_id=2,
    suffixes=(".c", ".h"),
    grammar="tree_sitter_c",
    literals=rb"""(?=[/#"'])(?:(?P<line>//)|(?P<block>/\*)|(?P<quote>["'])"""
    rb"|#[ \t]*(?:(?P<macro>define[ \t]+\w+(?:\((?:[^()\n\\]|\\\n)*+\)?)?|undef\b)"
    rb"|(?P<message>(?:pragma|error|warning|line)\b)))",
    indented=False,
    keywords=words(
        """auto bool break case char const continue default do double else enum extern false float for goto if inline
        int long register restrict return short signed sizeof static struct switch true typedef union unsigned void
        volatile while"""
    ),
    statement_words=words("break case continue do else for goto if return switch typedef while"),
    joining_words=words("const enum signed struct union unsigned volatile"),
    wrappers=words("translation_unit expression_statement"),
    definitions=_DEFINITIONS,
    declaration=c_family.DECLARATION,
    member_operators=(b".", b"->"),
    library={
        "function": words(
            """abort abs assert atof atoi atol bsearch calloc ceil close cos exit exp fabs fclose feof ferror fflush
            fgetc fgets floor fopen fprintf fputc fputs fread free fscanf fseek ftell fwrite getchar getenv isalnum
            isalpha isdigit islower isspace isupper log main malloc memchr memcmp memcpy memmove memset offsetof open
            perror pow printf putchar puts qsort rand read realloc scanf sin snprintf sprintf sqrt srand sscanf strcat
            strchr strcmp strcpy strdup strerror strlen strncat strncmp strncpy strrchr strstr strtod strtok strtol
            strtoul time tolower toupper va_arg va_end va_start vfprintf vsnprintf write"""
        ),
        "class": words(
            """FILE int8_t int16_t int32_t int64_t intptr_t off_t ptrdiff_t size_t ssize_t time_t uint8_t uint16_t
            uint32_t uint64_t uintptr_t va_list wchar_t"""
        ),
        "constant": words(
            "EOF EXIT_FAILURE EXIT_SUCCESS INT_MAX INT_MIN NULL SEEK_END SEEK_SET SIZE_MAX __FILE__ __LINE__"
        ),
        "variable": words("errno stderr stdin stdout"),
        "keyword": words("define defined elif endif ifdef ifndef include pragma undef"),
    },
    snippets={
        **c_family.SNIPPETS,
        "switch_statement": c_family.SWITCH,
        "case_statement": "case ${1:value}:\n\t$0\n\tbreak;",
        "type_definition": "typedef struct {\n\t$0\n} ${1:name};",
        "struct_specifier": "struct ${1:name} {\n\t$0\n};",
    },
    endings=(*c_family.ENDINGS, b"\n#endif"),
    tree=TreeRules(
        spliced=words("argument_list expression_statement parenthesized_expression"),
        spelled=c_family.OPERATIONS | words("field_expression pointer_expression sized_type_specifier"),
        whole=words("char_literal string_literal"),
        methods=words("function_definition"),
    ),
)
