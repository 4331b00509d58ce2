"""What the adapters for agent frameworks share.

An adapter translates its framework's messages into pieces, and a verdict into that
framework's refusal or pause. `Run` does the rest.
"""

from ._frames import local_of_caller
from ._history import MARK_KEY, UNREAD, Mark, Piece, Reader, call_of, strings_in
from ._run import Run, Verdict, collected, current_parent
from ._sessions import AnyGuard, ConversationId, chosen_guard, id_from

__all__ = [
    "MARK_KEY",
    "UNREAD",
    "AnyGuard",
    "ConversationId",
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
    "local_of_caller",
    "strings_in",
]
