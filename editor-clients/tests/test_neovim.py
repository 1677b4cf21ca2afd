import json
import shutil
import subprocess
from contextlib import ExitStack, closing

import pytest

from neovim_driver import ENABLE, KEYS, Neovim
from samples import CALL, PYTHON, WORDS, C
from sandbox import REPOSITORY, Sandbox
from waiting import eventually, until

# Low, so that the tests depend on the best line and not on how sure the model is of it.
EAGER = "vim.lsp.config('salstm', { settings = { salstm = { ghostConfidence = 0.2 } } })\n"


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    with closing(Neovim(Sandbox(tmp_path_factory.mktemp("neovim")), KEYS + EAGER + ENABLE)) as editor:
        yield editor
        assert editor.api.vvars["errmsg"] == ""


@pytest.fixture
def start(sandbox):
    with ExitStack() as stack:
        yield lambda *config: stack.enter_context(closing(Neovim(sandbox, *config)))


def other_server(sandbox, sample, *, as_function=False):
    command = f"vim.json.decode([==[{json.dumps(sandbox.peer(sample.language))}]==])"
    if as_function:
        command = f"function(dispatchers) return vim.lsp.rpc.start({command}, dispatchers) end"
    fields = f"cmd = {command}, filetypes = {{ '{sample.language}' }}, root_markers = {{ '.git' }}"
    return f"vim.lsp.config('other', {{ {fields} }})\n"


@pytest.mark.parametrize("typed", WORDS)
def test_menu_keeps_the_servers_order(alone, sample, typed):
    alone.expect_servers_order(sample, typed)


def test_menu_keeps_the_order_with_fuzzy_matching_on(start):
    start("vim.o.completeopt = 'menu,fuzzy'\n" + ENABLE).expect_servers_order(PYTHON, "res")


def test_a_row_is_accepted(alone, sample):
    alone.expect_row_to_be_accepted(sample)


def test_menu_opens_after_a_dot_and_widens_after_backspace(alone):
    alone.after_typing(PYTHON, "'a'.", lambda: until(alone.menu, lambda menu: len(menu) > 5, 0))

    def delete():
        alone.after_typing(PYTHON, "resp", lambda: until(alone.menu, lambda menu: menu and "result" not in menu, 0))
        alone.terminal.press("BSpace")
        until(alone.menu, lambda menu: "result" in menu, 5)

    eventually(delete)


def test_ghost_text_is_accepted(alone, sample):
    alone.expect_ghost_text_to_be_accepted(sample)


def test_ghost_text_is_accepted_word_by_word(alone):
    alone.bring_up_ghost_text(PYTHON)
    for line in ("check_limits", "check_limits(width", "check_limits(width, height", CALL):
        alone.terminal.press("C-f")
        alone.expect_line(line)


@pytest.mark.parametrize(("key", "line"), [("i", CALL), ("q", "check_lq")])
def test_typing_and_accepting_at_once_takes_no_stale_text(alone, key, line):
    alone.bring_up_ghost_text(PYTHON)
    alone.terminal.press(key, "C-l", "#")
    alone.expect_line(line + "#")


def test_ghost_text_is_dismissed(alone):
    alone.bring_up_ghost_text(PYTHON)
    alone.terminal.press("C-b", "C-l", "#")
    alone.expect_line("check_l#")


def test_a_closed_pair_stays_closed_once(start):
    editor = start(KEYS + EAGER + ENABLE + "vim.keymap.set('i', '(', '()<C-g>U<Left>')")
    editor.after_typing(PYTHON, "check_limits(w", lambda: until(editor.ghost_text, "idth, height".__eq__, 0))
    editor.accept_ghost_text()
    editor.expect_line(CALL)


def test_stars_go_on_top_of_a_second_servers_rows(start, sandbox, sample):
    editor = start(KEYS + EAGER + other_server(sandbox, sample) + "vim.lsp.enable('other')\n" + ENABLE)
    editor.expect_stars_on_top(sample)
    editor.expect_ghost_text_to_be_accepted(sample)


