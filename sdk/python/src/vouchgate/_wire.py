"""What the two ways of reaching the engine have in common."""

import dataclasses
import datetime
import decimal
import enum
import json
import pathlib
import uuid
from collections.abc import AsyncIterable, Awaitable, Iterator, Mapping
from typing import Any, Protocol

from ._decision import Json


class Channel(Protocol):
    """Carries one session's events, one at a time."""

    def send(self, event: Json) -> list[Json]: ...
    def close(self) -> None: ...
    def forget(self) -> None: ...


class Engine(Protocol):
    def scan(self, text: Json) -> Json: ...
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
