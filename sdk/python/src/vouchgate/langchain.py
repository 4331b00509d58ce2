"""Guards a LangChain agent: `create_agent(..., middleware=[VouchgateMiddleware()])`."""

import contextlib
import dataclasses
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from functools import cache, partial
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware import AgentMiddleware, AgentState
from langchain.agents.middleware.types import (
    ModelRequest,
    ModelResponse,
    PrivateStateAttr,
    ToolCallRequest,
)
from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    RemoveMessage,
    ToolMessage,
    convert_to_messages,
)
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt import ToolNode
from langgraph.pregel import Pregel
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt

from ._adapter import (
    MARK_KEY,
    UNREAD,
    AnyGuard,
    ConversationId,
    Mark,
    Piece,
    Reader,
    Run,
    Verdict,
    call_of,
    chosen_guard,
    current_parent,
    id_from,
    is_heard,
    strings_in,
    values_used_by,
)
from ._async import off_loop
from ._calls import Call
from ._decision import Json
from ._screening import raise_screened

__all__ = ["VouchgateMiddleware"]

_ToolResult = ToolMessage | Command[Any]

_MAX_DEFINITIONS = 1024
_ROLES = {"human": "user", "ai": "assistant", "function": "tool"}
_MODELS_OWN_BLOCKS = ("text", "reasoning", "tool_call", "invalid_tool_call")


def _role(message: Any) -> str:
    kind = message.role if message.type == "chat" else message.type
    return _ROLES.get(kind, kind.removesuffix("MessageChunk").lower())


def _is_text(block: Any) -> bool:
    return isinstance(block, str) or block.get("type") == "text"


def _block_text(block: Any) -> str:
    """Returns what a model can read in a part of a message."""
    if isinstance(block, str):
        return block
    if block.get("type") in ("image", "image_url", "audio", "video", "file"):
        return UNREAD
    if block.get("type") == "text":
        return str(block.get("text", ""))
    return "\n".join(strings_in({**block, "type": None}))


def _content_text(content: str | list[Any]) -> str:
    return content if isinstance(content, str) else "\n".join(map(_block_text, content))


def _answer_pieces(message: AIMessage) -> Iterator[Piece]:
    if text := str(message.text):
        yield Piece("answer", text)
    if not isinstance(message.content, str):
        for block in message.content_blocks:  # what the provider's own tools returned
            if block["type"] not in _MODELS_OWN_BLOCKS:
                yield Piece("outside", _block_text(block))
    for call in message.tool_calls:
        yield Piece("call", call=call_of(call["name"], call["args"], call["id"]))


def _pieces(message: BaseMessage) -> Iterator[Piece]:
    role, content = _role(message), message.content
    if isinstance(message, AIMessage):
        yield from _answer_pieces(message)
    elif isinstance(message, ToolMessage):
        yield Piece("result", _content_text(content), Call("", id=message.tool_call_id))
    elif role == "assistant":
        yield Piece("answer", _content_text(content))
    elif "lc_source" in message.additional_kwargs:  # a summary, or the like
        yield Piece("outside", _content_text(content))
    elif role in ("user", "human", "system", "developer"):
        blocks = [content] if isinstance(content, str) else content
        if words := _content_text([block for block in blocks if _is_text(block)]):
            yield Piece("user" if role in ("user", "human") else "system", words)
        yield from (Piece("outside", _block_text(b)) for b in blocks if not _is_text(b))
    else:
        yield Piece("outside", _content_text(content))


_READER = Reader(
    pieces=_pieces,
    mark=lambda message: message.response_metadata.get(MARK_KEY),
    unheard=lambda messages, hashes: [
        m
        for m in messages
        if m.type not in ("ai", "tool") and not is_heard(m.content, hashes)
    ],
)


def _has_checkpointer() -> bool:
    return bool(get_config()["configurable"].get("__pregel_checkpointer"))


def _starts_agent(tool: BaseTool | None) -> bool:
    function = getattr(tool, "func", None) or getattr(tool, "coroutine", None)
    graphs = [value for value in values_used_by(function) if isinstance(value, Pregel)]
    nodes = [node.bound for graph in graphs for node in graph.nodes.values()]
    is_guarded = any("VouchgateMiddleware.before_agent" in g.nodes for g in graphs)
    return is_guarded or any(isinstance(node, ToolNode) for node in nodes)


_decided: ContextVar[object] = ContextVar("vouchgate_decided", default=None)


@contextlib.contextmanager
def _running(run: Run, call: Call, request: ToolCallRequest) -> Iterator[None]:
    """A call is known by its runtime, since a sub-agent's may have the same id."""
    token = _decided.set(request.runtime)
    try:
        with run.running(call):
            yield
    finally:
        _decided.reset(token)


def _is_undecided_in_sub_agent(request: ToolCallRequest) -> bool:
    return current_parent() is not None and _decided.get() is not request.runtime


