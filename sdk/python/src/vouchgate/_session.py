"""One conversation of an agent."""

import contextlib
import json
import threading
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from typing import Any, Self

from ._calls import Call, tool_calls
from ._decision import Decision, Document, EngineError, Json
from ._wire import Channel, Engine, as_text, encode, is_still_to_come

current: ContextVar["Session | None"] = ContextVar("vouchgate_session", default=None)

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

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._channel: Channel | None = None
        self._lock = threading.Lock()
        self._lost = ""
        self._declared: set[object] = set()

    def _send(self, event: Json) -> list[Json]:
        with self._lock:
            if self._lost:
                raise EngineError(f"{self._lost}: start a new conversation")
            try:
                self._channel = self._channel or self._engine.open()
                return self._channel.send(event)
            except BaseException as error:
                if event["type"] not in ("call", "trace"):
                    self._lost = f"the session lost an event ({error})"
                raise

    def _tell(self, event: Json) -> None:
        for refusal in self._send(event):
            raise EngineError(refusal["detections"][0]["reason"])

    def declare_tools(self, tools: Iterable[Any]) -> None:
        """Takes definitions in the shape of OpenAI, Anthropic or MCP."""
        self._tell({"type": "tools", "tools": list(tools)})

    def request(self, text: str, *, workspace: str = "") -> None:
        """Notes what the user wrote. All that it names is trusted, so add nothing to it."""
        self._tell({"type": "request", "text": text, "workspace": workspace})

    def add_context(self, document: Document | str) -> None:
        """Notes a document that the agent was shown. It does not scan it."""
        self._tell({"type": "context", **text_event(document)})

    def authorize(self, call: Call, *, unattended: bool = False) -> Decision:
        """Decides a call. Run it only if that is allowed, and then `record` its result.

        With `unattended`, nobody can be asked, and a question is recorded as unanswered.
        """
        event = {**_call_event("call", call), "unattended": unattended}
        return as_decision(self._send(event)[0])

    def record(self, call: Call, result: Any, *, error: bool = False) -> None:
        """Notes what a call returned: text, or a value whose fields a policy can label."""
        if is_still_to_come(result):
            self._lost = "a result that is still to come cannot be recorded"
            raise EngineError(f"{self._lost}: collect it before the tool returns")
        self._tell(
            {"type": "result", "id": call.id, "error": error, **result_members(result)}
        )

    def approve(self, call: Call) -> bool:
        """Notes that a person agreed to a call, and says whether it may now run."""
        return not self._send({"type": "approve", "id": call.id})

    def trace(self, call: Call) -> list[Json]:
        """Says where each value in a call came from. It decides nothing."""
        answer = self._send(_call_event("trace", call))[0]
        if answer["type"] != "trace":
            raise EngineError(answer["detections"][0]["reason"])
        origins: list[Json] = answer["provenance"]
        return origins

    def run_tool_calls(
        self, answer: Any, tools: Mapping[str, Callable[..., Any]]
    ) -> list[Json]:
        """Decides, runs and records each call in a model's answer, and returns the replies."""
        return [self._run(call, tools) for call in tool_calls(answer)]

    def _run(self, call: Call, tools: Mapping[str, Callable[..., Any]]) -> Json:
        if call.args is None or call.tool not in tools:
            return call.reply(BAD_ARGUMENTS, error=True)
        if not (decision := self.authorize(call, unattended=True)):
            return call.reply(decision.refusal, error=True)
        try:
            result = tools[call.tool](**call.args)
        except Exception as error:
            self.record(call, str(error), error=True)
            raise
        self.record(call, result)
        return call.reply(result)

    def close(self) -> None:
        with (
            self._lock,
            contextlib.suppress(EngineError),
        ):  # it is gone then, or will expire
            channel, self._channel, self._lost = (
                self._channel,
                None,
                "the session is closed",
            )
            if channel:
                channel.close()

    def __enter__(self) -> Self:
        """Makes this the session of the functions that `tool` wraps."""
        self._token = current.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        current.reset(self._token)
        self.close()


def result_members(result: Any) -> Json:
    if isinstance(result, str):
        return {"text": result}
    try:
        return (
            {"data": json.loads(encode(result))} if result is not None else {"text": ""}
        )
    except (TypeError, ValueError):
        return {"text": as_text(result)}
