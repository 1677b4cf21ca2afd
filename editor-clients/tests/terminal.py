"""A program in a real terminal, which is a tmux server of its own."""

import subprocess
import tempfile
from pathlib import Path

from sandbox import Sandbox, kill_tree, program


class Terminal:
    def __init__(self, sandbox: Sandbox, command: list[str]) -> None:
        self._folder = tempfile.TemporaryDirectory()  # pytest's paths can be too long for a socket
        self.sockets, self._environment = Path(self._folder.name), sandbox.environment
        command = [word.replace("$SOCKETS", self._folder.name) for word in command]
        self._tmux("new-session", "-d", "-x", "160", "-y", "60", "-c", str(sandbox.project), *command)

    def type(self, text: str) -> None:
        self._tmux("send-keys", "-l", "--", text)

    def press(self, *keys: str) -> None:
        self._tmux("send-keys", *keys)

    def screen(self) -> list[str]:
        return self._tmux("capture-pane", "-p").splitlines()

    def close(self) -> None:
        print("\n".join(self.screen()).rstrip())  # pytest shows it after a failure
        kill_tree(int(self._tmux("display-message", "-p", "#{pid}")))
        self._folder.cleanup()

    def _tmux(self, *words: str) -> str:
        command = [program("tmux"), "-u", "-f", "/dev/null", "-S", str(self.sockets / "tmux"), *words]
        return subprocess.run(command, env=self._environment, capture_output=True, encoding="utf-8", check=True).stdout
