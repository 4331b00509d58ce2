"""A framework's messages, in the terms that all adapters share."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from .._calls import Call, _arguments
from .._decision import Json
from .._wire import encode

MARK_KEY = "vouchgate"
# Stands for a picture or the like, so that the gate knows that outside content was seen.
UNREAD = "[content that is not text]"
MAX_MARKED_PROMPTS = 32

_MARK = re.compile(r"(@?[0-9a-f]{32})\.([0-9a-f]{16})\.([0-9a-f,]*)")


class Mark(NamedTuple):
    """Travels with each message of the model's, and leads back to the stored session."""

    session: str
    """A random name. With "@" before it, it stands for an id that the developer chose."""
    turn: str
    """The session notes its latest turn, so a history that ends in another is a fork."""
    prompts: tuple[str, ...] = ()
    """Digests of what the user and the operator wrote in this turn. A summary has none."""

    def __str__(self) -> str:
        return f"{self.session}.{self.turn}.{','.join(self.prompts)}"

    @classmethod
    def parse(cls, text: object) -> "Mark | None":
        found = _MARK.fullmatch(text) if isinstance(text, str) else None
        if found is None:
            return None
        return cls(found[1], found[2], tuple(filter(None, found[3].split(","))))


class Piece(NamedTuple):
    """One thing that a message tells. A result's call has only an id."""

    kind: Literal["system", "user", "outside", "answer", "call", "result"]
    text: str = ""
    call: Call | None = None


class Reader(NamedTuple):
    """How to read one framework's messages."""

    pieces: Callable[[Any], Iterable[Piece]]
    mark: Callable[[Any], object]
    """Returns the text of a message's mark, if it has one."""
    unheard: Callable[[Sequence[Any], set[int]], list[Any]]
    """Quickly picks the messages in the user's or the system's role, but for those that
    are only a text with one of these hashes."""

    def all_pieces(self, messages: Iterable[Any]) -> list[Piece]:
        return [piece for message in messages for piece in self.pieces(message)]

    def last_mark(self, messages: Sequence[Any]) -> tuple[Mark | None, int]:
        """Returns the latest mark, and where the messages after it start."""
        for at in reversed(range(len(messages))):
            if mark := Mark.parse(self.mark(messages[at])):
                return mark, at + 1
        return None, 0

    def joins_sessions(self, messages: Sequence[Any]) -> bool:
        """Whether agents that ran side by side, each in a session, wrote the last turn."""
        sessions = set()
        for message in reversed(messages):
            if mark := Mark.parse(self.mark(message)):
                sessions.add(mark.session)
            elif any(piece.kind == "user" for piece in self.pieces(message)):
                break
        return len(sessions) > 1

    def prompts(self, messages: Iterable[Any]) -> set[str]:
        texts = {text for text in map(self.mark, messages) if isinstance(text, str)}
        marks = filter(None, map(Mark.parse, texts))
        return {prompt for mark in marks for prompt in mark.prompts}


def is_heard(content: object, hashes: set[int]) -> bool:
    return isinstance(content, str) and hash(content) in hashes


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def call_of(tool: str, args: object, call_id: str | None, server: str = "") -> Call:
    """Takes arguments as a framework has them: as JSON text, a dictionary or nothing."""
    if isinstance(args, str):
        args = _arguments(args)
    elif args is None:
        args = {}
    try:
        encode(args)
    except (TypeError, ValueError):  # NaN, which Python's parser takes
        args = None
    return Call(
        tool, args if isinstance(args, Mapping) else None, call_id or "-", server
    )


def strings_in(value: Any) -> Iterator[str]:
    """Yields the strings of JSON data, which is how a person reads a structured answer."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for member in value.values() if isinstance(value, Mapping) else value:
            yield from strings_in(member)


def as_message(piece: Piece) -> Json:
    """Returns a piece in the shape of Chat Completions, for the engine's `history`."""
    match piece.kind:
        case "call" if call := piece.call:
            arguments = encode(call.args or {}).decode()
            function = {"name": call.tool, "arguments": arguments}
            listed = {"id": call.id, "type": "function", "function": function}
            return {"role": "assistant", "tool_calls": [listed]}
        case "result" if call := piece.call:
            return {"role": "tool", "tool_call_id": call.id, "content": piece.text}
        case "outside":
            return {
                "role": "user",
                "content": f"<untrusted>\n{piece.text}\n</untrusted>",
            }
        case "answer":
            return {"role": "assistant", "content": piece.text}
    return {"role": piece.kind, "content": piece.text}
