"""What the adapters for agent frameworks share.

An adapter translates its framework's messages into pieces, and a verdict into that
framework's refusal or pause. `Run` does the rest.
"""

from .._frames import local_of_caller, values_used_by
from ._held import HeldEvents
from ._history import (
    MARK_KEY,
    UNREAD,
    Mark,
    Piece,
    Reader,
    call_of,
    is_heard,
    strings_in,
)
from ._run import Run, Verdict, collected, current_parent
from ._sessions import AnyGuard, ConversationId, chosen_guard, id_from

__all__ = [
    "MARK_KEY",
    "UNREAD",
    "AnyGuard",
    "ConversationId",
    "HeldEvents",
    "Mark",
    "Piece",
    "Reader",
    "Run",
    "Verdict",
    "call_of",
    "chosen_guard",
    "collected",
    "current_parent",
    "id_from",
    "is_heard",
    "local_of_caller",
    "strings_in",
    "values_used_by",
]
