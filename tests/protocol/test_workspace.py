"""The user's files: which are read, and what is kept of them."""

import pytest
from lsp import CAPABILITIES, NO_DEADLINE, eventually, on_linux

from samples import PYTHON, real_texts

SUFFIXES = ".py", ".c", ".java"


def own(editor, where):
    """The model may add names of its own making, but not these."""
    return {label for label in editor.labels(where) if label.startswith("zq_") and label.endswith("_7x")}


def test_indexing_shows_progress_and_follows_files_and_folders(launch, tmp_path, tmp_path_factory):
    (tmp_path / "a.py").write_text("zq_first_7x = 1")
    (other := tmp_path_factory.mktemp("other")).joinpath("b.py").write_text("zq_other_7x = 1")
    watching = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}
    editor = launch().start(capabilities=CAPABILITIES | watching).indexed()
    assert editor.sent("$/progress")[0]["value"]["kind"] == "begin" and editor.sent("client/registerCapability")
    where = editor.open("print(zq$0")
    eventually(lambda: own(editor, where), {"zq_first_7x"}.__eq__)
    (tmp_path / "a.py").write_text("zq_second_7x = 1")
    editor.notify("workspace/didChangeWatchedFiles", changes=[{"uri": editor.uri("a.py"), "type": 2}])
    eventually(lambda: own(editor, where), {"zq_second_7x"}.__eq__)
    event = {"added": [{"uri": other.as_uri(), "name": "b"}], "removed": [{"uri": tmp_path.as_uri(), "name": "a"}]}
    editor.notify("workspace/didChangeWorkspaceFolders", event=event)
    eventually(lambda: own(editor, where), {"zq_other_7x"}.__eq__)


@pytest.mark.parametrize("root", [None, "home", "a link to home"])
def test_without_a_project_buffers_complete_and_no_folder_is_scanned(launch, tmp_path, root):
    (tmp_path / "a link to home").symlink_to(home := tmp_path / "home")
    home.mkdir()
    for file in (folder / f"a{suffix}" for folder in (tmp_path, home) for suffix in SUFFIXES):
        file.write_text("total_elsewhere = 1;")
    editor = launch(setup=NO_DEADLINE, environment={"HOME": str(home)})
    editor.start(rootUri=root and (tmp_path / root).as_uri())
    for language in "python", "c", "java":
        for name in "untitled:Untitled-1", "home/lone", "file:///c%3A/My%20Code/caf%C3%A9", "git:/a?%7B%7D":
            labels = editor.labels(editor.open("total_price = 1;\nprint(tot$0", name, language))
            assert labels[0] == "total_price" and "total_elsewhere" not in labels
    assert editor.sent("$/progress") == []


@pytest.mark.parametrize("spelling", ["as it should be", "unencoded", "localhost"])
def test_files_as_people_save_and_name_them(launch, tmp_path, spelling):
    (root := tmp_path / "mes données 100%").joinpath("sous dossier").mkdir(parents=True)
    saved = {
        "bom": b"\xef\xbb\xbfzq_bom_7x = 1;\r\n",
        "cr": b"# a // b\rzq_cr_7x = 1;\r",
        "tab": b"if (a) {\n\tzq_tab_7x\t= 1;\n}",
        "legacy": "# coding: cp1252\r# // €\rzq_legacy_7x = 1;".encode("cp1252"),
    }
    for suffix in SUFFIXES:
        for name, data in saved.items():
            (root / "sous dossier" / f"é {name}{suffix}").write_bytes(data)
    (root / "wide.c").write_bytes("int zq_wide_7x;".encode("utf-16"))
    (root / "undeclared.py").write_bytes("\n\nzq_undeclared_7x = 'é'".encode("latin-1"))
    (root / "données.py").write_bytes("# coding: latin-1\r\ndef größe(): ...\r\n".encode("latin-1"))
    uri = {"unencoded": f"file://{root}/", "localhost": f"file://localhost{root.as_uri()[7:]}"}.get(spelling)
    editor = launch(setup=NO_DEADLINE).start(rootUri=(uri := uri or root.as_uri())).indexed()
    for suffix in SUFFIXES:
        assert own(editor, editor.open("zq$0", f"{uri}/main{suffix}")) == {f"zq_{name}_7x" for name in saved}
    for snippet in "from données import $0", "import données\ndonnées.$0":
        assert editor.labels(editor.open(snippet, f"{uri}/main.py")) == ["größe"]
    assert "wide.c holds NUL bytes" in editor.log and "undeclared.py is not in the encoding" in editor.log