def test_wrapping_gives_one_list_without_doubles(start, sandbox, sample):
    other = other_server(sandbox, sample, as_function=sample.language == "java")
    editor = start(KEYS + other + "require('salstm').wrap('other')\n" + EAGER + ENABLE)
    editor.expect_one_merged_list(sample)
    editor.expect_ghost_text_to_be_accepted(sample)
    assert editor.lua("#vim.lsp.get_clients()") == 1


def test_menu_does_not_flicker_with_two_servers(start, sandbox):
    editor = start(other_server(sandbox, C) + "require('salstm').wrap('other')")

    def type_on():
        editor.after_typing(C, "che", lambda: until(editor.menu, lambda menu: menu[:1] == ["check_limits"], 0))
        for length in range(4, len("check_limits")):
            editor.type(CALL[length - 1])
            editor.expect_line(CALL[:length])
            assert editor.api.funcs.complete_info(["pum_visible", "selected"]) == {"pum_visible": 1, "selected": -1}

    eventually(type_on)  # on a loaded machine the server may miss a key's deadline


def test_no_key_is_taken(start):
    editor = start(
        "vim.keymap.set('i', '<Tab>', 'TAB')\n"
        "vim.g.own = vim.tbl_map(function(map) return map.lhs end, vim.api.nvim_get_keymap('i'))\n" + EAGER + ENABLE
    )
    editor.bring_up_ghost_text(PYTHON)
    editor.terminal.press("Tab")
    editor.expect_line("check_lTAB")
    maps = editor.api.api.get_keymap("i") + editor.api.current.buffer.api.get_keymap("i")
    assert {key["lhs"] for key in maps if not key["lhs"].startswith("<Plug>")} == set(editor.api.vars["own"])


def test_the_menu_can_be_left_to_another_plugin(start):
    editor = start("vim.g.salstm = { popup = false }\n" + EAGER + ENABLE)
    editor.bring_up_ghost_text(PYTHON)
    assert editor.menu() == []
    assert editor.sandbox.latest_items() == []


def health(editor):
    editor.api.command("checkhealth salstm")
    return until(lambda: "\n".join(editor.api.current.buffer), lambda text: "OK" in text or "ERROR" in text)


def test_it_installs_with_vim_pack_and_has_health_and_help(start, sandbox):
    origin = sandbox.root / "salstm"
    for folder in ("lua", "plugin", "editor-clients/neovim"):
        shutil.copytree(REPOSITORY / folder, origin / folder)
    for words in (["init"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Copy"]):
        subprocess.run(["git", *words], cwd=origin, env=sandbox.environment, check=True, capture_output=True)
    editor = start(ENABLE, f"vim.pack.add({{ 'file://{origin}' }}, {{ confirm = false }})")
    editor.expect_servers_order(PYTHON, "res")
    editor.open(PYTHON.file)
    report = health(editor)
    assert "Nothing is wrong." in report
    assert "ERROR" not in report
    editor.api.command("help salstm-keys")
    assert editor.api.funcs.expand("%:t") == "salstm.txt"


def test_a_missing_server_gives_one_message(start):
    editor = start("vim.lsp.config('salstm', { cmd = { 'no-such-server' } })\n" + ENABLE)
    editor.open(PYTHON.file)
    editor.open(C.file)
    assert until(editor.messages).count("Cannot find no-such-server. Run `make install`") == 1
    assert "Cannot find the server" in health(editor)


def test_a_missing_model_gives_one_message_and_no_restart(start, sandbox):
    editor = start("vim.lsp.config('salstm', { settings = { salstm = { model = '/no/model' } } })\n" + ENABLE)
    editor.open(PYTHON.file)
    until(lambda: editor.lua("require('salstm').status()"), "failed".__eq__)
    editor.open(C.file)
    assert len([line for line in until(editor.messages).splitlines() if "/no/model" in line]) == 1
    assert sandbox.starts() == 1
