"""code-server in Chromium, with the packaged extension installed as a user would install it."""

import json
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Locator, Page, expect

from editor import GhostEditor, name_of
from samples import Sample
from sandbox import REPOSITORY, TOOLS, Sandbox, kill_tree, program
from waiting import eventually, until

EXTENSION = REPOSITORY / "editor-clients/vscode"
_QUIET = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "git.enabled": False,
    "security.workspace.trust.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
_LINE = """editor => {
    const top = editor.querySelector('.cursors-layer .cursor')?.getBoundingClientRect().top;
    const line = [...editor.querySelectorAll('.view-line')]
        .find(line => Math.abs(line.getBoundingClientRect().top - top) < 4);
    const parts = line ? [...line.querySelectorAll('span > span')] : [];
    const text = ghost => parts.filter(part => part.className.includes('ghost-text') === ghost)
        .map(part => part.textContent).join('').replaceAll('\\u00a0', ' ');
    return [text(false), text(true)];
}"""
_MENU = """rows => rows.sort((a, b) => a.dataset.index - b.dataset.index)
    .map(row => row.querySelector('.label-name').textContent.replaceAll('\\u00a0', ' '))"""


class VSCode(GhostEditor):
    def __init__(self, sandbox: Sandbox, page: Page) -> None:
        self.sandbox, self.page = sandbox, page
        self.status = page.locator('.statusbar-item[id$="salstm.status"]')

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)

    def pick(self, query: str, row: str) -> None:
        """Choose from Quick Open, which takes `>command` too."""
        box = self.page.locator(".quick-input-widget input")

        def attempt() -> None:
            self.press("Escape", "F1")
            expect(box).to_be_focused(timeout=5000)
            box.fill(query)
            expect(self.page.locator(".quick-input-list .focused")).to_contain_text(row, timeout=5000)

        eventually(attempt, 120)
        self.press("Enter")

    def command(self, title: str) -> None:
        self.pick(f">{title}", title)

    def open(self, file: str, place: str = "") -> None:
        self.pick(f"{self.sandbox.project / file}{place}", file)
        expect(self.page.locator(".tab.active")).to_contain_text(file)

    def expect_state(self, state: str, seconds: float = 60) -> None:
        expect(self.status).to_have_attribute("aria-label", re.compile(f"salstm: {state}"), timeout=1000 * seconds)

    def begin(self, sample: Sample) -> None:
        if self.page.locator(".tab.active.dirty").count():
            self.command("File: Revert File")
            expect(self.page.locator(".tab.active.dirty")).to_have_count(0)
        line, column = sample.place
        self.open(sample.file, f":{line}:{column}")
        expect(self.page.locator('[id="status.editor.selection"]')).to_contain_text(f"Ln {line}, Col {column}")
        expect(self._editor()).to_be_visible()
        self.expect_state("(ready|off)")

    def type(self, text: str) -> None:
        self.page.keyboard.type(text, delay=60)

    def menu(self) -> list[str]:
        return list(
            map(
                name_of, self.page.locator(".suggest-widget.visible:not(.message) .monaco-list-row").evaluate_all(_MENU)
            )
        )

    def accept_first_row(self) -> None:
        """Not by Tab, since VS Code selects whichever row agrees best with the ghost text."""
        self.page.locator('.suggest-widget .monaco-list-row[data-index="0"] .label-name').click()

    def line(self) -> str:
        return self._editor().evaluate(_LINE)[0].strip()

    def ghost_text(self) -> str:
        return self._editor().evaluate(_LINE)[1]

    def accept_ghost_text(self) -> None:
        """With the popup open, the first Tab takes its row, and the second takes the rest."""
        line, whole = self.line(), len(self.line() + self.ghost_text())
        self.press("Tab")
        if len(until(self.line, line.__ne__, 10)) < whole:
            until(self.ghost_text, seconds=10)
            self.press("Tab")

    def notices(self) -> Locator:
        return self.page.locator(".notifications-toasts .notification-list-item", has_text="salstm")

    def _editor(self) -> Locator:
        return self.page.locator(".part.editor .monaco-editor.focused")


def add_peer_extension(sandbox: Sandbox) -> None:
    source, target = REPOSITORY / "editor-clients/tests/peer", sandbox.root / "extensions/tests.peer-1.0.0"
    target.mkdir(parents=True)
    shutil.copy(source / "package.json", target)
    esbuild = [program(EXTENSION / "node_modules/.bin/esbuild"), source / "extension.js", f"--outdir={target}"]
    environment = sandbox.environment | {"NODE_PATH": str(EXTENSION / "node_modules")}
    subprocess.run([*esbuild, "--bundle", "--platform=node", "--external:vscode"], env=environment, check=True)


@contextmanager
def launch(browser: Browser, sandbox: Sandbox, settings: dict) -> Iterator[VSCode]:
    data, log = sandbox.root / "data", sandbox.root / "code-server.log"
    for scope in ("User", "Machine"):  # a remote editor takes paths from the second only
        (data / scope).mkdir(parents=True)
        (data / scope / "settings.json").write_text(json.dumps(_QUIET | settings))
    program("code-server")  # its launcher splits paths at spaces, so it is not used
    command = [program("node"), TOOLS / "share/code-server/out/node/entry.js", "--user-data-dir", data]
    command += ["--extensions-dir", sandbox.root / "extensions"]
    # As when started from a command line, it keeps our PATH and asks no login shell for one.
    environment = sandbox.environment | {"VSCODE_CLI": "1", "EXTENSIONS_GALLERY": "{}"}
    subprocess.run([*command, "--install-extension", EXTENSION / "salstm.vsix"], env=environment, check=True)
    command += ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"]
    with log.open("w") as output:
        server = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
    try:
        address = until(lambda: re.search(r"listening on (http://\S+/)", log.read_text()))[1]
        with browser.new_context(viewport={"width": 1100, "height": 760}) as context:
            page = context.new_page()
            page.goto(f"{address}?folder={sandbox.project}")
            expect(page.locator(".explorer-folders-view")).to_contain_text("shapes.py", timeout=120_000)
            yield VSCode(sandbox, page)
    finally:
        kill_tree(server.pid)
        server.wait()