@cache
def _guard_sub_agents() -> None:
    """No middleware reaches the graphs that a tool invokes, so every ToolNode gets a check.

    It does nothing outside the tools of a guarded agent.
    """
    node_class: Any = ToolNode
    execute, aexecute = node_class._execute_tool_sync, node_class._execute_tool_async
    inherited = _InheritedMiddleware()

    def checked(node: ToolNode, request: ToolCallRequest, *rest: Any) -> Any:
        if _is_undecided_in_sub_agent(request):
            return inherited.wrap_tool_call(request, lambda r: execute(node, r, *rest))
        return execute(node, request, *rest)

    async def achecked(node: ToolNode, request: ToolCallRequest, *rest: Any) -> Any:
        if _is_undecided_in_sub_agent(request):
            return await inherited.awrap_tool_call(
                request, lambda r: aexecute(node, r, *rest)
            )
        return await aexecute(node, request, *rest)

    node_class._execute_tool_sync, node_class._execute_tool_async = checked, achecked


def _approval_request(call: Call, question: str) -> Json:
    """Has the shape of HumanInTheLoopMiddleware's, so that one interface answers both."""
    action = {"name": call.tool, "args": call.args, "description": question}
    review = {"action_name": call.tool, "allowed_decisions": ["approve", "reject"]}
    return {"action_requests": [action], "review_configs": [review]}


def _decision_in(answer: Any) -> Mapping[str, Any]:
    """Takes the forms of both of that middleware's modes. Anything else is a rejection."""
    match answer:
        case {"decisions": [Mapping() as decision]}:
            return decision
        case {"type": _}:
            return dict(answer)
    return {}


def _refusal(call: Call, text: str) -> ToolMessage:
    return ToolMessage(text, tool_call_id=call.id, name=call.tool, status="error")


def _screened_message(run: Run, call: Call, message: BaseMessage) -> BaseMessage:
    if message.type in ("human", "system"):  # a later run must know who wrote it, too
        extras = {"lc_source": "tool", **message.additional_kwargs}
        return message.model_copy(update={"additional_kwargs": extras})
    if not (isinstance(message, ToolMessage) and message.tool_call_id == call.id):
        return message
    text = _content_text(message.content)
    shown, withheld = run.screen(call, text, error=message.status == "error")
    if withheld:
        return message.model_copy(update={"content": shown, "status": "error"})
    if shown == text:
        return message
    if isinstance(message.content, list):
        media = [block for block in message.content if _block_text(block) == UNREAD]
        shown = [{"type": "text", "text": shown}, *media]
    return message.model_copy(update={"content": shown})


def _screened(run: Run, call: Call, result: Any) -> Any:
    if isinstance(result, list):
        return [_screened(run, call, part) for part in result]
    if isinstance(result, BaseMessage):
        return _screened_message(run, call, result)
    update = getattr(result, "update", None)
    if isinstance(update, dict) and isinstance(update.get("messages"), list):
        messages = _screened(run, call, convert_to_messages(update["messages"]))
        return dataclasses.replace(result, update={**update, "messages": messages})
    return result


class _State(AgentState[Any]):
    vouchgate: NotRequired[Annotated[str, PrivateStateAttr]]


