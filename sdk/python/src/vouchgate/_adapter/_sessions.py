"""The stored sessions that this process keeps open."""

import atexit
import collections
import weakref
from collections.abc import Callable
from typing import Any

from .._async import AsyncGuard
from .._decision import Json, raise_refusal
from .._fork import Lock
from .._guard import Guard
from .._session import Session

AnyGuard = Guard | AsyncGuard
ConversationId = str | Callable[[Any], str]

MAX_OPEN = 256

# It starts no engine until it is used.
default_guard = Guard(audit=True)
atexit.register(default_guard.close)


def chosen_guard(guard: AnyGuard | None) -> Guard | None:
    if isinstance(guard, AsyncGuard):
        return guard._guard
    if guard is not None and not isinstance(guard, Guard):
        raise TypeError("guard takes a Guard: pass an id as conversation=...")
    return guard


def id_from(conversation: ConversationId | None, context: Any) -> str | None:
    if conversation is None:
        return None
    chosen = conversation(context) if callable(conversation) else conversation
    if not isinstance(chosen, str):  # an id that was not found must not mean no id
        raise TypeError("conversation takes a string, or a function that returns one")
    return chosen


def swap_note(session: Session, **members: str) -> Json:
    """Returns the note on a session or a call as it was before this change."""
    answers = session._send({"type": "note", **members})
    if answers[0]["type"] != "note":
        raise_refusal(answers)
    return answers[0]


def look_up(guard: Guard, alias: str) -> str:
    """Returns the id of the session that an alias stands for, or ""."""
    return _swap_alias(guard, alias)


def set_alias(guard: Guard, alias: str, session_id: str) -> None:
    _swap_alias(guard, alias, text=session_id)


def _swap_alias(guard: Guard, alias: str, **members: str) -> str:
    session = guard.session(id=f"vouchgate-alias/{alias}")
    try:
        return str(swap_note(session, **members)["text"])
    finally:
        session.close()


class OpenSession:
    """A session, and what this process need not tell it again. Losing that costs only time."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.has_history = False
        self.is_opening = False  # no model has answered yet
        self.tools: dict[str, Json] = {}
        self.poisoned: set[str] = set()
        self.text_hashes: set[int] = set()
        self.undecided_calls: set[str] = set()
        self.answered_calls: set[str] = set()


_open: "weakref.WeakKeyDictionary[Guard, collections.OrderedDict[str, OpenSession]]" = (
    weakref.WeakKeyDictionary()
)
_lock = Lock()


def open_session(guard: Guard, session_id: str) -> OpenSession:
    """Keeps the latest MAX_OPEN of a guard open, and replaces one that has lost an event."""
    with _lock:
        sessions = _open.get(guard)
        if sessions is None:
            sessions = _open[guard] = collections.OrderedDict()
        opened, dropped = sessions.get(session_id), None
        if opened is None or opened.session._conversation.has_ended:
            dropped, opened = opened, OpenSession(guard.session(id=session_id))
            sessions[session_id] = opened
        sessions.move_to_end(session_id)
        if len(sessions) > MAX_OPEN:
            dropped = sessions.popitem(last=False)[1]
    if dropped:
        dropped.session._conversation.rest()  # another thread may still be using it
    return opened
