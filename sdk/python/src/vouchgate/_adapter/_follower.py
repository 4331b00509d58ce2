"""Tells a session what a model reads and says, and each thing only once."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

from .._calls import Call
from .._decision import BlockedError, Json
from .._guard import Guard
from .._session import as_decision
from ._history import (
    MAX_MARKED_PROMPTS,
    Mark,
    Piece,
    Reader,
    as_message,
    digest,
    strings_in,
)
from ._sessions import (
    OpenSession,
    open_session,
    swap_note,
)

_SHORTEST_DELEGATED = 4
_SPOKEN = ("system", "user", "outside")


@dataclasses.dataclass
class Follower:
    """The part of a `Run` that follows the messages."""

    guard: Guard
    reader: Reader
    session_id: str
    mark: Mark
    delegation: Call | None = None
    """In a sub-agent, the call that started it."""
    stopped_prompts: list[str] = dataclasses.field(default_factory=list)
    """Prompts that were blocked in an earlier run, and that the framework has kept."""

    @property
    def _opened(self) -> OpenSession:
        return open_session(self.guard, self.session_id)

    # What the model reads

    def _own(self, call: Call) -> Call:
        """A sub-agent's model may use the ids that its parent's did."""
        if self.delegation is None:
            return call
        return dataclasses.replace(call, id=digest(f"{self.delegation.id}/{call.id}"))

    def _tell_history(self, pieces: list[Piece]) -> None:
        if pieces:
            opened = self._opened
            opened.session.history([as_message(piece) for piece in pieces], "openai")
            opened.text_hashes.update(hash(p.text) for p in pieces if p.call is None)

    def _tell_outside(self, text: str) -> None:
        if text.strip():
            event = {
                "type": "context",
                "text": text,
                "source": "message",
                "shown": True,
            }
            self._opened.session._tell(event)

    def _tell_prompts(self, pieces: list[Piece]) -> None:
        opened = self._opened
        for piece in pieces:
            if piece.kind == "user" and piece.text not in self.stopped_prompts:
                opened.session.request(piece.text)
                opened.text_hashes.add(hash(piece.text))

    def _retell(self, marked: Sequence[Any], unmarked: Sequence[Piece] = ()) -> None:
        """Tells the past. Where there are marks, they say which messages a summary put in."""
        prompts = self.reader.prompts(marked) | set(self.mark.prompts)
        pieces = self.reader.all_pieces(marked)
        for at, piece in enumerate(pieces):
            if piece.kind in ("user", "outside"):
                by_user = digest(piece.text) in prompts
                pieces[at] = Piece("user" if by_user else "outside", piece.text)
            elif piece.kind == "system" and digest(piece.text) not in prompts:
                pieces[at] = Piece("outside", piece.text)
        self._tell_history([*pieces, *unmarked])

    def has_read(self, messages: Sequence[Any], system: str | None) -> bool:
        """Whether `read` has nothing to tell. This needs no engine, and so no thread."""
        known = self._opened.text_hashes
        if hash(system or "") not in known or self.reader.unheard(messages, known):
            return False
        return not self._unseen_results(messages)

    def poisoned_among(self, definitions: Iterable[Json]) -> set[str] | None:
        """Returns what `declare` would, or None if that needs the engine."""
        opened = self._opened
        are_known = all(opened.tools.get(d["name"]) == d for d in definitions)
        return set(opened.poisoned) if are_known else None

    def read(self, messages: Sequence[Any], system: str | None = None) -> None:
        """Notes what a model is about to read. No user wrote what has come since `begin`."""
        self._tell_results(messages)
        known = self._opened.text_hashes
        pieces = self.reader.all_pieces(self.reader.unheard(messages, known))
        pieces.append(Piece("system", system or ""))
        new = [p for p in pieces if p.kind in _SPOKEN and hash(p.text) not in known]
        if not new:
            return
        self._name_operators_words(messages)
        prompts = self.reader.prompts(messages) | set(self.mark.prompts)
        for piece in new:
            text = self._without_delegated(piece.text)
            is_named = digest(piece.text) in prompts
            if piece.kind == "system" and (is_named or piece.text == system):
                self._tell_history([Piece("system", text)] if text.strip() else [])
            elif piece.kind != "user" or not is_named:
                self._tell_outside(text)
            known.add(hash(piece.text))

    def _name_operators_words(self, messages: Sequence[Any]) -> None:
        """Marks the system messages that a framework adds before the model's first answer.

        One that it adds later is most often a summary.
        """
        if not (self._opened.is_opening or self.delegation):
            return
        pieces = self.reader.all_pieces(messages)
        if any(piece.kind not in _SPOKEN for piece in pieces):
            return
        named = [digest(piece.text) for piece in pieces if piece.kind == "system"]
        prompts = tuple(dict.fromkeys([*named, *self.mark.prompts]))
        self.mark = self.mark._replace(prompts=prompts[-MAX_MARKED_PROMPTS:])

    def _without_delegated(self, text: str) -> str:
        """The parent's own words grant nothing, and add nothing to what it has read."""
        for words in strings_in(self.delegation and self.delegation.args):
            if len(words) >= _SHORTEST_DELEGATED:
                text = text.replace(words, " ")
        return text

    def _unseen_results(self, messages: Sequence[Any]) -> dict[str, Piece]:
        answered, unseen = self._opened.answered_calls, {}
        _, after_mark = self.reader.last_mark(messages)
        for piece in self.reader.all_pieces(messages[after_mark:]):
            if piece.kind == "result" and piece.call:
                call = self._own(piece.call)
                if call.id not in answered:
                    unseen[call.id] = piece._replace(call=call)
        return unseen

    def _tell_results(self, messages: Sequence[Any]) -> None:
        """Tells the latest results that no `screen` saw, such as a client's or a rejection."""
        opened, unseen = self._opened, self._unseen_results(messages)
        if not unseen:
            return
        calls: dict[str, Piece] = {}
        for piece in self.reader.all_pieces(messages):
            if piece.kind == "call" and piece.call:
                call = self._own(piece.call)
                calls[call.id] = piece._replace(call=call)
        for call_id in unseen:
            if swap_note(opened.session, id=call_id).get("state") == "asked":
                opened.session._tell({"type": "decline", "id": call_id})
        listed = [calls[call_id] for call_id in unseen if call_id in calls]
        self._tell_history([*listed, *unseen.values()])
        opened.answered_calls.update(unseen)

    def declare(self, definitions: Iterable[Json]) -> set[str]:
        """Takes tools in MCP's shape, and returns the names of the poisoned ones."""
        opened, definitions = self._opened, list(definitions)
        new = [d for d in definitions if opened.tools.get(d["name"]) != d]
        if new:
            poisoned = opened.session.declare_tools(new)
            opened.poisoned -= {definition["name"] for definition in new}
            opened.poisoned.update(poisoned)
            opened.tools.update((definition["name"], definition) for definition in new)
        return set(opened.poisoned)

    # What the model says

    def hear(self, pieces: Iterable[Piece]) -> None:
        """Notes a response of the model's. It raises BlockedError for an answer that must not go out."""
        opened, words = self._opened, []
        opened.is_opening = False
        if self.delegation is None:
            opened.answered_calls.clear()
        for piece in pieces:
            if piece.kind == "answer":
                words.append(piece.text)
            elif piece.kind == "call" and piece.call:
                opened.undecided_calls.add(self._own(piece.call).id)
                opened.answered_calls.discard(self._own(piece.call).id)
            elif piece.kind == "outside":
                self._tell_outside(piece.text)
        # The user's "yes" is not to the offers of a sub-agent.
        if self.delegation is None and (answer := "\n".join(words)).strip():
            self.scan_answer(answer)
            opened.session.answer(answer)

    def scan_answer(self, text: str) -> None:
        """Raises BlockedError if it must not go out. A sub-agent's is screened as a result."""
        if self.delegation is None:
            scan = {"type": "scan", "stage": "output", "text": text}
            if not (decision := as_decision(self._opened.session._send(scan)[0])):
                raise BlockedError(decision)
