"""One run of an agent, from the user's message to the answer."""

import contextlib
import dataclasses
import hashlib
import json
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple, Self

from .._calls import Call
from .._decision import BlockedError, Decision, Json
from .._guard import Guard
from .._screening import screening_in, shown_value
from .._session import BAD_ARGUMENTS, _call_event, as_decision
from .._wire import encode
from ._follower import Follower
from ._history import MAX_MARKED_PROMPTS, Mark, Piece, Reader, digest
from ._sessions import (
    default_guard,
    look_up,
    set_alias,
    swap_note,
)
from ._turn import follow_or_fork, join, new_session, note_turn, session_of

# A history that the session did not follow may have lost results which its answers repeat.
_UNSEEN = "[earlier results that are not shown]"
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


class Run(Follower):
    """All that lasts is in the mark and the stored session, so any process can go on."""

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
        *,
        is_whole: bool = True,
    ) -> Self:
        """Goes on with a turn that has begun, perhaps in another process.

        If the session has expired or lies on another machine, it is rebuilt from the
        messages, and again later unless they are the whole history.
        """
        guard = guard or default_guard
        run = cls(guard, reader, conversation or session_of(guard, mark), mark)
        if not run._opened.has_history:
            turn = mark.turn if is_whole else ""
            is_lost = not note_turn(guard, run.session_id, turn, after="")
            if is_lost:
                run._retell(messages)
                run._tell_outside(_UNSEEN)
            run._opened.has_history = is_whole or not is_lost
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

        if conversation is not None:
            turn = join(guard, conversation, mark, bool(prompts))
        elif mark and not reader.joins_sessions(messages[:after_mark]):
            turn = follow_or_fork(guard, mark, bool(prompts))
        else:
            turn = new_session(guard)
        if turn.is_new and thread:
            set_alias(guard, digest(thread), turn.session_id)

        said = [p.text for p in older + newest if p.kind in ("user", "system")]
        digests = [digest(text) for text in said if text not in stopped]
        new_mark = turn.mark._replace(prompts=tuple(digests[-MAX_MARKED_PROMPTS:]))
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
        run._opened.is_opening = turn.is_new and not has_past
        return run

    def remember_as(self, thread: str) -> None:
        """Lets a later run find the session by an id that the framework has just made."""
        set_alias(self.guard, digest(thread), self.session_id)

    # Calls

    def pass_over(self, call: Call) -> None:
        """Notes that the framework answers a call in words of its own, as for a handoff."""
        opened, call_id = self._opened, self._own(call).id
        opened.undecided_calls.discard(call_id)
        opened.answered_calls.add(call_id)

    def decide(
        self,
        call: Call,
        *,
        can_pause: bool,
        starts_agent: Callable[[], bool] = lambda: False,
    ) -> Verdict:
        """Decides a call once, however often a framework comes back to it.

        A question that was put stays a question, so that a "no" to it is always heard.
        `starts_agent` says whether the tool hands over to a guarded agent. That needs no
        request of its own, since each of the agent's calls is decided.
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
        if _doubts_only_an_unknown_effect(decision) and starts_agent():
            own = dataclasses.replace(own, authorized=True)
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
        event: Json = _call_event("call", own) | flags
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


def _doubts_only_an_unknown_effect(decision: Decision) -> bool:
    if decision or decision.action != "ask":
        return False
    return all(
        doubt["rule"] == "intent.unrequested" and "effect" not in doubt.get("cause", {})
        for doubt in decision.record["detections"]
        if doubt["score"] > 0
    )


def _note_for(call: Call) -> str:
    """Tells a call from another of the same id."""
    arguments = json.dumps(json.loads(encode(call.args)), sort_keys=True)
    return hashlib.sha256(f"{call.tool}\n{arguments}".encode()).hexdigest()
