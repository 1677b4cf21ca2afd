"""Neovim in a terminal. Keys go in and the menu and ghost text come out through the terminal."""

import pynvim

from editor import GhostEditor, name_of
from samples import Sample
from sandbox import REPOSITORY, Sandbox, program
from terminal import Terminal
from waiting import until

KEYS = """
vim.keymap.set('i', '<C-l>', '<Plug>(salstm-accept-line)')
vim.keymap.set('i', '<C-f>', '<Plug>(salstm-accept-word)')
vim.keymap.set('i', '<C-b>', '<Plug>(salstm-dismiss)')
"""
ENABLE = "vim.lsp.enable('salstm')\n"


class Neovim(GhostEditor):
    def __init__(self, sandbox: Sandbox, config: str, plugin: str = f"vim.opt.rtp:prepend([[{REPOSITORY}]])") -> None:
        self.sandbox, init = sandbox, sandbox.home / ".config/nvim/init.lua"
        init.parent.mkdir(parents=True)
        init.write_text(f"vim.o.swapfile = false\nvim.o.signcolumn = 'no'\nvim.o.cmdheight = 6\n{plugin}\n{config}")
        self.terminal = Terminal(sandbox, [program("nvim"), "--listen", "$SOCKETS/nvim"])
        until((self.terminal.sockets / "nvim").exists)
        self.api = pynvim.attach("socket", path=str(self.terminal.sockets / "nvim"))
        until(lambda: self.api.vvars["vim_did_enter"])

    def close(self) -> None:
        self.terminal.close()
        self.api.close()

    def lua(self, expression: str):
        return self.api.exec_lua(f"return {expression}")

    def open(self, file: str) -> None:
        self.terminal.press("C-\\", "C-n")
        until(lambda: self.api.api.get_mode()["mode"], "n".__eq__)
        if self.api.funcs.expand("%:t") == file:
            self.api.command("silent undo 0")
        else:
            self.api.command(f"silent edit! {file}")

    def begin(self, sample: Sample) -> None:
        self.open(sample.file)
        until(lambda: self.lua("require('salstm').status()"), "ready".__eq__)
        self.terminal.type(f"{sample.place[0]}GA")
        until(lambda: self.api.api.get_mode()["mode"], "i".__eq__)

    def type(self, text: str) -> None:
        for character in text:
            self.terminal.type(character)

    def menu(self) -> list[str]:
        box, screen = self.api.funcs.pum_getpos(), self.terminal.screen()
        rows = screen[int(box["row"]) : int(box["row"] + box["height"])] if box else []
        return [name_of(row[int(box["col"]) :]) for row in rows]

    def accept_first_row(self) -> None:
        self.terminal.press("C-n", "C-y")

    def line(self) -> str:
        return self.api.current.line.strip()

    def ghost_text(self) -> str:
        """What the screen has at the cursor and the buffer does not."""
        line, (_, column) = self.api.current.line, self.api.current.window.cursor
        return self.terminal.screen()[self.api.funcs.winline() - 1][column:].removesuffix(line[column:])

    def accept_ghost_text(self) -> None:
        self.terminal.press("C-l")

    def messages(self) -> str:
        return self.api.funcs.execute("messages")
