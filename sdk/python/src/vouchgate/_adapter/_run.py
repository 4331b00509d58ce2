"""One run of an agent, from the user's message to the answer."""

import contextlib
import dataclasses
import hashlib
import json
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple, Self

from .._calls import Call
from .._decision import BlockedError, Decision, Json
from .._guard import Guard
from .._screening import screening_in, shown_value
from .._session import BAD_ARGUMENTS, _call_event, as_decision
from .._wire import encode
from ._history import Mark, Piece, Reader, as_message, digest, strings_in
from ._sessions import (
    OpenSession,
    default_guard,
    look_up,
    open_session,
    set_alias,
    swap_note,
)
from ._turn import Turn, follow_or_fork, join, new_session, note_turn, session_of

# A history that the session did not follow may have lost results which its answers repeat.
_UNSEEN = "[earlier results that are not shown]"
_MAX_MARKED_PROMPTS = 32
_SHORTEST_DELEGATED = 4
_SPOKEN = ("system", "user", "outside")
_WAS_ASKED = " asked"
_STILL_OPEN = "Vouchgate: allow this call? It has been waiting for your answer."
_DECLINED = "The user rejected this call, so it was not run. Do not try it again."

Parent = tuple["Run", Call]
_parent: ContextVar[Parent | None] = ContextVar("vouchgate_parent", default=None)


def current_parent() -> Parent | None:
    """Returns the run and the call within which an agent runs, if it is a sub-agent."""
    return _parent.get()


class Verdict(NamedTuple):
    """A call may run only if both are empty."""

    refusal: str = ""
    """What the model reads if the call does not run."""
    question: str = ""
    """What to ask a person, whose answer then goes to `Run.approve` or `Run.decline`."""


async def collected(result: Any) -> Any:
    """Returns what a generator yields as a list, since the gate must read it first."""
    if isinstance(result, AsyncIterator):
        return [item async for item in result]
    return list(result) if isinstance(result, Iterator) else result


