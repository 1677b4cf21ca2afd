"""C."""

from salstm.languages.spec import Language, words

C = Language(
    name="c",
    start_id=2,
    suffixes=(".c", ".h"),
    grammar="tree_sitter_c",
    literals=rb"""(?=[/#"'])(?:(?P<line>//)|(?P<block>/\*)|(?P<quote>["'])"""
    rb"|#[ \t]*(?:(?P<macro>define[ \t]+\w+(?:\([^()\n]*\))?|undef\b)|(?P<message>(?:pragma|error|warning|line)\b)))",
    indented=False,
    keywords=words(
        """auto bool break case char const continue default do double else enum extern false float for goto if inline
        int long register restrict return short signed sizeof static struct switch true typedef union unsigned void
        volatile while"""
    ),
    statement_words=words("break case continue do else for goto if return switch typedef while"),
    joining_words=words("const enum signed struct union unsigned volatile"),
    wrappers=words("translation_unit expression_statement"),
    member_operators=(".", "->"),
)
