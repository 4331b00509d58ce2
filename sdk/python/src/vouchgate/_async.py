"""The same for asyncio. Each exchange runs in a thread, so the loop never waits."""

import asyncio
import contextvars
import functools
import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any, Self, TypeVar, Unpack

from ._calls import Call, tool_calls
from ._decision import Decision, Document, Format, Json, Protected, Stage
from ._guard import NO_ID, Guard, Options, as_list
from ._screening import raise_screened
from ._session import BAD_ARGUMENTS, D, Session, current

T = TypeVar("T")


async def off_loop(work: Callable[[], T]) -> T:
    """Finishes even if the caller is cancelled, so that no event is half told."""
    loop, context = asyncio.get_running_loop(), contextvars.copy_context()
    return await asyncio.shield(loop.run_in_executor(None, context.run, work))


class AsyncSession:
    """`Session` with methods to await."""

    def __init__(self, session: Session) -> None:
        self._session = session

    async def declare_tools(self, tools: Iterable[Any]) -> list[str]:
        return await off_loop(lambda: self._session.declare_tools(tools))

    async def request(self, text: str, *, workspace: str = "") -> None:
        await off_loop(lambda: self._session.request(text, workspace=workspace))

    async def answer(self, text: str | None) -> None:
        await off_loop(lambda: self._session.answer(text))

    async def history(
        self, messages: Iterable[Any], format: Format, *, system: Any = None
    ) -> None:
        await off_loop(lambda: self._session.history(messages, format, system=system))

    async def add_context(self, document: D) -> D:
        return await off_loop(lambda: self._session.add_context(document))

    async def authorize(self, call: Call, *, unattended: bool = False) -> Decision:
        return await off_loop(
            lambda: self._session.authorize(call, unattended=unattended)
        )

    async def record(self, call: Call, result: Any, *, error: bool = False) -> Any:
        return await off_loop(lambda: self._session.record(call, result, error=error))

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
        return await off_loop(lambda: self._guard.scan(text, stage))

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
