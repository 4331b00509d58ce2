"""The decorator for tool functions."""

import contextlib
import functools
import inspect
import sys
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from functools import partial
from typing import Any, TypeVar, cast, overload

from ._async import off_loop
from ._calls import Call
from ._decision import BlockedError, Document, EngineError
from ._parameters import Parameters, name_in_framework
from ._screening import raise_screened
from ._session import Session, current
from ._wire import as_text

F = TypeVar("F", bound=Callable[..., Any])

_END = object()


class _Tool:
    def __init__(
        self, function: Callable[..., Any], name: str, ignore: Collection[str]
    ) -> None:
        self.function, self.chosen_name = function, name
        self.parameters = Parameters(function, ignore)
        self.wrapper = function

    def names(self) -> list[str]:
        """Returns the model's name for the tool and, if it differs, the function's."""
        if self.chosen_name:
            return [self.chosen_name]
        caller = sys._getframe(2)
        names = [
            name_in_framework(caller),
            self.wrapper.__name__,
            self.function.__name__,
        ]
        return list(dict.fromkeys(filter(None, names)))

    def _declare(self, session: Session, name: str) -> None:
        if (self, name) in session._declared:
            return
        session.declare_tools(
            [{"name": name, "input_schema": self.parameters.schema()}]
        )
        if defaults := self.parameters.defaults:  # the operator wrote them
            session.add_context(Document(as_text(defaults), "defaults", trusted=True))
        session._declared.add((self, name))

    def authorize(
        self, names: list[str], args: Any, kwargs: Any
    ) -> tuple[Session, Call]:
        session = current.get()
        if session is None:
            raise EngineError(
                f"{names[0]} was called outside a session: use `with guard.session():`"
            )
        arguments = self.parameters.arguments(args, kwargs)
        for name in reversed(names):  # a rule may give either name
            self._declare(session, name)
            call = Call(name, arguments)
            decision = session.authorize(call, unattended=True)
            if not decision and (name == names[0] or decision.action == "block"):
                raise BlockedError(decision, call)
        return session, call


def _outcome(session: Session, call: Call, work: Callable[[], Any]) -> Any:
    try:
        result = work()
    except Exception as error:  # noqa: BLE001
        raise_screened(session._failed(call, error), error)
    return result if result is _END else session._returned(call, result)


async def _awaited_outcome(
    session: Session, call: Call, work: Callable[[], Any]
) -> Any:
    try:
        result = await work()
    except Exception as error:  # noqa: BLE001
        raise_screened(await off_loop(partial(session._failed, call, error)), error)
    if result is _END:
        return result
    return await off_loop(partial(session._returned, call, result))


@overload
def tool(function: F, /) -> F: ...
@overload
def tool(*, name: str = "", ignore: Collection[str] = ()) -> Callable[[F], F]: ...
def tool(
    function: F | None = None, /, *, name: str = "", ignore: Collection[str] = ()
) -> F | Callable[[F], F]:
    """Decides each call of a function, and screens what it returns, yields or raises.

    The caller gets what `Session.record` returns, or the error with its message screened.
    It uses the session of the enclosing `with` block. A refused call raises BlockedError.
    `name` is the one that the model calls. `ignore` names the parameters that the model
    does not fill, beside a framework's context.
    """
    if function is None:
        return lambda later: _guarded(later, name, ignore)
    return _guarded(function, name, ignore)


def _guarded(function: F, name: str, ignore: Collection[str]) -> F:
    described = _Tool(function, name, ignore)

    def run(*args: Any, **kwargs: Any) -> Any:
        session, call = described.authorize(described.names(), args, kwargs)
        return _outcome(session, call, partial(function, *args, **kwargs))

    async def run_async(*args: Any, **kwargs: Any) -> Any:
        authorize = partial(described.authorize, described.names(), args, kwargs)
        session, call = await off_loop(authorize)
        return await _awaited_outcome(session, call, partial(function, *args, **kwargs))

    def generate(*args: Any, **kwargs: Any) -> Iterator[Any]:
        session, call = described.authorize(described.names(), args, kwargs)
        with contextlib.closing(function(*args, **kwargs)) as items:
            step = partial(next, items, _END)
            while (item := _outcome(session, call, step)) is not _END:
                yield item

    async def generate_async(*args: Any, **kwargs: Any) -> AsyncIterator[Any]:
        authorize = partial(described.authorize, described.names(), args, kwargs)
        session, call = await off_loop(authorize)
        async with contextlib.aclosing(function(*args, **kwargs)) as items:
            step = partial(anext, items, _END)
            while (item := await _awaited_outcome(session, call, step)) is not _END:
                yield item

    chosen: Callable[..., Any] = run
    if inspect.iscoroutinefunction(function):
        chosen = run_async
    elif inspect.isgeneratorfunction(function):
        chosen = generate
    elif inspect.isasyncgenfunction(function):
        chosen = generate_async
    described.wrapper = functools.wraps(function)(chosen)
    return cast(F, described.wrapper)
