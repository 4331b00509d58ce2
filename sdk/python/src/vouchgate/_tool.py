"""The decorator for tool functions."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Any, TypeVar, cast, overload

from ._async import off_loop
from ._calls import Call
from ._decision import BlockedError, EngineError
from ._session import Session, current

F = TypeVar("F", bound=Callable[..., Any])

# Any other argument has no type, so the gate checks all that it holds.
_TYPES = {"int": "integer", "float": "number", "bool": "boolean", "str": "string"}


class _Tool:
    def __init__(
        self, function: Callable[..., Any], name: str, ignore: Collection[str]
    ) -> None:
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(
            function
        ):
            raise TypeError("a generator's results cannot be recorded: return them")
        self.name, self.signature = name, inspect.signature(function)
        self.ignored = {"self", "cls", *ignore}
        properties = {}
        for key, parameter in self.signature.parameters.items():
            kind = _TYPES.get(
                getattr(parameter.annotation, "__name__", str(parameter.annotation))
            )
            if key not in self.ignored:
                properties[key] = {"type": kind} if kind else {}
        self.definition = {"name": name, "input_schema": {"properties": properties}}

    def authorize(
        self, session: Session | None, args: Any, kwargs: Any
    ) -> tuple[Session, Call]:
        if session is None:
            raise EngineError(
                f"{self.name} was called outside a session: use `with guard.session():`"
            )
        if self not in session._declared:
            session.declare_tools([self.definition])
            session._declared.add(self)
        given = self.signature.bind(*args, **kwargs).arguments
        call = Call(
            self.name, {k: v for k, v in given.items() if k not in self.ignored}
        )
        if not (decision := session.authorize(call, unattended=True)):
            raise BlockedError(decision, call)
        return session, call


@overload
def tool(function: F, /) -> F: ...
@overload
def tool(*, name: str = "", ignore: Collection[str] = ()) -> Callable[[F], F]: ...
def tool(
    function: F | None = None, /, *, name: str = "", ignore: Collection[str] = ()
) -> F | Callable[[F], F]:
    """Decides each call of a function, plain or async, and screens what it returns or raises.

    The caller gets what `Session.record` returns, or the error with its message screened.
    It uses the session of the enclosing `with` block. A refused call raises BlockedError.
    `ignore` names the parameters that the model does not fill, such as a framework's context.
    """
    if function is None:
        return lambda later: _guarded(later, name, ignore)
    return _guarded(function, name, ignore)


def _guarded(function: F, name: str, ignore: Collection[str]) -> F:
    described = _Tool(function, name or function.__name__, ignore)

    def run(*args: Any, **kwargs: Any) -> Any:
        session, call = described.authorize(current.get(), args, kwargs)
        try:
            result = function(*args, **kwargs)
        except Exception as error:
            screened = session._failed(call, error)
            if screened is error:
                raise
            raise screened from None
        return session._returned(call, result)

    async def run_async(*args: Any, **kwargs: Any) -> Any:
        session, call = await off_loop(
            functools.partial(described.authorize, current.get(), args, kwargs)
        )
        try:
            result = await function(*args, **kwargs)
        except Exception as error:
            screened = await off_loop(functools.partial(session._failed, call, error))
            if screened is error:
                raise
            raise screened from None
        return await off_loop(functools.partial(session._returned, call, result))

    chosen = run_async if inspect.iscoroutinefunction(function) else run
    return cast(F, functools.wraps(function)(chosen))
