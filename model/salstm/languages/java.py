"""Java."""

from salstm.languages.spec import Language, words

JAVA = Language(
    name="java",
    start_id=3,
    suffixes=(".java",),
    grammar="tree_sitter_java",
    literals=rb"""(?=[/"'])(?:(?P<line>//)|(?P<block>/\*)|(?P<quote>"{3}|"|'))""",
    indented=False,
    keywords=words(
        """abstract assert boolean break byte case catch char class continue default do double else enum extends false
        final finally float for if implements import instanceof int interface long native new null package private
        protected public record return short static super switch synchronized this throw throws transient true try var
        void volatile while yield"""
    ),
    statement_words=words("break case continue do else for if import private protected public return throw try while"),
    joining_words=words("final instanceof new"),
    wrappers=words("program expression_statement"),
    member_operators=(".", "::"),
)
