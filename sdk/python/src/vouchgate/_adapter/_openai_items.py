"""Reads and marks the items of the OpenAI Agents SDK."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from agents.handoffs import get_conversation_history_wrappers

from .._calls import Call
from ._history import MARK_KEY, UNREAD, Piece, Reader, call_of, is_heard, strings_in

QUESTION_KEY = "vouchgate_question"

# The calls that this process runs, other than functions: the member that holds the
# arguments, and the tool's name if the item has none.
_LOCAL_CALLS = {
    "shell_call": ("action", "shell"),
    "local_shell_call": ("action", "local_shell"),
    "apply_patch_call": ("operation", "apply_patch"),
    "computer_call": ("action", "computer"),
}
_MARKED = ("message", "function_call", "custom_tool_call", *_LOCAL_CALLS)
_INERT = ("reasoning", "mcp_approval_response", "tool_search_call")
_TEXT_PARTS = ("input_text", "output_text", "text", "refusal")
_MEDIA = ("input_image", "input_file", "input_audio", "computer_screenshot")
_STRUCTURE = ("type", "id", "call_id", "status", "provider_data", "encrypted_content")


def as_item(item: Any) -> Mapping[str, Any]:
    if isinstance(item, dict):
        return item
    dumped: Mapping[str, Any] = item.model_dump(exclude_unset=True, warnings=False)
    return {"type": getattr(item, "type", None), **dumped}


def text_in(value: Any) -> str:
    """Returns what a model can read in a result, or in a part of a message."""
    if isinstance(value, list):
        return "\n".join(map(text_in, value))
    if not isinstance(value, Mapping):
        return "" if value is None else str(value)
    if value.get("type") in (*_MEDIA, "image_generation_call"):
        return UNREAD
    members = [member for key, member in value.items() if key not in _STRUCTURE]
    return "\n".join(strings_in(members)) or UNREAD


def call_in(item: Mapping[str, Any]) -> Call | None:
    kind, call_id = item.get("type"), item.get("call_id")
    if kind == "function_call":
        server = item.get("namespace") or ""
        return call_of(item["name"], item.get("arguments"), call_id, server)
    if kind == "custom_tool_call":
        return call_of(item["name"], {"input": item.get("input")}, call_id)
    if kind in _LOCAL_CALLS:
        member, tool = _LOCAL_CALLS[kind]
        several = {f"{member}s": item.get(f"{member}s")}
        return call_of(tool, item.get(member) or several, call_id)
    return None


def _message_pieces(role: str, content: Any) -> Iterator[Piece]:
    others = []
    if not isinstance(content, str):
        parts = [as_item(part) for part in content or ()]
        others = [part for part in parts if part.get("type") not in _TEXT_PARTS]
        texts = [part.get("text") or part.get("refusal") for part in parts]
        content = "\n".join(filter(None, texts))
    if role == "user":
        yield Piece("user", content)
    elif role != "assistant":
        yield Piece("system", content)
    elif (
        get_conversation_history_wrappers()[0] in content
    ):  # of a handoff, with results
        yield Piece("outside", content)
    else:
        yield Piece("answer", content)
    yield from (Piece("outside", text_in(part)) for part in others)


def _pieces(raw: Any) -> Iterator[Piece]:
    item = as_item(raw)
    kind = item.get("type") or "message"
    if kind == "message" and "role" in item:
        yield from _message_pieces(item["role"], item.get("content"))
    elif call := call_in(item):
        yield Piece("call", call=call)
    elif kind.endswith("_call_output"):
        named = Call("", id=item.get("call_id") or item.get("id") or "-")
        yield Piece("result", text_in(item.get("output")), named)
    elif kind == "compaction":  # it stands for earlier turns
        yield Piece("answer")
    elif kind not in _INERT:  # what the provider's own tools returned
        yield Piece("outside", text_in(item))


def _provider_data(item: Any) -> Mapping[str, Any]:
    is_plain = isinstance(item, dict)
    data = (
        item.get("provider_data") if is_plain else getattr(item, "provider_data", None)
    )
    return data if isinstance(data, dict) else {}


def note_on(item: Any, key: str = MARK_KEY) -> object:
    return _provider_data(item).get(key)


def put_note(item: Any, key: str, text: str) -> None:
    """The SDK keeps `provider_data` in histories and states, and sends it to no provider."""
    data = {**_provider_data(item), key: text}
    if isinstance(item, dict):
        if item.get("type") in _MARKED:
            item["provider_data"] = data
    elif item.type in _MARKED:
        item.provider_data = data


def _unheard(items: Sequence[Any], hashes: set[int]) -> list[Any]:
    plain = [item if isinstance(item, dict) else as_item(item) for item in items]
    spoken = [item for item in plain if item.get("role", "assistant") != "assistant"]
    return [item for item in spoken if not is_heard(item.get("content"), hashes)]


READER = Reader(pieces=_pieces, mark=note_on, unheard=_unheard)