def _split_at_last_turn(pieces: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """Returns all up to the model's last turn and its results, and what has come since."""
    turns = [
        at for at, p in enumerate(pieces) if p.kind in ("answer", "call", "result")
    ]
    end = turns[-1] + 1 if turns else 0
    return pieces[:end], pieces[end:]


def _stopped_prompts(guard: Guard, prompts: list[str]) -> list[str]:
    """Raises BlockedError for the last. An earlier one has had its error in an earlier run."""
    if prompts and not (decision := guard.scan(prompts[-1], "input")):
        raise BlockedError(decision)
    return [prompt for prompt in prompts[:-1] if not guard.scan(prompt, "input")]


@dataclasses.dataclass
class Run:
    """All that lasts is in the mark and the stored session, so any process can go on."""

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

    # Finding the session

    @classmethod
    def within(cls, parent: Parent, guard: Guard | None, reader: Reader) -> Self:
        """A sub-agent works in its parent's session, where only the real user grants."""
        run, call = parent
        mark = run.mark._replace(prompts=())
        return cls(guard or run.guard, reader, run.session_id, mark, run._own(call))

    @classmethod
    def resume(
        cls,
        guard: Guard | None,
        reader: Reader,
        mark: Mark,
        messages: Sequence[Any],
        conversation: str | None = None,
    ) -> Self:
        """Goes on with a turn that has begun, perhaps in another process."""
        guard = guard or default_guard
        run = cls(guard, reader, conversation or session_of(guard, mark), mark)
        if not run._opened.has_history:
            if not note_turn(guard, run.session_id, mark.turn, after=""):
                run._retell(messages)  # it has expired, or lies on another machine
                run._tell_outside(_UNSEEN)
            run._opened.has_history = True
        return run

    @classmethod
    def begin(
        cls,
        guard: Guard | None,
        reader: Reader,
        messages: Sequence[Any],
        conversation: str | None = None,
        *,
        thread: str | None = None,
        hides_history: bool = False,
        earlier: Mark | None = None,
    ) -> Self:
        """Scans the user's new messages, finds the session, and tells it what is new.

        `thread` is the framework's id, and `earlier` a mark from its state. They count
        only if the messages have no mark.
        """
        guard = guard or default_guard
        mark, after_mark = reader.last_mark(messages)
        older, newest = _split_at_last_turn(reader.all_pieces(messages[after_mark:]))
        prompts = [piece.text for piece in newest if piece.kind == "user"]
        stopped = _stopped_prompts(guard, prompts)
        # A fresh history is a new conversation, even under an id that was used before.
        has_past = bool(hides_history or mark or older)
        mark = mark or earlier
        if conversation is None and mark is None and thread and has_past:
            conversation = look_up(guard, digest(thread)) or None

        turn: Turn
        if conversation is not None:
            turn = join(guard, conversation, mark, bool(prompts))
        elif mark and not reader.joins_sessions(messages[:after_mark]):
            turn = follow_or_fork(guard, mark, bool(prompts))
        else:
            turn = new_session(guard)
        if turn.is_new and thread:
            set_alias(guard, digest(thread), turn.session_id)

        said = [p.text for p in older + newest if p.kind == "user"]
        digests = [digest(text) for text in said if text not in stopped]
        new_mark = turn.mark._replace(prompts=tuple(digests[-_MAX_MARKED_PROMPTS:]))
        run = cls(guard, reader, turn.session_id, new_mark, stopped_prompts=stopped)
        if turn.follows:
            run._tell_history([p for p in older if p.call is None])
            run._tell_results(messages)
        else:
            run._retell(messages[:after_mark], older)
        if turn.is_new and has_past:
            run._tell_outside(_UNSEEN)
        run._tell_prompts(newest)
        run._opened.has_history = True
        return run

    def remember_as(self, thread: str) -> None:
        """Lets a later run find the session by an id that the framework has just made."""
        set_alias(self.guard, digest(thread), self.session_id)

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
        """Tells the past. Where there are marks, they say which messages the user wrote."""
        prompts = self.reader.prompts(marked) | set(self.mark.prompts)
        pieces = self.reader.all_pieces(marked)
        for at, piece in enumerate(pieces):
            if piece.kind == "user" and digest(piece.text) not in prompts:
                pieces[at] = Piece("outside", piece.text)
        self._tell_history([*pieces, *unmarked])

    def read(self, messages: Sequence[Any], system: str | None = None) -> None:
        """Notes what a model is about to read. No user wrote what has come since `begin`."""
        self._tell_results(messages)
        known = self._opened.text_hashes
        pieces = self.reader.all_pieces(self.reader.spoken(messages))
        pieces.append(Piece("system", system or ""))
        new = [p for p in pieces if p.kind in _SPOKEN and hash(p.text) not in known]
        prompts = self.reader.prompts(messages) if new else set()
        prompts.update(self.mark.prompts)
        for piece in new:
            text = self._without_delegated(piece.text)
            if piece.kind == "system" and text.strip():
                self._tell_history([Piece("system", text)])
            elif piece.kind != "user" or digest(piece.text) not in prompts:
                self._tell_outside(text)
            known.add(hash(piece.text))

    def _without_delegated(self, text: str) -> str:
        """The parent's own words grant nothing, and add nothing to what it has read."""
        for words in strings_in(self.delegation and self.delegation.args):
            if len(words) >= _SHORTEST_DELEGATED:
                text = text.replace(words, " ")
        return text

    def _tell_results(self, messages: Sequence[Any]) -> None:
        """Tells the latest results that no `screen` saw, such as a client's or a rejection."""
        opened, (_, after_mark) = self._opened, self.reader.last_mark(messages)
        unseen: dict[str, Piece] = {}
        for piece in self.reader.all_pieces(messages[after_mark:]):
            if piece.kind == "result" and piece.call:
                call = self._own(piece.call)
                if call.id not in opened.answered_calls:
                    unseen[call.id] = piece._replace(call=call)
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
        # A sub-agent's answer is a result, and the user's "yes" is not to its offers.
        if self.delegation is None and (answer := "\n".join(words)).strip():
            scan = {"type": "scan", "stage": "output", "text": answer}
            if not (decision := as_decision(opened.session._send(scan)[0])):
                raise BlockedError(decision)
            opened.session.answer(answer)

    # Calls

    def pass_over(self, call: Call) -> None:
        """Notes that the framework answers a call in words of its own, as for a handoff."""
        opened, call_id = self._opened, self._own(call).id
        opened.undecided_calls.discard(call_id)
        opened.answered_calls.add(call_id)

    def decide(self, call: Call, *, can_pause: bool) -> Verdict:
        """Decides a call once, however often a framework comes back to it.

        A question that was put stays a question, so that a "no" to it is always heard.
        """
        if call.args is None:
            return self._refuse(call, BAD_ARGUMENTS)
        opened, own = self._opened, self._own(call)
        note, state = _note_for(call), ""
        was_asked = False
        if own.id in opened.undecided_calls:
            opened.undecided_calls.discard(own.id)
        elif (noted := swap_note(opened.session, id=own.id))["text"].startswith(note):
            state = noted.get("state", "")
            was_asked = state == "asked" or noted["text"] == note + _WAS_ASKED
        still_open = Verdict(question=_STILL_OPEN if was_asked and can_pause else "")
        if state == "running":
            return still_open
        decision = self._authorize(own, was_asked, unattended=not can_pause)
        if decision:
            return still_open
        if decision.action == "ask" and can_pause:
            return Verdict(decision.refusal, decision.record["description"])
        return self._refuse(call, decision.refusal)

    def require(self, call: Call) -> None:
        """Raises BlockedError unless a call may run, where a framework can be told nothing else."""
        decision = self._authorize(self._own(call), was_asked=False, unattended=True)
        if not decision:
            raise BlockedError(decision, call)

    def _authorize(self, own: Call, was_asked: bool, *, unattended: bool) -> Decision:
        note = _note_for(own) + (_WAS_ASKED if was_asked else "")
        flags = {"note": note, "reply": True, "unattended": unattended}
        event = _call_event("call", own) | flags
        return as_decision(self._opened.session._send(event)[0])

    def _refuse(self, call: Call, refusal: str) -> Verdict:
        self.pass_over(call)
        return Verdict(refusal)

    def approve(self, call: Call, verdict: Verdict) -> Verdict:
        """Takes a person's yes to the verdict that `decide` has just given on this call."""
        if not (verdict.question and verdict.refusal):
            return Verdict(verdict.refusal)
        own = self._own(call)
        self._opened.session.approve(own)
        decision = self._authorize(own, was_asked=True, unattended=True)
        return Verdict() if decision else self._refuse(call, decision.refusal)

    def decline(self, call: Call) -> Verdict:
        """Takes a person's no."""
        self._opened.session._tell({"type": "decline", "id": self._own(call).id})
        return self._refuse(call, _DECLINED)

    @contextlib.contextmanager
    def running(self, call: Call) -> Iterator[None]:
        """An agent that runs within this is a sub-agent."""
        token = _parent.set((self, call))
        try:
            yield
        finally:
            _parent.reset(token)

    def screen(
        self, call: Call, result: Any, *, error: bool = False
    ) -> tuple[Any, bool]:
        """Returns what the model may read of a result, and whether that is only a notice."""
        screening = self._opened.session._screen(self._own(call), result, error=error)
        self.pass_over(call)
        return shown_value(result, screening), screening["withheld"]

    def screen_error(self, call: Call, error: Exception) -> Exception:
        """Returns the error to raise in place of a tool's, since a model may read its message."""
        screened = self._opened.session._failed(self._own(call), error)
        self.pass_over(call)
        return screened

    def screen_attachment(self, call: Call, text: str) -> str:
        """Returns what the model may read of a text that a tool adds to its result."""
        opened = self._opened
        event = {"type": "context", "text": text, "source": f"tool:{call.tool}"}
        screening = screening_in(opened.session._send(event | {"reply": True}))
        shown: str = screening.get("text", text)
        opened.text_hashes.add(hash(shown))
        return shown


def _note_for(call: Call) -> str:
    """Tells a call from another of the same id."""
    arguments = json.dumps(json.loads(encode(call.args)), sort_keys=True)
    return hashlib.sha256(f"{call.tool}\n{arguments}".encode()).hexdigest()
