"""Small data sets for the paper's tasks."""

import itertools
import json

NAMES = ["count", "size", "total", "level", "width", "depth", "limit", "score", "speed", "price"]
BODIES = {
    "sum": "int {a} = 0;\n\tfor (int i = 0; i < {b}; i++) {a} += i;\n\treturn {a};",
    "larger": "int {a} = 7;\n\tif ({a} > {b}) return {a};\n\treturn {b};",
    "échos": 'int {a} = 1;\n\twhile ({b}--) printf("%d\\n", {a});\n\treturn 0;',
}
RECIPE = "[network]\nwidth = 24\n[training]\nbatch = 8\nlearning_rate = 0.02\nwarmup_steps = 3\nvalidations = 1\n"


def c_program(label, a="first", b="second"):
    return f"int f(int {b})\n{{\n\t{BODIES[label].format(a=a, b=b)}\n}}\n"


def labelled():
    pairs = list(itertools.permutations(NAMES[:5], 2))
    return [{"code": c_program(label, *pair), "label": label} for label in BODIES for pair in pairs]


def summarized(kinds=("int", "long", "float", "short", "byte", "char")):
    rows = []
    for kind, name in itertools.product(kinds, NAMES[:4]):
        title = name.title()
        rows.append({"code": f"public {kind} get{title}() {{ return {name}; }}", "summary": f"Returns the {name}."})
        rows.append({"code": f"void set{title}({kind} x) {{ {name} = x; }}", "summary": f"sets the {name} to x"})
    return rows


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
