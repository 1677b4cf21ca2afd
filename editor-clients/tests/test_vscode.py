import json
import os
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from editor import STAR, name_of
from samples import CALL, JAVA, PYTHON, SAMPLES, WORDS, C
from sandbox import Sandbox, program
from vscode_driver import add_peer_extension, launch
from waiting import eventually, until

# Low, so that the tests depend on the best line and not on how sure the model is of it.
EAGER = {"salstm.ghostConfidence": 0.2}


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=["--disable-gpu", "--disable-quic"])


def expect_first_row(editor, name):
    until(editor.menu, lambda menu: menu[:1] == [name], 0)


class TestAlone:
    @pytest.fixture(scope="class")
    @staticmethod
    def editor(browser, tmp_path_factory):
        with launch(browser, Sandbox(tmp_path_factory.mktemp("vscode")), EAGER) as editor:
            yield editor

    @pytest.mark.parametrize("typed", WORDS)
    def test_menu_keeps_the_servers_order(self, editor, sample, typed):
        editor.expect_servers_order(sample, typed)

    def test_a_row_is_accepted(self, editor, sample):
        editor.expect_row_to_be_accepted(sample)

    def test_ghost_text_is_accepted(self, editor, sample):
        editor.expect_ghost_text_to_be_accepted(sample)

    def test_a_closed_pair_stays_closed_once(self, editor):
        editor.after_typing(PYTHON, "check_limits(", lambda: until(editor.ghost_text, "width, height".__eq__, 0))
        editor.accept_ghost_text()
        editor.expect_line(CALL)

    def test_it_is_turned_off_for_one_language(self, editor):
        editor.begin(JAVA)
        editor.status.click()
        editor.page.locator(".quick-input-list").get_by_text("Turn off for java").click()
        editor.expect_state("off")
        editor.begin(JAVA)
        replies = len(editor.sandbox.results())
        editor.after_typing(
            JAVA, "response_b", lambda: expect_first_row(editor, "response_body")
        )  # VS Code's own words
        assert len(editor.sandbox.results()) == replies
        editor.expect_servers_order(PYTHON, "res")
        editor.begin(JAVA)
        editor.command("salstm: Turn On or Off for This Language")
        editor.expect_state("ready")

    def test_restart_and_log(self, editor):
        editor.begin(C)
        starts = editor.sandbox.starts()
        editor.command("salstm: Restart Server")
        until(editor.sandbox.starts, lambda count: count == starts + 1)
        editor.expect_servers_order(C, "res")
        editor.command("salstm: Show Log")
        expect(editor.page.locator(".part.panel")).to_contain_text("Starting")
        editor.command("View: Toggle Panel Visibility")

    def test_an_untitled_buffer(self, editor):
        editor.begin(PYTHON)
        editor.press("Control+Alt+n")
        expect(editor.page.locator(".tab.active")).to_contain_text("Untitled")
        editor.command("Change Language Mode")
        editor.page.get_by_placeholder("Select Language Mode").fill("python")
        editor.page.locator(".quick-input-list").get_by_text("(python)").click()
        editor.expect_state("ready")
        editor.type("import json; json.")
        self.expect_name_that_only_the_server_knows(editor, "dump", "dumps")

    def test_a_notebook_cell_sees_the_cells_before_it(self, editor):
        cells = [
            {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None, "source": [source]}
            for source in ("import json as codec", "codec.")
        ]
        notebook = {"cells": cells, "metadata": {"language_info": {"name": "python"}}, "nbformat": 4}
        (editor.sandbox.project / "notes.ipynb").write_text(json.dumps(notebook))
        editor.open("notes.ipynb")
        editor.page.locator(".notebook-editor .view-line", has_text="codec.").click()
        editor.press("End")
        self.expect_name_that_only_the_server_knows(editor, "load", "loads")

    @staticmethod
    def expect_name_that_only_the_server_knows(editor, typed, name):
        editor.type(typed)

        def ask():
            editor.press("Backspace")
            editor.type(typed[-1])
            until(editor.menu, lambda menu: name in menu, 5)

        eventually(ask)


class TestBesideAnotherExtension:
    @pytest.fixture(scope="class")
    @staticmethod
    def editor(browser, tmp_path_factory):
        sandbox = Sandbox(tmp_path_factory.mktemp("vscode"))
        add_peer_extension(sandbox)
        settings = {
            "peer.commands": {sample.language: sandbox.peer(sample.language) for sample in SAMPLES},
            "salstm.otherExtensions": {sample.language: ["tests.peer"] for sample in SAMPLES},
        }
        with launch(browser, sandbox, EAGER | settings) as editor:
            yield editor

    def test_stars_go_on_top_and_ghost_text_goes_on_from_them(self, editor, sample):
        def accept_star():
            editor.expect_stars_on_top(sample)
            editor.accept_first_row()
            editor.expect_line("check_limits")
            until(editor.ghost_text, f"(width, height){sample.end}".__eq__, 5)

        eventually(accept_star, 120)
        editor.accept_ghost_text()
        editor.expect_line(CALL + sample.end)

    def test_menu_does_not_flicker(self, editor):
        first, selected = f"{STAR}check_limits", editor.page.locator(".suggest-widget.visible .focused .label-name")

        def type_on():
            editor.after_typing(C, "che", lambda: expect_first_row(editor, first))
            for character in "ck_limit":
                editor.type(character)
                assert list(map(name_of, selected.all_text_contents())) == [first]

        eventually(type_on)  # on a loaded machine the server may miss a key's deadline


def test_an_untrusted_workspace_names_no_program_and_the_carried_server_is_installed(browser, sandbox):
    ran, planted = sandbox.root / "ran", sandbox.project / "salstm-lsp"
    sandbox.server.unlink()
    sandbox.server.with_name("python").symlink_to(sys.executable)
    sandbox.script(planted, f"touch '{ran}'")
    sandbox.environment["PATH"] += f"{os.pathsep}{sandbox.project}"
    sandbox.environment["HOME"] = os.environ["HOME"]  # for pip's index and cache
    (sandbox.project / "venv.py").write_text(f"open({str(ran)!r}, 'w')")
    (sandbox.project / ".vscode").mkdir()
    theirs = {"salstm.path": str(planted), "salstm.python": str(planted), "salstm.model": str(planted)}
    (sandbox.project / ".vscode/settings.json").write_text(json.dumps(theirs))
    with launch(browser, sandbox, {"security.workspace.trust.enabled": True}) as editor:
        editor.open(PYTHON.file)
        expect(editor.page.locator(".statusbar")).to_contain_text("Restricted Mode")
        editor.notices().get_by_role("button", name="Install").click()
        editor.expect_state("loading")
        editor.expect_state("(ready|failed)", 300)
        editor.after_typing(PYTHON, "'a'.startsw", lambda: expect_first_row(editor, "startswith"))
    assert not ran.exists()


def test_a_model_cut_short_gives_one_message_and_no_restart(browser, sandbox):
    (sandbox.project / "short.safetensors").write_bytes(b"\x80\0\0\0\0\0\0\0{")
    server = sandbox.server.rename(sandbox.root / "elsewhere")
    with launch(browser, sandbox, {"salstm.path": str(server), "salstm.model": "short.safetensors"}) as editor:
        editor.open(PYTHON.file)
        expect(editor.notices()).to_contain_text("short.safetensors")
        editor.open(C.file)
        editor.expect_state("failed")
        assert editor.notices().count() <= 1
        assert sandbox.starts() == 1
