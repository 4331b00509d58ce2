"""Carries a session's events in order, and remembers if one was lost."""

import contextlib

from ._decision import EngineError, Json, raise_refusal
from ._fork import Lock
from ._wire import Begun, Channel, Engine

# A model may read the outside text of these. The next `history` makes up for a lost one.
_OUTSIDE_TEXT = ("context", "result")
_LOST = {"type": "lost", "text": "a result or a document did not reach the engine"}


class Conversation:
    def __init__(self, engine: Engine, stored_id: str | None, gaps: set[str]) -> None:
        """`gaps` is the guard's: ids that lost an event, of which the engine is yet to hear."""
        self._engine, self._id, self._gaps = engine, stored_id, gaps
        self._channel: Channel | None = None
        self._lock = Lock()
        self._ended = ""

    def _opened(self) -> Channel:
        self._channel = self._channel or self._engine.open(self._id)
        return self._channel

    def _report_gap(self) -> None:
        if self._id is not None and self._id in self._gaps:
            raise_refusal(self._opened().send(_LOST))
            self._gaps.discard(self._id)

    def _lose(self, kind: str, cause: object) -> None:
        advice = "start a new conversation" if self._id is None else "open it again"
        self._ended = self._ended or f"the session lost an event ({cause}): {advice}"
        if self._id is not None and kind in _OUTSIDE_TEXT:
            self._gaps.add(self._id)
            with contextlib.suppress(EngineError):  # it is tried again later
                self._report_gap()

    def lose(self, kind: str, cause: str) -> None:
        """Notes an event that cannot be sent."""
        with self._lock:
            self._lose(kind, cause)

    def send(self, event: Json, begun: Begun | None = None) -> list[Json]:
        """Sends an event or, if `begin` has done that, waits for its answers."""
        with self._lock:
            if self._ended:
                raise EngineError(self._ended)
            try:
                if begun:
                    return begun.finish()
                self._report_gap()
                return self._opened().send(event)
            except BaseException as error:
                self._note_failure(event, error)
                raise

    def begin(self, event: Json) -> Begun | None:
        """Sends an event if that needs no waiting, and returns None otherwise."""
        if not self._lock.take_if_free():
            return None
        try:
            if self._ended or self._id in self._gaps or not self._channel:
                return None
            return self._channel.begin(event)
        except BaseException as error:
            self._note_failure(event, error)
            raise
        finally:
            self._lock.release()

    def _note_failure(self, event: Json, error: BaseException) -> None:
        if event["type"] not in ("call", "trace"):
            self._lose(event["type"], error)

    def forget(self) -> None:
        with self._lock:
            self._opened().forget()
            self._gaps.discard(self._id or "")
            self._close()

    def close(self) -> None:
        with self._lock:
            with contextlib.suppress(EngineError):  # the guard's next session tries
                self._report_gap()
            self._close()

    @property
    def has_ended(self) -> bool:
        return bool(self._ended)

    def rest(self) -> None:
        """Frees the engine's copy of a stored session. The next event opens it again."""
        with self._lock:
            self._release()

    def _close(self) -> None:
        self._ended = "the session is closed: start a new conversation"
        self._release()

    def _release(self) -> None:
        channel, self._channel = self._channel, None
        if channel:
            with contextlib.suppress(EngineError):  # it is gone then, or will expire
                channel.close()
