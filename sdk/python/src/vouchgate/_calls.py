"""Tool calls in the shapes of OpenAI and Anthropic."""

import json
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ._decision import Json
from ._wire import as_text

_INERT = (
    "text",
    "output_text",
    "refusal",
    "reasoning",
    "thinking",
    "redacted_thinking",
)
_PARTS = ("choices", "message", "output", "content", "tool_calls")


@dataclass(frozen=True)
class Call:
    """A tool call. Run the tool with these very arguments."""

    tool: str
    args: Mapping[str, Any] | None = field(default_factory=dict)
    """None if the model wrote something other than a JSON object."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    server: str = ""
    agent: str = field(default="", kw_only=True)
    authorized: bool = field(default=False, kw_only=True)
    """The caller's word that this effect is wanted. It never clears a destination."""
    _shape: str = field(default="function", repr=False, kw_only=True)

    def reply(self, result: Any, *, error: bool = False) -> Json:
        """Returns what answers the call in the next request to the model."""
        text = as_text(result)
        if self._shape == "tool_use":
            return {
                "type": "tool_result",
                "tool_use_id": self.id,
                "content": text,
                "is_error": error,
            }
        if self._shape == "function_call":
            return {"type": "function_call_output", "call_id": self.id, "output": text}
        return {"role": "tool", "tool_call_id": self.id, "content": text}


def _arguments(text: str) -> Json | None:
    try:
        args = json.loads(text or "{}")
    except ValueError:
        return None
    return args if isinstance(args, dict) else None


def tool_calls(answer: Any) -> list[Call]:
    """Reads the function calls of a response, a message or a list of their parts.

    It takes dictionaries and the official SDKs' objects, and raises ValueError for a
    part that may be a call of another kind.
    """
    if hasattr(answer, "model_dump"):
        answer = answer.model_dump(warnings=False)
    if answer is None or isinstance(answer, str):
        return []
    if isinstance(answer, list | tuple):
        return [call for part in answer for call in tool_calls(part)]
    match kind := answer.get("type"):
        case "tool_use":
            args = answer["input"] if isinstance(answer["input"], dict) else None
            return [Call(answer["name"], args, answer["id"], _shape=kind)]
        case "function_call":
            args, server = _arguments(answer["arguments"]), answer.get("namespace")
            return [
                Call(answer["name"], args, answer["call_id"], server or "", _shape=kind)
            ]
        case "function":
            function = answer["function"]
            return [
                Call(function["name"], _arguments(function["arguments"]), answer["id"])
            ]
        case None | "message" if any(
            key in answer for key in _PARTS
        ) and not answer.get("function_call"):
            return tool_calls([answer.get(key) for key in _PARTS])
        case _ if kind in _INERT:
            return []
    raise ValueError(
        f"a part of the type {kind!r} is not understood: if it is a call, make a Call of it"
    )
