import pytest

from salstm.languages import LANGUAGES
from salstm_lsp.engine.kinds import Kind
from samples import real_texts

USERS = "def get_user_name(user):\n    return user.name\n\n\ndef guess():\n    pass\n\n\n"


@pytest.mark.parametrize(
    ("name", "snippet", "first"),
    [
        (
            "a.py",
            "class A:\n    def __init__(self, owner, price):\n        self.owner = owner\n        self.price = $0",
            "price",
        ),
        ("a.py", "for index, line in enumerate(lines):\n    print(index, $0)", "line"),
        ("a.py", "items = []\nfor n in range(9):\n    items.$0", "append"),
        ("a.c", "struct p { int left; int right; };\nvoid f(struct p *p) {\n    p->left = 0;\n    p->$0\n}", "right"),
        ("A.java", "class A {\n    int size;\n    void setSize(int size) {\n        this.$0\n    }\n}", "size"),
        ("A.java", "class A {\n    void f() {\n        System.out.$0\n    }\n}", "println"),
        ("a.py", "größe = 1\nprint(grö$0", "größe"),
    ],
)
def test_the_likely_name_comes_first(bench, name, snippet, first):
    assert bench.labels(snippet, name)[0] == first


@pytest.mark.parametrize("typed", ["gun", "getun", "GUN", "GET_U", "get_user_na"])
def test_either_case_and_initials_find_a_name(bench, typed):
    assert "get_user_name" in bench.labels(USERS + f"print({typed}$0")[:2]


def test_initials_of_camel_case(bench):
    assert "getUserName" in bench.labels("class A {\n  int getUserName() { return gun$0 }\n}", "A.java")[:2]


def test_only_what_fits_is_listed(bench):
    labels = bench.labels(USERS + "print(get_$0")
    assert labels and all(label.lower().startswith("get_") for label in labels)


def test_names_below_the_cursor_count(bench):
    assert bench.labels("def main():\n    zq$0\n\n\ndef zq_frobnicate():\n    pass\n")[0] == "zq_frobnicate"


def test_a_name_being_declared_may_be_new(bench):
    snippet = "class A:\n    def get_width(self):\n        return self.width\n\n    def set_width(self, width):\n"
    snippet += "        self.width = width\n\n    def get_height(self):\n        return self.height\n\n    def $0"
    assert bench.labels(snippet)[0] == "set_height"


def test_the_word_being_typed_is_not_offered_for_itself(bench):
    assert "zqx" not in bench.labels("zqx_total = 1\nprint(zqx$0)")


def test_k_limits_the_list_and_probabilities_fall(bench):
    items = bench.items(USERS + "$0", limit=4)
    shares = [item.probability for item in items]
    assert len(items) == 4 and shares == sorted(shares, reverse=True) and 0 < sum(shares) <= 1


@pytest.mark.parametrize(
    ("name", "snippet", "kinds"),
    [
        (
            "a.py",
            "import zq_mod\nZQ_MAX = 1\nclass Zq:\n    pass\ndef zq_run(zq_arg):\n    print(zq$0)",
            {
                "zq_mod": Kind.MODULE,
                "ZQ_MAX": Kind.CONSTANT,
                "Zq": Kind.CLASS,
                "zq_run": Kind.FUNCTION,
                "zq_arg": Kind.VARIABLE,
            },
        ),
        (
            "a.py",
            "class A:\n    def zq_go(self, zq_size):\n        self.zq_size = zq_size\n        self.zq$0",
            {"zq_go": Kind.METHOD, "zq_size": Kind.FIELD},
        ),
        (
            "a.c",
            "#define zq_max 1\nenum { zq_red };\nstruct zq_box;\nint *zq_make(int *zq_in) {\n    zq$0;\n}",
            {
                "zq_max": Kind.CONSTANT,
                "zq_red": Kind.ENUM_MEMBER,
                "zq_box": Kind.STRUCT,
                "zq_make": Kind.FUNCTION,
                "zq_in": Kind.VARIABLE,
            },
        ),
        (
            "A.java",
            "interface ZqShape {}\nenum ZqSide {}\n"
            "class A {\n  int zqSize;\n  void zqRun(int zqArg) {\n    zq$0;\n  }\n}",
            {
                "ZqShape": Kind.INTERFACE,
                "ZqSide": Kind.ENUM,
                "zqSize": Kind.FIELD,
                "zqRun": Kind.METHOD,
                "zqArg": Kind.VARIABLE,
            },
        ),
        ("a.py", "def f():\n    retu$0", {"return": Kind.KEYWORD}),
    ],
)
def test_kinds_are_true(bench, name, snippet, kinds):
    assert kinds.items() <= {item.label: item.kind for item in bench.items(snippet, name)}.items()


@pytest.mark.parametrize(
    ("name", "snippet"),
    [
        ("a.py", 'total = 1\n"""$0'),
        ("a.py", "total = 1\n# all done.$0"),
        ("a.py", "total = 1\nx = 'tot$0'"),
        ("a.py", "total = 3.$0"),
        ("a.py", "total = 0x$0"),
        ("a.c", "int total;\n/* see above.$0"),
        ("a.c", 'int total;\n#define NAME "tot$0'),
        ("A.java", "class A { // tot$0\n}"),
    ],
)
def test_nothing_is_offered_in_prose_or_numbers(bench, name, snippet):
    assert bench.labels(snippet, name) == []


def test_a_field_of_an_f_string_is_code(bench):
    assert "name" in bench.labels('def f(user):\n    user.name = 1\n    return f"{user.$0}"')[:2]


def test_a_bracket_left_open_far_above_does_not_spoil_the_rest(bench):
    text = real_texts(LANGUAGES["python"])[0].replace(
        "product.unit_price * product.quantity", "product.unit_price * $0"
    )
    cursor = bench.at(text.replace('is already listed")', 'is already listed"'))
    assert bench.engine.stack(cursor)[1:] == [
        "def total_value(self) -> float:",
        "for product in self.products.values():",
    ]
    assert bench.engine.popup(cursor, 5).items[0].label == bench.labels(text)[0]


@pytest.mark.parametrize(
    ("name", "snippet", "node"),
    [
        ("a.py", "import os\nimport re\n$0", "import_statement"),
        ("a.py", "class A:\n    def f(self):\n        return 1\n\n    $0", "function_definition"),
        ("a.py", "try:\n    run()\n$0", "except_clause"),
        ("a.c", "int f(void)\n{\n    char *p;\n\n    p = malloc(4);\n    $0", "if_statement"),
        ("A.java", "class A {\n    int size;\n\n    int getSize() {\n        $0", "return_statement"),
    ],
)
def test_the_next_node_is_predicted_and_offered_as_a_snippet(bench, name, snippet, node):
    nodes = bench.engine.nodes(bench.at(snippet, name))
    assert nodes[0][0] == node and sum(share for _, share in nodes) == pytest.approx(1, abs=1e-3)
    offered = [item.node for item in bench.items(snippet, name, snippets=True) if item.snippet]
    assert offered[0] == node and offered == [kind for kind, _ in nodes if kind in offered]


def test_snippets_stand_only_at_the_start_of_a_statement_and_use_the_files_indent(bench):
    assert not any(item.snippet for item in bench.items("x = i$0", snippets=True))
    items = bench.items("def f(x):\n  x = 1\n  if$0", snippets=True)
    assert [item.snippet for item in items if item.snippet] == ["if ${1:condition}:\n  $0"]


def test_every_snippet_is_for_a_node_that_the_model_predicts(runtime):
    for name, language in LANGUAGES.items():
        assert set(language.snippets) <= set(runtime.config.nodes[name])
