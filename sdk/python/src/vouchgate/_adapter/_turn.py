"""Finds the stored session that a history belongs to."""

import secrets
from typing import NamedTuple

from .._guard import Guard
from ._history import Mark
from ._sessions import look_up, open_session, set_alias, swap_note

_PREFIX = "vouchgate-agent/"


class Turn(NamedTuple):
    session_id: str
    mark: Mark
    follows: bool
    """Whether the session's last turn is the history's last."""
    is_new: bool
    """Whether the session knows nothing yet."""


def session_of(guard: Guard, mark: Mark) -> str:
    if mark.session.startswith("@"):
        return look_up(guard, mark.session) or _PREFIX + mark.session[1:]
    return _PREFIX + mark.session


def note_turn(
    guard: Guard, session_id: str, turn: str, after: str | None = None
) -> str:
    """Returns the session's last turn. With `after`, it replaces only that one."""
    condition = {} if after is None else {"if": after}
    session = open_session(guard, session_id).session
    return str(swap_note(session, text=turn, **condition)["text"])


def new_session(guard: Guard) -> Turn:
    mark = Mark(secrets.token_hex(16), secrets.token_hex(8))
    note_turn(guard, _PREFIX + mark.session, mark.turn)
    return Turn(_PREFIX + mark.session, mark, follows=False, is_new=True)


def follow_or_fork(guard: Guard, last: Mark, has_prompt: bool) -> Turn:
    """A history that was edited or forked gets a session of its own."""
    session_id = session_of(guard, last)
    if last.session.startswith("@"):
        return join(guard, session_id, last, has_prompt)
    turn = secrets.token_hex(8) if has_prompt else last.turn
    if note_turn(guard, session_id, turn, after=last.turn) != last.turn:
        return new_session(guard)
    return Turn(session_id, Mark(last.session, turn), follows=True, is_new=False)


def join(guard: Guard, session_id: str, last: Mark | None, has_prompt: bool) -> Turn:
    """A session that an id names stays the same, whatever becomes of the history."""
    turn = last.turn if last and not has_prompt else secrets.token_hex(8)
    before = note_turn(guard, session_id, turn)
    follows = last is not None and last.turn == before
    if last and follows:
        name = last.session
    elif session_id.startswith(_PREFIX):
        name = session_id.removeprefix(_PREFIX)
    else:  # a mark may pass through a browser, and must not let it choose an id
        name = "@" + secrets.token_hex(16)
        set_alias(guard, name, session_id)
    return Turn(session_id, Mark(name, turn), follows, is_new=not before)
