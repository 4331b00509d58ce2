"""One conversation of an agent."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from typing import Any, Self, TypeVar, cast, get_args

from ._calls import Call, tool_calls
from ._conversation import Conversation
from ._decision import Decision, Document, EngineError, Format, Json, raise_refusal
from ._screening import (
    raise_screened,
    result_members,
    reworded,
    screening_in,
    shown_value,
)
from ._wire import is_still_to_come

D = TypeVar("D", bound=Document | str)

current: ContextVar["Session | None"] = ContextVar("vouchgate_session", default=None)

# A program may ignore what a method returns, so no record says that the model got its warning.
ADVISORY = {"advisory": True}

BAD_ARGUMENTS = (
    "Call one of the tools that were offered, with one JSON object of arguments."
)


def text_event(document: Document | str) -> Json:
    if isinstance(document, str):
        return {"text": document}
    trust = "trusted" if document.trusted else "untrusted"
    return {"text": document.text, "source": document.source, "trust": trust}


def _call_event(kind: str, call: Call) -> Json:
    if isinstance(call.args, str | bytes):
        raise TypeError("args takes a dictionary: parse the JSON, or use tool_calls")
    if call.args is None:
        raise ValueError("the call's arguments are not a JSON object, so it cannot run")
    return {
        "type": kind,
        "id": call.id,
        "tool": call.tool,
        "args": dict(call.args),
        "server": call.server,
        "agent": call.agent,
        "authorized": call.authorized,
    }


def request_event(text: str, workspace: str) -> Json:
    return {"type": "request", "text": text, "workspace": workspace}


def answer_event(text: str | None) -> Json:
    return {"type": "answer", "text": text or ""}


def context_event(document: Document | str) -> Json:
    return {"type": "context", **text_event(document), "reply": True, **ADVISORY}


def authorize_event(call: Call, unattended: bool) -> Json:
    return {**_call_event("call", call), "unattended": unattended}


def result_event(call: Call, result: Any, **flags: bool) -> Json:
    event = {"type": "result", "id": call.id, "reply": True, **flags}
    return event | result_members(result)


def shown_document(document: D, answers: list[Json]) -> D:
    text = screening_in(answers).get("text")
    if text is None:
        return document
    if isinstance(document, Document):
        return cast(D, dataclasses.replace(document, text=text))
    return cast(D, text)


def as_decision(record: Any) -> Decision:
    if not isinstance(record, dict) or record.get("action") not in (
        "allow",
        "flag",
        "ask",
        "block",
    ):
        raise EngineError("the engine's answer is not a decision")
    return Decision(record)


class Session:
    """Decides one conversation's tool calls. Threads may share it.

    Once an event has been lost, every method raises EngineError: it may have carried
    hostile text.
    """

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._declared: set[object] = set()

    def _send(self, event: Json) -> list[Json]:
        return self._conversation.send(event)

    def _tell(self, event: Json) -> None:
        raise_refusal(self._send(event))

    def declare_tools(self, tools: Iterable[Any]) -> list[str]:
        """Takes definitions in the shape of OpenAI, Anthropic or MCP.

        It returns the names of the poisoned ones. Calls to those are refused: keep them
        from the model too.
        """
        answers = self._send({"type": "tools", "tools": list(tools), "reply": True})
        return list(screening_in(answers)["refused_tools"]) if answers else []

    def request(self, text: str, *, workspace: str = "") -> None:
        """Notes what the user wrote. All that it names is trusted, so add nothing to it."""
        self._tell(request_event(text, workspace))

    def answer(self, text: str | None) -> None:
        """Notes what the agent said to the user, if anything. It vouches for nothing, and is not scanned."""
        self._tell(answer_event(text))

    def history(
        self, messages: Iterable[Any], format: Format, *, system: Any = None
    ) -> None:
        """Takes in what is new in the conversation so far, as dictionaries or SDK objects.

        A message in the user's role counts as `request`. `system` is the operator's text,
        where the API takes that apart from the messages.
        """
        if isinstance(messages, str | Mapping):
            raise TypeError("messages takes a list")
        if format not in get_args(Format):
            raise ValueError(f"format takes one of {', '.join(get_args(Format))}")
        event = {"type": "history", "format": format, "messages": list(messages)}
        self._tell(event if system is None else event | {"system": system})

    def add_context(self, document: D) -> D:
        """Notes and screens a document, and returns what the model may read in its place."""
        return shown_document(document, self._send(context_event(document)))

    def authorize(self, call: Call, *, unattended: bool = False) -> Decision:
        """Decides a call. Run it only if that is allowed, and then `record` its result.

        With `unattended`, nobody can be asked, and a question is recorded as unanswered.
        """
        return as_decision(self._send(authorize_event(call, unattended))[0])

    def record(self, call: Call, result: Any, *, error: bool = False) -> Any:
        """Notes and screens what a call returned, and returns what the model may read.

        That is the result itself, or a copy of its shape with a warning or without its
        secrets. If the policy withholds it, it is a notice, as a string.
        """
        return shown_value(result, self._screen(call, result, error=error, **ADVISORY))

    def _screen(self, call: Call, result: Any, **flags: bool) -> Json:
        if is_still_to_come(result):
            cause = "a result that is still to come cannot be recorded"
            self._conversation.lose("result", cause)
            raise EngineError(f"{cause}: collect it before the tool returns")
        return screening_in(self._send(result_event(call, result, **flags)))

    def _returned(self, call: Call, result: Any) -> Any:
        return shown_value(result, self._screen(call, result))

    def _replied(self, call: Call, result: Any) -> Json:
        screening = self._screen(call, result)
        shown = screening.get("text", screening.get("data", result))
        return call.reply(shown, error=screening["withheld"])

    def _failed(self, call: Call, error: Exception) -> Exception:
        """Returns the error to raise in place of a tool's, since a model reads its message."""
        message = self._screen(call, str(error), error=True).get("text")
        return error if message is None else reworded(error, message)

    def approve(self, call: Call | str) -> bool:
        """Notes that a person agreed to a call, or to that of an id, and says whether it may run."""
        call_id = call if isinstance(call, str) else call.id
        return not self._send({"type": "approve", "id": call_id})

    def trace(self, call: Call) -> list[Json]:
        """Says where each value in a call came from. It decides nothing."""
        answer = self._send(_call_event("trace", call))[0]
        if answer["type"] != "trace":
            raise_refusal([answer])
        origins: list[Json] = answer["provenance"]
        return origins

    def run_tool_calls(
        self, answer: Any, tools: Mapping[str, Callable[..., Any]]
    ) -> list[Json]:
        """Decides, runs and screens each call in a model's answer, and returns the replies."""
        return [self._run(call, tools) for call in tool_calls(answer)]

    def _run(self, call: Call, tools: Mapping[str, Callable[..., Any]]) -> Json:
        if call.args is None or call.tool not in tools:
            return call.reply(BAD_ARGUMENTS, error=True)
        if not (decision := self.authorize(call, unattended=True)):
            return call.reply(decision.refusal, error=True)
        try:
            result = tools[call.tool](**call.args)
        except Exception as error:  # noqa: BLE001
            raise_screened(self._failed(call, error), error)
        return self._replied(call, result)

    def forget(self) -> None:
        """Closes the session, and makes the next one of its id start with nothing read."""
        self._conversation.forget()

    def close(self) -> None:
        """Lets go of the session. One that has an id stays stored."""
        self._conversation.close()

    def __enter__(self) -> Self:
        """Makes this the session of the functions that `tool` wraps."""
        self._token = current.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        current.reset(self._token)
        self.close()
