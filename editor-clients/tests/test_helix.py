"""Helix, with the set-up that docs/editors.md gives."""

import json
import re
from contextlib import closing

import pytest

from editor import Editor, name_of
from samples import WORDS, Sample
from sandbox import REPOSITORY, Sandbox, program
from terminal import Terminal
from waiting import until

ALONE, WRAPPING = re.findall(r"```toml\n(.*?)```", (REPOSITORY / "docs/editors.md").read_text(), re.S)
_PLAIN = "[editor]\ngutters = []\npopup-border = 'menu'\npreview-completion-insert = false\n"
_PLAIN += "[editor.lsp]\nauto-signature-help = false\n"


class Helix(Editor):
    def __init__(self, sandbox: Sandbox, languages: str) -> None:
        self.sandbox, folder = sandbox, sandbox.home / ".config/helix"
        folder.mkdir(parents=True)
        (folder / "languages.toml").write_text(languages)
        (folder / "config.toml").write_text(_PLAIN)
        self.terminal, self._row = Terminal(sandbox, ["env", program("hx")]), 0
        until(self._status, lambda status: "NOR" in status)

    def close(self) -> None:
        self.terminal.close()

    def begin(self, sample: Sample) -> None:
        self.terminal.press("Escape")
        until(self._status, lambda status: "NOR" in status)
        self._row = sample.place[0] - 1
        self.terminal.type(f":open {sample.file}\r:earlier 999\r{self._row + 1}GA")
        until(self._status, lambda status: "INS" in status and sample.file in status)

    def type(self, text: str) -> None:
        self.terminal.type(text)

    def menu(self) -> list[str]:
        return [name_of(found[1]) for row in self.terminal.screen() if (found := re.search("│(.*)│", row))]

    def accept_first_row(self) -> None:
        self.terminal.press("Tab", "Enter")

    def line(self) -> str:
        return self.terminal.screen()[self._row].strip()

    def _status(self) -> str:
        return self.terminal.screen()[-2]


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    with closing(Helix(Sandbox(tmp_path_factory.mktemp("helix")), ALONE)) as editor:
        yield editor


@pytest.mark.parametrize("typed", WORDS)
def test_menu_keeps_the_servers_order(alone, sample, typed):
    alone.expect_servers_order(sample, typed)


def test_a_row_is_accepted(alone, sample):
    alone.expect_row_to_be_accepted(sample)


def test_wrapping_gives_one_list_without_doubles(sandbox, sample):
    languages = WRAPPING.replace('"c"', f'"{sample.language}"')
    arguments = json.dumps(["--", *sandbox.peer(sample.language)])
    languages = languages.replace('["--", "clangd"]', f"{arguments}\ntimeout = 120")  # jdtls is slow to start
    with closing(Helix(sandbox, languages)) as editor:
        editor.expect_one_merged_list(sample)