def test_a_module_that_is_opened_again_is_read_again(launch):
    editor = launch(setup=NO_DEADLINE).start()
    (editor.root / "tools.py").touch()
    for turn in range(8):
        module = editor.open(f"def zq_{turn}(): ...\n$0", "tools.py")
        assert editor.labels(editor.open("from tools import $0")) == [f"zq_{turn}"]
        editor.shut(module)


SECRETS = {
    ".py": ['TOKEN = "zq-made-up-1234"', "TOKEN = b'zq_made_up'", '"""\nzq_made_up = 1\n"""', "# zq_made_up"],
    ".c": ['char *TOKEN = "zq-made-up-1234";', '#define TOKEN "zq_made_up"', "/* zq_made_up */", "// a \\\nzq_made_up"],
    ".java": ['class A { String TOKEN = "zq-made-up-1234"; }', 'class B { String s = """\nint zq_made_up;\n"""; }'],
}


@on_linux
def test_secrets_of_other_files_are_not_offered_stored_or_logged(launch, tmp_path, tmp_path_factory):
    (tmp_path / ".gitignore").write_text("ignored*\n")
    for suffix, texts in SECRETS.items():
        for name, text in ((f"{kind}{n}", text) for kind in ("kept", "ignored") for n, text in enumerate(texts)):
            (tmp_path / (name + suffix)).write_text(text + "\n")
    before, elsewhere = set(tmp_path.rglob("*")), tmp_path_factory.mktemp("home")
    editor = launch(setup=NO_DEADLINE, environment=dict.fromkeys(["HOME", "TMPDIR", "XDG_CACHE_HOME"], str(elsewhere)))
    editor.start().indexed()
    for suffix, texts in SECRETS.items():
        editor.open("\n".join(texts) + "\n$0", "opened" + suffix)
    editor.rest()
    for suffix in SECRETS:
        for snippet in 'key = "zq$0', 'TOKEN = "zq$0"', "TOKEN = $0", "key = zq$0", "zq_m$0", "import kept0\nkept0.$0":
            where = editor.open(snippet, "main" + suffix)
            said = str([editor.items(where), editor.ghost(where), editor.ghost(where, kind=1)])
            assert "zq_made_up" not in said and "made-up" not in said
    assert editor.log == "" and set(tmp_path.rglob("*")) == before and not list(elsewhere.iterdir())


@on_linux
def test_it_comes_to_rest(editor):
    eventually(lambda: editor.items(editor.type(editor.open(real_texts(PYTHON)[0] + "$0"), "inv")))
    editor.rest()


@on_linux
@pytest.mark.timeout(600)
def test_switching_branches_and_opening_many_documents_leave_nothing_behind(launch, tmp_path):
    files = [tmp_path / f"part{n % 50}" / f"file{n}{SUFFIXES[n % 3]}" for n in range(5000)]
    editor, figures = launch().start(), []
    for turn in range(3):
        name = f"zq_branch{turn % 2}_7x"
        for number, file in enumerate(files):
            file.parent.mkdir(exist_ok=True)
            file.write_text(f"{name} = value_{number}(other, {turn % 2});\n" * 10)
        editor.notify("workspace/didChangeWatchedFiles", changes=[{"uri": file.as_uri(), "type": 2} for file in files])
        for where in [editor.open(file.read_text() + "$0", file.as_uri()) for file in files[:500]]:
            editor.shut(where)
        where = editor.open("zq$0")
        editor.rest()
        eventually(lambda where=where: own(editor, where), {name}.__eq__)
        figures.append((editor.figure("Threads"), editor.figure("VmRSS")))
    assert figures[0][0] == figures[2][0] <= 8 and figures[2][1] < figures[1][1] + 15_000
