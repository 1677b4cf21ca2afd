"""What the tests do in any editor, and what they expect to see there."""

import re
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TypeVar

from samples import CALL, WORDS, Sample
from sandbox import Sandbox
from waiting import eventually, until

T = TypeVar("T")
STAR = "★ "


def name_of(row: str) -> str:
    """A row of a menu without its signature or kind."""
    found = re.search(rf"({STAR})?\w+", row)
    return found[0] if found else row


class Editor(ABC):
    sandbox: Sandbox

    @abstractmethod
    def begin(self, sample: Sample) -> None:
        """Be ready to type at the sample's cursor, with any earlier changes undone."""

    @abstractmethod
    def type(self, text: str) -> None: ...

    @abstractmethod
    def menu(self) -> list[str]:
        """The names in the popup's visible rows, from the top."""

    @abstractmethod
    def accept_first_row(self) -> None: ...

    @abstractmethod
    def line(self) -> str:
        """The text of the cursor's line, without its indentation."""

    def after_typing(self, sample: Sample, text: str, check: Callable[[], T]) -> T:
        """A server that is starting or short of time answers with less, and editors ask again only at the next key."""

        def attempt() -> T:
            self.begin(sample)
            self.type(text)
            return eventually(check, 5)

        return eventually(attempt, 120)

    def expect_line(self, text: str) -> None:
        until(self.line, text.__eq__, 20)

    def expect_servers_order(self, sample: Sample, typed: str) -> None:
        def check() -> None:
            menu, sent = self.menu(), [name_of(item["label"]) for item in self.sandbox.latest_items()]
            assert self.line() == typed
            assert WORDS[typed] <= set(menu)
            assert menu == sent[: len(menu)]

        self.after_typing(sample, typed, check)

    def expect_row_to_be_accepted(self, sample: Sample) -> None:
        self.after_typing(sample, "response_b", lambda: self._expect_first("response_b", "response_body"))
        self.accept_first_row()
        self.expect_line("response_body")

    def expect_stars_on_top(self, sample: Sample) -> None:
        def check() -> None:
            menu = self._expect_first("check_l", f"{STAR}check_limits")
            stars = [row for row in menu if row.startswith(STAR)]
            assert len(stars) <= 3
            assert menu[: len(stars)] == stars
            assert "check_limits" in menu  # the other server's

        self.after_typing(sample, "check_l", check)

    def expect_one_merged_list(self, sample: Sample) -> None:
        def check() -> None:
            menu, sent = self.menu(), self.sandbox.latest_items()
            assert menu[:3] == [name_of(item["label"]) for item in sent[:3]]
            for name in WORDS["res"]:
                assert menu.count(name) == 1
                assert [item.get("data") != "salstm" for item in sent if name_of(item["label"]) == name] == [True]

        def attempt() -> None:
            self.after_typing(sample, "re", lambda: until(self.menu, seconds=0))
            time.sleep(1)  # a typist's pause: a slow server's list is not waited for, but serves the next key
            self.type("s")
            eventually(check, 3)

        eventually(attempt, 180)

    def _expect_first(self, typed: str, name: str) -> list[str]:
        assert self.line() == typed
        menu = self.menu()
        assert menu[:1] == [name]
        return menu


class GhostEditor(Editor):
    @abstractmethod
    def ghost_text(self) -> str: ...

    @abstractmethod
    def accept_ghost_text(self) -> None: ...

    def bring_up_ghost_text(self, sample: Sample, typed: str = "check_l") -> None:
        def check() -> None:
            assert self.line() == typed
            assert typed + self.ghost_text() == CALL + sample.end

        self.after_typing(sample, typed, check)

    def expect_ghost_text_to_be_accepted(self, sample: Sample) -> None:
        def accept() -> None:
            self.bring_up_ghost_text(sample)
            self.accept_ghost_text()

        eventually(accept)  # an editor may ask again on the way, and the server may then be short of time
        self.expect_line(CALL + sample.end)
