"""The same for asyncio.

The loop waits about a millisecond for an idle local engine to answer a small event, since
a thread would take longer than the answer does. All other waiting is done in a thread.
"""

import asyncio
import contextvars
import functools
import inspect
import time
import weakref
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any, Self, TypeVar, Unpack

from ._calls import Call, tool_calls
from ._decision import Decision, Document, Format, Json, Protected, Stage, raise_refusal
from ._guard import NO_ID, Guard, Options, as_list, text_to_scan
from ._screening import raise_screened, screening_in, shown_value
from ._session import (
    ADVISORY,
    BAD_ARGUMENTS,
    D,
    Session,
    answer_event,
    as_decision,
    authorize_event,
    context_event,
    current,
    request_event,
    result_event,
    shown_document,
)
from ._wire import is_small

T = TypeVar("T")

# How long answers that come at once may keep other tasks from running, in seconds.
_TURN = 0.001
_turn_ends = 0.0
# Nothing is sent from the loop while a thread has work, which it would overtake.
_in_threads: "weakref.WeakSet[asyncio.Future[Any]]" = weakref.WeakSet()


async def off_loop(work: Callable[[], T]) -> T:
    """Finishes even if the caller is cancelled, so that no event is half told."""
    loop, context = asyncio.get_running_loop(), contextvars.copy_context()
    future = loop.run_in_executor(None, context.run, work)
    _in_threads.add(future)
    future.add_done_callback(_in_threads.discard)
    return await asyncio.shield(future)


async def _let_others_run() -> None:
    global _turn_ends
    if time.monotonic() > _turn_ends:
        await asyncio.sleep(0)
        _turn_ends = time.monotonic() + _TURN


class AsyncSession:
    """`Session` with methods to await."""

    def __init__(self, session: Session) -> None:
        self._session = session

    async def _send(self, event: Json) -> list[Json]:
        conversation = self._session._conversation
        begun = None if _in_threads else conversation.begin(event)
        if begun is None or begun.answers is None:
            return await off_loop(lambda: conversation.send(event, begun))
        await _let_others_run()
        return begun.answers

    async def declare_tools(self, tools: Iterable[Any]) -> list[str]:
        return await off_loop(lambda: self._session.declare_tools(tools))

    async def request(self, text: str, *, workspace: str = "") -> None:
        raise_refusal(await self._send(request_event(text, workspace)))

    async def answer(self, text: str | None) -> None:
        raise_refusal(await self._send(answer_event(text)))

    async def history(
        self, messages: Iterable[Any], format: Format, *, system: Any = None
    ) -> None:
        await off_loop(lambda: self._session.history(messages, format, system=system))

    async def add_context(self, document: D) -> D:
        return shown_document(document, await self._send(context_event(document)))

    async def authorize(self, call: Call, *, unattended: bool = False) -> Decision:
        return as_decision((await self._send(authorize_event(call, unattended)))[0])

    async def record(self, call: Call, result: Any, *, error: bool = False) -> Any:
        if not is_small(result):
            return await off_loop(
                lambda: self._session.record(call, result, error=error)
            )
        answers = await self._send(result_event(call, result, error=error, **ADVISORY))
        return shown_value(result, screening_in(answers))

    async def approve(self, call: Call | str) -> bool:
        return await off_loop(lambda: self._session.approve(call))

    async def trace(self, call: Call) -> list[Json]:
        return await off_loop(lambda: self._session.trace(call))

    async def run_tool_calls(
        self, answer: Any, tools: Mapping[str, Callable[..., Any]]
    ) -> list[Json]:
        return [await self._run(call, tools) for call in tool_calls(answer)]

    async def _run(self, call: Call, tools: Mapping[str, Callable[..., Any]]) -> Json:
        if call.args is None or call.tool not in tools:
            return call.reply(BAD_ARGUMENTS, error=True)
        if not (decision := await self.authorize(call, unattended=True)):
            return call.reply(decision.refusal, error=True)
        try:
            result = tools[call.tool](**call.args)
            result = await result if inspect.isawaitable(result) else result
        except Exception as error:  # noqa: BLE001
            screened = await off_loop(
                functools.partial(self._session._failed, call, error)
            )
            raise_screened(screened, error)
        return await off_loop(lambda: self._session._replied(call, result))

    async def forget(self) -> None:
        await off_loop(self._session.forget)

    async def close(self) -> None:
        await off_loop(self._session.close)

    async def __aenter__(self) -> Self:
        self._token = current.set(self._session)
        return self

    async def __aexit__(self, *_: object) -> None:
        current.reset(self._token)
        await self.close()


class AsyncGuard:
    """`Guard` with methods to await."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self._guard = Guard(**options)

    async def scan(self, text: Document | str, stage: Stage | None = None) -> Decision:
        engine, event = self._guard._engine, text_to_scan(text, stage)
        begun = None if _in_threads else engine.begin_scan(event)
        if begun is None:
            return as_decision(await off_loop(lambda: engine.scan(event)))
        if begun.answers is None:
            return as_decision((await off_loop(begun.finish))[0])
        await _let_others_run()
        return as_decision(begun.answers[0])

    async def protect(
        self,
        prompt: str,
        documents: Sequence[D],
        model: Callable[[str, Sequence[D]], Awaitable[str]],
    ) -> Protected:
        listed = as_list(documents)
        if not (decision := await off_loop(lambda: self._guard._admit(prompt, listed))):
            return Protected(None, decision)
        answer = await model(prompt, listed)
        return await off_loop(lambda: self._guard._release(answer, decision))

    def wrap(
        self, model: Callable[[str, Sequence[D]], Awaitable[str]]
    ) -> Callable[[str, Sequence[D]], Awaitable[str]]:
        @functools.wraps(model)
        async def guarded(prompt: str, documents: Sequence[D] = ()) -> str:
            return (await self.protect(prompt, documents, model)).unwrap()

        return guarded

    def session(self, *, id: str = NO_ID) -> AsyncSession:
        return AsyncSession(self._guard.session(id=id))

    async def close(self) -> None:
        await off_loop(self._guard.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
