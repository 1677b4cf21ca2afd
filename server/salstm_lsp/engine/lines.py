"""Ghost text: the rest of the line, or as much of it as is likely to be right."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from salstm.marks import MARKS
from salstm.stream import unmark
from salstm_lsp.engine.decoding import Choice, Decoder
from salstm_lsp.engine.drafts import END, Draft
from salstm_lsp.engine.site import Site
from salstm_lsp.engine.vetting import Vetting

_MIN_CHARACTERS = 2
_ASKED_CONFIDENCE = 0.01
_ALTERNATIVES = 3
_COST_OF_WRONG = 0.4
_MAX_VETTED = 4


@dataclass(frozen=True)
class Line:
    text: str  # to insert at the cursor
    confidence: float  # the chance that the user would have typed all of it
    whole: bool  # whether it runs to the end of the line, or to the bracket that is already closed there


@dataclass(frozen=True)
class _Stop:
    """A place where a suggestion may end."""

    marked: bytes
    confidence: float
    still_open: list[int]
    whole: bool

    @property
    def worth(self) -> int:
        """In characters. Nobody wants to be left with just the end of a line to type."""
        return len(self.marked) + 6 * (self.whole or self.marked.endswith(b";"))


class LineFinder:
    def __init__(self, site: Site, typed: bytes, decoder: Decoder, vetting: Vetting, deadline: float) -> None:
        self._site, self._decoder, self._vetting, self._deadline = site, decoder, vetting, deadline
        self._spelled = len(site.last) + len(typed)  # the drafts begin with what is there already

    def likely(self, confidence: float) -> list[Line]:
        """The most useful suggestion that has this chance of being right, if there is one."""
        return self._best(list(self._choices(self._decoder.start, confidence)), confidence)

    def alternatives(self) -> list[Line]:
        """The likeliest line, and those that leave it at its most doubtful steps."""
        main = list(self._choices(self._decoder.start, _ASKED_CONFIDENCE))
        lines = self._best(main, _ASKED_CONFIDENCE)
        turns = [
            (choice.draft.confidence * chance, step, piece, chance)
            for step, choice in enumerate(main)
            for piece, chance in zip(choice.pieces[1:3], choice.chances[1:3], strict=True)
            if piece != END
        ]
        for confidence, step, piece, chance in sorted(turns, reverse=True)[:_ALTERNATIVES]:
            if len(lines) < _ALTERNATIVES and confidence >= _ASKED_CONFIDENCE:
                turn = Choice(main[step].draft, [piece], [chance])
                rest = self._choices(self._decoder.drafter.extend(turn.draft, piece, chance), _ASKED_CONFIDENCE)
                found = self._best([*main[:step], turn, *rest], _ASKED_CONFIDENCE)
                lines += [line for line in found if all(line.text != other.text for other in lines)]
        return lines

    def _choices(self, draft: Draft, floor: float) -> Iterator[Choice]:
        for choice in self._decoder.decode(draft, floor):
            yield choice
            if time.monotonic() > self._deadline:
                return

    def _best(self, choices: list[Choice], floor: float) -> list[Line]:
        stops = [stop for stop in self._stops(choices) if stop.confidence >= floor]
        if floor > _ASKED_CONFIDENCE:  # a few more characters are not worth much more doubt
            stops.sort(key=lambda stop: stop.worth * (stop.confidence - _COST_OF_WRONG * floor))
        for stop in reversed(stops[-_MAX_VETTED:]):
            text = unmark(stop.marked).decode(errors="replace")
            fit = len(text.strip()) >= _MIN_CHARACTERS and "\ufffd" not in text
            fit = fit and (stop.whole or text.strip() not in self._site.around.document.language.keywords)
            if fit and self._vetting.passes(stop.marked, stop.still_open, whole=stop.whole):
                return [Line(text, stop.confidence, stop.whole)]
        return []

    def _stops(self, choices: list[Choice]) -> Iterator[_Stop]:
        """The ends of names, of bracketed parts and of the line, wherever all that the suggestion opened is closed."""
        outer, closed = [scope.mark for scope in self._site.place.scopes], 0
        for choice in choices:
            draft, piece, chance = choice.draft, choice.pieces[0], choice.chances[0]
            closes = piece in MARKS and piece % 2 == 1
            closes_outer = closes and not draft.opened
            if piece == END or (closes_outer and not self._vetting.may_close(piece, closed)):
                # Only a line that is known to end may leave a bracket open.
                if not draft.literals and not (draft.opened and self._site.after.strip()):
                    yield from self._stop(draft, outer, draft.confidence * chance, whole=True)
                return
            if closes and draft.opened and draft.opened[-1] + 1 != piece:
                return
            if closes_outer:
                outer, closed = outer[:-1], closed + 1
            draft = self._decoder.drafter.extend(draft, piece, chance)
            natural = draft.after_word or closes or draft.marked.endswith(b";")
            if natural and not draft.opened:
                yield from self._stop(draft, outer, draft.confidence, whole=False)

    def _stop(self, draft: Draft, outer: list[int], confidence: float, *, whole: bool) -> Iterator[_Stop]:
        marked, after = draft.marked[self._spelled :].rstrip(), self._site.after.strip()
        if marked and not (after[:1] in (";", ":", ",") and marked.endswith(after[:1].encode())):
            yield _Stop(marked, confidence, [*outer, *draft.opened], whole)
