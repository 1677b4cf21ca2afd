import numpy as np
import pytest

from salstm.errors import SalstmError
from salstm.languages import LANGUAGES
from salstm.paper.batches import in_batches, pad, shuffled_by_length, tree_of
from salstm.paper.trees import flatten, text_of
from salstm.paper.words import UNKNOWN, Words
from salstm.training.recurrence import pop_sources


def stream(code, language="python", **options):
    return " ".join(flatten(code, LANGUAGES[language], **options))


def test_the_while_example_of_the_paper():
    spelled = stream("while i < 10:\n    print(i)\n")
    assert spelled == (
        "module ⟨ while_statement ⟨ comparison_operator ⟨ identifier('i') token('<') integer('10') ⟩ "
        "expression_statement ⟨ call ⟨ identifier('print') identifier('i') ⟩ ⟩ ⟩ ⟩"
    )
    theirs = {"module": "Module", "while_statement": "While", "comparison_operator": "Compare", "identifier": "Name"}
    theirs |= {"token('<')": "Lt", "integer('10')": "Num", "expression_statement": "Expr", "call": "Call"}
    for ours, name in theirs.items():
        spelled = spelled.replace(ours, name)
    assert spelled == "Module ⟨ While ⟨ Compare ⟨ Name('i') Lt Num ⟩ Expr ⟨ Call ⟨ Name('print') Name('i') ⟩ ⟩ ⟩ ⟩"


def test_a_while_loop_in_c():
    assert stream("while (i < 10) { i++; }", "c") == (
        "translation_unit ⟨ while_statement ⟨ binary_expression ⟨ identifier('i') token('<') number_literal('10') ⟩ "
        "compound_statement ⟨ update_expression ⟨ identifier('i') token('++') ⟩ ⟩ ⟩ ⟩"
    )


def test_a_lone_java_constructor():
    assert stream("public A() { while (on) run(); }", "java", method=True) == (
        "constructor_declaration ⟨ modifiers('public') identifier('A') formal_parameters('( )') constructor_body ⟨ "
        "while_statement ⟨ identifier('on') method_invocation ⟨ identifier('run') argument_list('( )') ⟩ ⟩ ⟩ ⟩"
    )


@pytest.mark.parametrize(
    ("language", "clean", "saved"),
    [
        ("python", "if a:\n    b(1)\n", "\ufeff# why\r\nif a:  # note\r\n\tb( \\\r\n1 )\r\n"),
        ("c", "void f() {}", "/* a */ void f( ) {\r // nothing\r}"),
        ("java", "class A { int b; }", "/** A. */\r\nclass A\r\n{\r\n\tint b; // c\r\n}"),
    ],
)
def test_layout_and_comments_leave_no_trace(language, clean, saved):
    assert stream(saved, language) == stream(clean, language) != ""


@pytest.mark.parametrize("language", LANGUAGES)
def test_operators_and_their_order_count(language):
    assert len({stream(code, language) for code in ("x=a+b*c;", "x=(a+b)*c;", "x=a-b*c;", "x+=a+b*c;")}) == 4


@pytest.mark.parametrize("code", ["int f( { return ; }}} @", "x = " + "[" * 5000 + "1" + "]" * 5000, 'a = "⟩"'])
@pytest.mark.parametrize("language", LANGUAGES)
def test_brackets_balance_in_broken_and_deep_code(code, language):
    words = list(flatten(code, LANGUAGES[language]))
    depths = np.cumsum([(word == "⟨") - (word == "⟩") for word in words])
    assert (depths.min(), depths[-1]) == (0, 0)


def test_nesting_that_would_crash_the_parser_is_refused():
    with pytest.raises(SalstmError, match="levels of indentation"):
        stream("".join(" " * depth + "if a:\n" for depth in range(600)) + " " * 600 + "'s'\n")


def test_text_of_a_terminal():
    assert list(map(text_of, ["string(''('')", "call", "⟨"])) == ["'('", None, None]


def test_brackets_drive_the_stack_and_spell_the_tree():
    words = Words(["a", "b"])
    ids = pad([words.encode(text.split()) for text in ("a ⟨ b ⟨ z ⟩ a ⟩", "b ⟨ a")])
    assert ids[0, 4] == UNKNOWN
    assert pop_sources(ids)[0, [5, 7]].tolist() == [2, 0]
    levels, parents = tree_of(ids)
    assert [level.tolist() for level in levels] == [[0, 8], [2, 6, 10], [4]]
    assert parents[:11].tolist() == [-1, 0, 0, 2, 2, 0, 0, -1, -1, 8, 8]


def test_an_epoch_holds_every_example_in_batches_of_like_length():
    lengths = np.random.default_rng(0).integers(1, 500, 1001)
    order = shuffled_by_length(lengths, 8, [0])
    assert set(order) == set(range(1001))
    assert np.ptp(lengths[order].reshape(-1, 8), axis=1).mean() < 30


def test_batched_results_keep_their_order():
    lengths = [3, 20_000, 9000, 1, 7000]
    assert in_batches(lambda rows: list(map(len, rows)), [np.zeros(size) for size in lengths]) == lengths
