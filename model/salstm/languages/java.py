"""Java."""

from salstm.languages import c_family
from salstm.languages.spec import Language, TreeRules, words

_DEFINITIONS = """
(class_declaration name: (identifier) @class)
(record_declaration name: (identifier) @class)
(interface_declaration name: (identifier) @interface)
(annotation_type_declaration name: (identifier) @interface)
(enum_declaration name: (identifier) @enum)
(enum_constant name: (identifier) @enum_member)
(method_declaration name: (identifier) @method)
(field_declaration (variable_declarator name: (identifier) @field))
(constant_declaration (variable_declarator name: (identifier) @constant))
(local_variable_declaration (variable_declarator name: (identifier) @variable))
(formal_parameter name: (identifier) @variable)
(catch_formal_parameter name: (identifier) @variable)
(enhanced_for_statement name: (identifier) @variable)
(resource name: (identifier) @variable)
(lambda_expression parameters: (identifier) @variable)
(inferred_parameters (identifier) @variable)
"""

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
    definitions=_DEFINITIONS,
    declaration=c_family.DECLARATION,
    member_operators=(b".", b"::"),
    library={
        "class": words(
            """ArrayList Arrays Boolean Byte Character Class Collections Deprecated Double Exception Float HashMap
            HashSet IOException IllegalArgumentException IllegalStateException IndexOutOfBoundsException Integer
            InterruptedException Long Math NullPointerException Number NumberFormatException Object Objects Optional
            Override RuntimeException Short String StringBuilder SuppressWarnings System Thread Throwable
            UnsupportedOperationException Void"""
        ),
        "interface": words("AutoCloseable CharSequence Collection Comparable Iterable Iterator List Map Runnable Set"),
        "method": words(
            """abs add addAll append asList charAt clear close collect compareTo contains containsKey currentTimeMillis
            endsWith entrySet equals equalsIgnoreCase filter forEach format get getClass getKey getMessage getName
            getOrDefault getValue hasNext hashCode indexOf isEmpty iterator join keySet length map max min next of
            parseInt parseLong print printStackTrace printf println put putAll remove replace requireNonNull run set
            size sort split startsWith stream substring toArray toList toLowerCase toString toUpperCase trim valueOf
            values"""
        ),
        "field": words("MAX_VALUE MIN_VALUE err length out"),
        "module": words("java javax"),
    },
    snippets={
        **c_family.SNIPPETS,
        "switch_expression": c_family.SWITCH,
        "enhanced_for_statement": "for (${1:var} ${2:item} : ${3:items}) {\n\t$0\n}",
        "try_statement": "try {\n\t$1\n} catch (${2:Exception} e) {\n\t$0\n}",
        "throw_statement": "throw new ${1:IllegalStateException}($0);",
        "method_declaration": "public ${1:void} ${2:name}($3) {\n\t$0\n}",
        "field_declaration": "private ${1:Type} ${2:name};",
        "class_declaration": "class ${1:Name} {\n\t$0\n}",
        "import_declaration": "import ${0:name};",
    },
    endings=(*c_family.ENDINGS, b" void x() {}", b" class X {}", b" finally {}"),
    tree=TreeRules(
        spliced=words("expression_statement parenthesized_expression"),
        spelled=c_family.OPERATIONS | words("modifiers"),
        whole=words("string_literal"),
        methods=words("constructor_declaration method_declaration"),
        frame=(b"class X {\n", b"\n}"),
    ),
)
