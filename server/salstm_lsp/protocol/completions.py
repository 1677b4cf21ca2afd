"""The requests at a cursor: the popup, ghost text and next nodes."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import TypeVar

from lsprotocol import types

from salstm_lsp.engine.engine import Cursor, Engine
from salstm_lsp.engine.popup import Popup
from salstm_lsp.faults import log_fault
from salstm_lsp.protocol.capabilities import Client
from salstm_lsp.protocol.merge import ForeignList, merge
from salstm_lsp.protocol.render import Spot, in_order, own_items
from salstm_lsp.protocol.transport import Json
from salstm_lsp.session import Session
from salstm_lsp.worker import Worker

T = TypeVar("T")
AtCursor = types.CompletionParams | types.InlineCompletionParams | types.TextDocumentPositionParams

DEADLINE_SECONDS = 0.145  # for any reply
_SEARCH_SECONDS = 0.125  # for the engine's search, and for a wrapped server's list


class Completions:
    def __init__(self, session: Session, worker: Worker) -> None:
        self.client = Client()
        self.added_triggers: set[str] = set()  # to those of a wrapped server
        self._session, self._worker = session, worker
        self._latest: ForeignList | None = None

    def popup(self, params: types.CompletionParams, foreign: Future[Json] | None) -> "asyncio.Future[Json]":
        """`foreign` is a wrapped server's reply to the same request."""
        began = time.monotonic()
        own = self._ask(params, began, partial(self._popup, (), _trigger(params)))
        reply = asyncio.ensure_future(self._merged(params, began, own, foreign) if foreign else self._alone(own))
        reply.add_done_callback(lambda _: own.cancel())  # even if it is cancelled before it has begun to wait
        return reply

    def ghost_text(self, params: types.InlineCompletionParams) -> "asyncio.Future[Json]":
        return self._ask(params, time.monotonic(), partial(self._ghost_text, params.context), [])

    def next_nodes(self, params: types.TextDocumentPositionParams) -> "asyncio.Future[Json]":
        def job(engine: Engine, cursor: Cursor, _: Spot) -> Json:
            nodes = engine.nodes(cursor)[: self._session.settings.max_items]
            return [{"type": node, "probability": probability} for node, probability in nodes]

        return self._ask(params, time.monotonic(), job, [])

    def _ask(
        self, params: AtCursor, began: float, job: Callable[[Engine, Cursor, Spot], T], default: T | None = None
    ) -> "asyncio.Future[T | None]":
        """Queue `job` at once, behind the edits so far. If it fails or is late, the result is `default`."""
        session, uri, position = self._session, params.text_document.uri, params.position

        def located() -> T | None:
            found = session.cursor(uri, position.line, position.character, began + _SEARCH_SECONDS)
            if not found or not session.engine:
                return None
            cursor, line, text = found
            return job(
                session.engine, cursor, Spot(uri, session.texts[uri].edits, line, text, cursor.column, session.units)
            )

        loop, work = asyncio.get_running_loop(), self._worker.submit(located)
        answer: asyncio.Future[T | None] = loop.create_future()

        def settle() -> None:
            if not answer.done():
                result = work.result() if work.done() else None
                answer.set_result(default if result is None else result)

        timer = loop.call_later(began + DEADLINE_SECONDS - time.monotonic(), settle)
        work.add_done_callback(lambda _: loop.call_soon_threadsafe(settle))
        answer.add_done_callback(lambda _: timer.cancel())
        answer.add_done_callback(lambda _: work.cancel())
        return answer

    def _popup(
        self, foreign: Sequence[str], trigger: str, engine: Engine, cursor: Cursor, spot: Spot
    ) -> tuple[Popup, Spot]:
        settings, client = self._session.settings, self.client
        if (
            trigger
            and not f"_{trigger}".isidentifier()
            and not spot.text.endswith(_operators(cursor), 0, cursor.column)
        ):
            return Popup(), spot  # it is another language's member operator, or only the wrapped server's trigger
        line = settings.ghost_confidence if settings.ghost_text and not client.inline else None
        snippets = settings.snippets and client.snippets
        return engine.popup(cursor, settings.max_items, snippets=snippets, line=line, foreign=foreign), spot

    async def _alone(self, own: "asyncio.Future[tuple[Popup, Spot] | None]") -> Json:
        answer = await own
        return in_order(own_items(*answer, self.client, companion=self._session.settings.companion) if answer else [])

    async def _merged(
        self,
        params: types.CompletionParams,
        began: float,
        own: "asyncio.Future[tuple[Popup, Spot] | None]",
        foreign: Future[Json],
    ) -> Json:
        reply, answer = asyncio.wrap_future(foreign), await own
        if not answer or answer[0] == Popup():
            # Nothing of ours to rank by, so theirs passes through; unless only we made the editor ask.
            return (_trigger(params) not in self.added_triggers and await reply) or in_order([])
        popup, spot = answer
        try:
            reply.add_done_callback(partial(self._keep, spot))
            await asyncio.wait([reply], timeout=began + _SEARCH_SECONDS - time.monotonic())
            theirs = self._latest if self._latest and self._latest.serves(spot) else ForeignList(spot, [], [])
            if names := [name for name in theirs.names if name]:
                again = await self._ask(params, max(began, time.monotonic() - 0.1), partial(self._popup, names, ""))
                popup = again[0] if again and again[1] == spot else popup
            return in_order(merge(own_items(popup, spot, self.client, companion=False), popup, theirs, spot))
        except Exception as error:
            log_fault(error)
            return await reply

    def _keep(self, spot: Spot, reply: "asyncio.Future[Json]") -> None:
        """A list that comes too late for its own request serves the next keystroke."""
        if not reply.cancelled() and reply.result() is not None:
            self._latest = ForeignList.of(reply.result(), spot)

    def _ghost_text(self, context: types.InlineCompletionContext, engine: Engine, cursor: Cursor, spot: Spot) -> Json:
        settings, info = self._session.settings, context.selected_completion_info
        asked = context.trigger_kind == types.InlineCompletionTriggerKind.Invoked
        if not settings.ghost_text and not asked:
            return []
        start, end, selected = cursor.column, cursor.column, ""
        if info:  # VS Code shows ghost text beside the popup only if it goes on from the selected row
            start, end = (spot.units.column(spot.text, edge.character) for edge in (info.range.start, info.range.end))
            selected = info.text
            if not info.range.start.line == info.range.end.line == spot.line or not start <= cursor.column <= end:
                return []
        if "\n" in selected or "\r" in selected or len(selected) > 1000:
            return []
        confidence = None if asked else settings.ghost_confidence
        lines = engine.lines(replace(cursor, column=end), confidence, selected=(start, selected) if info else None)
        return [{"insertText": selected + line.text, "range": spot.range(start, end)} for line in lines]


def _operators(cursor: Cursor) -> tuple[str, ...]:
    return tuple(operator.decode() for operator in cursor.document.language.member_operators)


def _trigger(params: types.CompletionParams) -> str:
    """The character that has just brought up the popup, if one did. Editors may repeat it as the word is typed."""
    context = params.context
    triggered = context and context.trigger_kind == types.CompletionTriggerKind.TriggerCharacter
    return (context.trigger_character or "") if context and triggered else ""