class VouchgateMiddleware(AgentMiddleware[_State, Any, Any]):
    """Decides each tool call, and scans prompts, results and answers. Put it last in the list.

    `conversation` is the id of a stored session, or a function that gets the run's
    context and returns one. Without it, the session is found from the messages.
    """

    state_schema = _State

    def __init__(
        self,
        guard: AnyGuard | None = None,
        *,
        conversation: ConversationId | None = None,
    ) -> None:
        super().__init__()
        self._guard, self._conversation = chosen_guard(guard), conversation
        # Holding each tool keeps its id its own.
        self._definitions: dict[int, tuple[BaseTool, Json]] = {}

    def _definition(self, tool: BaseTool) -> Json:
        if known := self._definitions.get(id(tool)):
            return known[1]
        if len(self._definitions) >= _MAX_DEFINITIONS:
            self._definitions.clear()
        function = convert_to_openai_tool(tool)["function"]
        definition = {
            "name": tool.name,
            "description": function.get("description", ""),
            "inputSchema": function.get("parameters", {}),
        }
        self._definitions[id(tool)] = tool, definition
        return definition

    def _run(self, state: Any, context: Any) -> Run:
        if parent := current_parent():
            return Run.within(parent, self._guard, _READER)
        messages, conversation = state["messages"], id_from(self._conversation, context)
        if mark := Mark.parse(state.get(MARK_KEY)):
            return Run.resume(self._guard, _READER, mark, messages, conversation)
        # The thread was paused before it had a guard.
        return Run.begin(self._guard, _READER, messages, conversation)

    def before_agent(self, state: _State, runtime: Runtime[Any]) -> Json | None:
        """Runs before any middleware can summarize the user's message."""
        if current_parent():
            return None
        thread = get_config()["configurable"].get("thread_id")
        needs_thread = thread is not None and not _has_checkpointer()
        run = Run.begin(
            self._guard,
            _READER,
            state["messages"],
            id_from(self._conversation, runtime.context),
            thread=f"langchain/{thread}" if needs_thread else None,
            earlier=Mark.parse(state.get(MARK_KEY)),
        )
        update: Json = {MARK_KEY: str(run.mark)}
        if run.stopped_prompts:
            update["messages"] = [
                RemoveMessage(id=message.id)
                for message in state["messages"]
                if message.id
                and any(piece.text in run.stopped_prompts for piece in _pieces(message))
            ]
        return update

    async def abefore_agent(self, state: _State, runtime: Runtime[Any]) -> Json | None:
        return await off_loop(partial(self.before_agent, state, runtime))

    def _before_model(
        self, request: ModelRequest[Any]
    ) -> tuple[Run, ModelRequest[Any]]:
        run = self._run(request.state, request.runtime.context)
        system = request.system_message
        run.read(request.messages, _content_text(system.content) if system else None)
        own = [tool for tool in request.tools if isinstance(tool, BaseTool)]
        if poisoned := run.declare(map(self._definition, own)):
            tools = [t for t in request.tools if getattr(t, "name", "") not in poisoned]
            request = request.override(tools=tools)
        return run, request

    def _after_model(self, run: Run, messages: Sequence[BaseMessage]) -> None:
        # A call that comes with its result is the structured answer.
        answered = {m.tool_call_id for m in messages if isinstance(m, ToolMessage)}
        pieces = _READER.all_pieces(m for m in messages if isinstance(m, AIMessage))
        for at, piece in enumerate(pieces):
            if piece.call and piece.call.id in answered:
                pieces[at] = Piece("answer", "\n".join(strings_in(piece.call.args)))
        run.hear(pieces)
        for message in messages:
            message.response_metadata[MARK_KEY] = str(run.mark)

    def wrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], ModelResponse[Any]],
    ) -> ModelResponse[Any]:
        run, request = self._before_model(request)
        response = handler(request)
        self._after_model(run, response.result)
        return response

    async def awrap_model_call(
        self,
        request: ModelRequest[Any],
        handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]],
    ) -> ModelResponse[Any]:
        run, request = await off_loop(partial(self._before_model, request))
        response = await handler(request)
        await off_loop(partial(self._after_model, run, response.result))
        return response

    def _decide(self, request: ToolCallRequest) -> tuple[Run, Call, Verdict]:
        _guard_sub_agents()
        run, made = self._run(request.state, request.runtime.context), request.tool_call
        call = call_of(made["name"], made["args"], made["id"])
        if request.tool is not None:
            run.declare([self._definition(request.tool)])
        verdict = run.decide(
            call,
            can_pause=_has_checkpointer(),
            starts_agent=partial(_starts_agent, request.tool),
        )
        if not verdict.question:
            return run, call, verdict
        decision = _decision_in(interrupt(_approval_request(call, verdict.question)))
        if decision.get("type") == "approve":
            return run, call, run.approve(call, verdict)
        refusal = run.decline(call).refusal
        return run, call, Verdict(f"{refusal} {decision.get('message') or ''}".strip())

    def wrap_tool_call(
        self,
        request: ToolCallRequest,
        handler: Callable[[ToolCallRequest], _ToolResult],
    ) -> _ToolResult:
        run, call, verdict = self._decide(request)
        if verdict.refusal:
            return _refusal(call, verdict.refusal)
        try:
            with _running(run, call, request):
                result = handler(request)
        except GraphBubbleUp:
            raise
        except Exception as error:  # noqa: BLE001
            raise_screened(run.screen_error(call, error), error)
        shown: _ToolResult = _screened(run, call, result)
        return shown

    async def awrap_tool_call(
        self,
        request: ToolCallRequest,
        handler: Callable[[ToolCallRequest], Awaitable[_ToolResult]],
    ) -> _ToolResult:
        run, call, verdict = await off_loop(partial(self._decide, request))
        if verdict.refusal:
            return _refusal(call, verdict.refusal)
        try:
            with _running(run, call, request):
                result = await handler(request)
        except GraphBubbleUp:
            raise
        except Exception as error:  # noqa: BLE001
            raise_screened(
                await off_loop(partial(run.screen_error, call, error)), error
            )
        shown: _ToolResult = await off_loop(partial(_screened, run, call, result))
        return shown


class _InheritedMiddleware(VouchgateMiddleware):
    """Stands in for the one that a sub-agent lacks. It sees no request to the model."""

    def _run(self, state: Any, context: Any) -> Run:
        run = super()._run(state, context)
        if isinstance(state, dict):
            state = state.get("messages")
        elif not isinstance(state, list):
            state = getattr(state, "messages", None)
        run.read([each for each in state or () if isinstance(each, BaseMessage)])
        return run
