"""What the two ways of reaching the engine have in common."""

import dataclasses
import datetime
import decimal
import enum
import json
import pathlib
import uuid
from collections.abc import AsyncIterable, Awaitable, Callable, Iterator, Mapping
from typing import Any, NamedTuple, Protocol

from ._decision import Json


class Begun(NamedTuple):
    """An event that was sent from an event loop, which must not wait long."""

    answers: list[Json] | None
    """None unless they came within a moment."""
    finish: Callable[[], list[Json]]
    """Waits for them."""


class Channel(Protocol):
    """Carries one session's events, one at a time."""

    def send(self, event: Json) -> list[Json]: ...
    def begin(self, event: Json) -> Begun | None: ...
    def close(self) -> None: ...
    def forget(self) -> None: ...


class Engine(Protocol):
    def scan(self, text: Json) -> Json: ...
    def begin_scan(self, text: Json) -> Begun | None: ...
    def open(self, stored_id: str | None) -> Channel: ...
    def close(self) -> None: ...


def plain(value: Any) -> Any:
    """Returns a value's JSON form. It never guesses, since the gate must see it whole."""
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", by_alias=True, warnings=False)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, set | frozenset):
        return list(value)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(
        value, pathlib.PurePath | uuid.UUID | decimal.Decimal | datetime.date
    ):
        return str(value)
    raise TypeError(f"a {type(value).__name__} has no JSON form: convert it first")


def is_still_to_come(result: Any) -> bool:
    """Whether a value is or holds an iterator, a stream or an awaitable."""
    seen: dict[int, object] = {}  # holding each keeps its id its own
    pending = [result]
    while pending:
        value = pending.pop()
        if isinstance(value, str | int | float | None) or id(value) in seen:
            continue
        seen[id(value)] = value
        if isinstance(value, Iterator | AsyncIterable | Awaitable):
            return True
        if isinstance(value, Mapping):
            pending += value.values()
        elif isinstance(value, list | tuple | set | frozenset):
            pending += value
        elif dataclasses.is_dataclass(value):
            pending += (getattr(value, f.name, None) for f in dataclasses.fields(value))
    return False


def is_small(value: Any) -> bool:
    """Whether a value is plain data of a few kilobytes, which takes no time to encode."""
    room, parts = 4096, [value]
    for part in parts:
        kind = type(part)
        if kind is str:
            room -= len(part)
        elif kind is dict or kind is list:
            room -= 8 * len(part)
            if room >= 0:
                parts += part.values() if kind is dict else part
        elif kind not in (bool, int, float, type(None)):
            return False
    return room >= 0


_ENCODER = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=plain)


def encode(value: Any) -> bytes:
    return _ENCODER.encode(value).encode()


def as_text(value: Any) -> str:
    """Returns a tool's result as a model would be given it."""
    if isinstance(value, str):
        return value
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, default=plain)
    except (TypeError, ValueError):
        return str(value)
