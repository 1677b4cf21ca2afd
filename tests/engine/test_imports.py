import pytest

from salstm_lsp.engine.kinds import Kind

PACKAGE = {
    "pkg/__init__.py": "from .core import *\nfrom . import tools as kit\nVERSION = 1\n",
    "pkg/core.py": "__all__ = ['Engine']\nclass Engine:\n    def start(self): ...\ndef hidden(): ...\n",
    "pkg/tools.py": "import os\ntry:\n    def hammer(nail): ...\nexcept ImportError:\n    saw = drill = None\n",
    "elsewhere.py": "def hamster(): ...\n",
}


@pytest.mark.parametrize(
    ("name", "snippet", "expected"),
    [
        ("main.py", "import pkg\npkg.$0", "Engine VERSION core kit tools"),
        ("main.py", "import pkg.tools as t\nt.$0", "drill hammer os saw"),
        ("main.py", "import pkg\npkg.kit.ham$0", "hammer"),
        ("main.py", "from pkg import tools\ntools.$0", "drill hammer os saw"),
        ("main.py", "from pkg.core import $0", "Engine __all__ hidden"),
        ("main.py", "from pkg.tools import (\n    saw,  # sharp\n    h$0", "hammer"),
        ("main.py", "import pkg.$0", "core tools"),
        ("pkg/new.py", "from .tools import h$0", "hammer"),
        ("pkg/new.py", "from . import core\ncore.E$0", "Engine"),
    ],
)
def test_a_module_of_the_workspace_offers_just_what_it_has(bench, name, snippet, expected):
    bench.project(PACKAGE)
    assert sorted(bench.labels(snippet, name)) == expected.split()


@pytest.mark.parametrize(
    ("snippet", "label", "kind"),
    [
        ("from math import sq$0", "sqrt", Kind.FUNCTION),
        ("import os\nos.path.splite$0", "splitext", Kind.FUNCTION),
        ("import collections as c\nc.Ord$0", "OrderedDict", Kind.CLASS),
        ("import sys\nsys.getrec$0", "getrecursionlimit", Kind.FUNCTION),
        ("import asyncio\nasyncio.gath$0", "gather", Kind.FUNCTION),
        ("import zoneinf$0", "zoneinfo", Kind.MODULE),
    ],
)
def test_the_standard_library(bench, snippet, label, kind):
    first = bench.items(snippet)[0]
    assert (first.label, first.kind) == (label, kind)


def test_the_projects_environment_is_read_and_never_run(bench):
    trap = f"open({str(bench.root / 'ran')!r}, 'w')\n"
    site = ".venv/lib/python3.12/site-packages"
    files = {f"{site}/zqlib/__init__.py": trap + "def zq_fetch(): ...\n", f"{site}/trap.pth": "import os; " + trap}
    bench.project({".venv/pyvenv.cfg": "", ".venv/bin/python": "#!/bin/sh\ntouch ran\n", **files})
    assert bench.labels("import zqlib\nzqlib.$0") == ["zq_fetch"]
    assert "zqlib" in bench.labels("import zq$0")
    assert not (bench.root / "ran").exists()


def test_modules_that_import_each_other(bench):
    bench.project({"a.py": "from b import *\nzq_a = 1\n", "b.py": "from a import *\nzq_b = 1\n"})
    assert sorted(bench.labels("import a\na.zq$0")) == ["zq_a", "zq_b"]


def test_a_modules_unsaved_buffer_counts(bench):
    bench.project(PACKAGE)
    bench.at("def unsaved(): ...\n$0", "pkg/tools.py")
    assert bench.labels("from pkg.tools import $0") == ["unsaved"]


def test_includes(bench):
    bench.project({"src/list.h": "", "src/list.c": "", "include/net/socket.h": ""})
    assert bench.labels('#include "li$0"', "src/main.c") == ["list.h"]
    assert bench.labels('#include "ne$0', "src/main.c") == ["net/"]
    assert bench.labels('#include "net/$0', "src/main.c") == ["socket.h"]
    assert bench.labels("#include <stdio.$0", "src/main.c") == ["stdio.h"]
    assert bench.engine.popup(bench.at("#include <sys/st$0", "src/main.c"), 5).start == len("#include <sys/")


def test_java_imports(bench):
    shape = "package com.shop.model;\npublic class Shape {\n  public static int zqSides(int local) { return 0; }\n}"
    bench.project({"src/com/shop/model/Shape.java": shape, "src/com/shop/model/deep/Well.java": "class Well {}"})
    assert sorted(bench.labels("import com.shop.model.$0", "src/Main.java")) == ["Shape", "deep"]
    assert bench.labels("import com.shop.$0", "src/Main.java")[0] == "model"
    assert bench.labels("import static com.shop.model.Shape.$0", "src/Main.java")[0] == "zqSides"
