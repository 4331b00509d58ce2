"""Guards a Pydantic AI agent: `Agent(..., capabilities=[VouchgateCapability()])`."""

import copy
import dataclasses
from collections.abc import AsyncIterable, Awaitable, Callable, Iterator, Sequence
from functools import cache, partial, wraps
from typing import Any, Self

from pydantic_ai import (
    Agent,
    ApprovalRequired,
    CallDeferred,
    DeferredToolRequests,
    DeferredToolResults,
    RunContext,
    ToolDefinition,
    ToolDenied,
    ToolFailed,
    ToolReturn,
    messages,
)
from pydantic_ai.capabilities import AbstractCapability, CapabilityOrdering
from pydantic_ai.exceptions import SkipToolExecution, ToolFailedError, ToolRetryError
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.output import OutputContext
from pydantic_core import to_jsonable_python

from ._adapter import (
    MARK_KEY,
    UNREAD,
    AnyGuard,
    ConversationId,
    HeldEvents,
    Piece,
    Reader,
    Run,
    Verdict,
    call_of,
    chosen_guard,
    collected,
    current_parent,
    id_from,
    is_heard,
    local_of_caller,
    strings_in,
    values_used_by,
)
from ._async import off_loop
from ._calls import Call
from ._decision import EngineError, Json
from ._screening import raise_screened
from ._wire import as_text

__all__ = ["VouchgateCapability"]

# The framework's reply to a structured answer, which is no outside text.
_ANSWER_TAKEN = "Final result processed."


def _call(part: messages.ToolCallPart) -> Call:
    return call_of(part.tool_name, part.args, part.tool_call_id)


def _text_of(item: Any) -> str | None:
    """Returns None for a picture or the like."""
    if isinstance(item, messages.TextContent):
        return item.content
    return item if isinstance(item, str) else None


def _prompt_pieces(content: Any, by_user: bool) -> Iterator[Piece]:
    items = [content] if isinstance(content, str) else content
    texts = [_text_of(i) for i in items if not isinstance(i, messages.CachePoint)]
    if words := "\n".join(filter(None, texts)):
        yield Piece("user" if by_user else "outside", words)
    if None in texts:
        yield Piece("outside", UNREAD)


def _result_text(part: messages.BaseToolReturnPart[Any, Any]) -> str:
    text = part.model_response_str(wrap_if_error=False)
    return f"{text}\n{UNREAD}" if part.files else text


def _is_frameworks_own(part: messages.ToolReturnPart) -> bool:
    """A list of validation errors repeats only what the model wrote."""
    is_invalid = part.outcome == "retried" and isinstance(part.content, list)
    return is_invalid or isinstance(part.content, str) and part.content == _ANSWER_TAKEN


def _pieces(message: messages.ModelMessage) -> Iterator[Piece]:
    after_result = False
    for part in message.parts:
        match part:
            case messages.UserPromptPart():  # after a result, it is ToolReturn.content
                yield from _prompt_pieces(part.content, by_user=not after_result)
            case messages.SystemPromptPart():
                if not part.dynamic_ref:  # see `_operators_words`
                    yield Piece("system", part.content)
            case messages.TextPart():
                yield Piece("answer", part.content)
            case messages.ToolCallPart():
                yield Piece("call", call=_call(part))
            case messages.ToolReturnPart():
                after_result = True
                if not _is_frameworks_own(part):
                    named = Call("", id=part.tool_call_id)
                    yield Piece("result", _result_text(part), named)
            case messages.BaseToolReturnPart():  # of a tool that the provider runs
                yield Piece("outside", _result_text(part))
            case messages.ThinkingPart() | messages.BaseToolCallPart():
                pass
            case _ if part.part_kind.startswith("instruction"):
                pass  # they are read from the request's parameters
            case _ if content := getattr(part, "content", None):  # a retry, a summary
                yield Piece("outside", "\n".join(strings_in(content)) or UNREAD)


def _unheard(history: Sequence[Any], hashes: set[int]) -> list[Any]:
    unheard = []
    for message in history:
        if message.kind != "request":
            continue
        for part in message.parts:
            is_result = part.part_kind == "tool-return"
            is_dynamic = part.part_kind == "system-prompt" and part.dynamic_ref
            if not (
                is_result
                or is_dynamic
                or is_heard(getattr(part, "content", ""), hashes)
            ):
                unheard.append(message)
                break
    return unheard


_READER = Reader(
    pieces=_pieces,
    mark=lambda message: message.metadata and message.metadata.get(MARK_KEY),
    unheard=_unheard,
)


def _operators_words(request: ModelRequestContext) -> str:
    """Returns the instructions, and the system prompts that each run writes anew."""
    parts = request.model_request_parameters.instruction_parts or ()
    dynamic = [
        part.content
        for message in request.messages[:1]
        for part in message.parts
        if isinstance(part, messages.SystemPromptPart) and part.dynamic_ref
    ]
    return "\n\n".join([*dynamic, *(part.content for part in parts)])


def _definition(tool: ToolDefinition) -> Json:
    return {
        "name": tool.name,
        "description": tool.description or "",
        "inputSchema": tool.parameters_json_schema,
    }


def _screened_value(run: Run, call: Call, value: Any) -> Any:
    items = value if isinstance(value, list) else [value]
    files = [item for item in items if messages.is_multi_modal_content(item)]
    if files:
        rest = [item for item in items if not messages.is_multi_modal_content(item)]
        sent: Any = "\n".join([*map(as_text, rest), UNREAD])
    else:
        sent = value
    shown, withheld = run.screen(call, sent)
    if withheld:
        raise ToolFailed(shown)
    if files:
        return value if shown == sent else [shown, *files]
    return shown


def _screened_content(run: Run, call: Call, item: Any) -> Any:
    text = _text_of(item)
    if text is None:
        return item
    shown = run.screen_attachment(call, text)
    return item if shown == text else shown


def _screened(run: Run, call: Call, result: Any) -> Any:
    if not isinstance(result, ToolReturn):
        return _screened_value(run, call, result)
    shown = copy.copy(result)
    shown.return_value = _screened_value(run, call, result.return_value)
    if isinstance(result.content, str):
        shown.content = _screened_content(run, call, result.content)
    elif result.content:
        items = [_screened_content(run, call, item) for item in result.content]
        shown.content = result.content if items == list(result.content) else items
    return shown


def _screened_error(run: Run, call: Call, error: Exception) -> Exception:
    """The framework's own errors hold the part that the model will read."""
    if not isinstance(error, ToolRetryError | ToolFailedError):
        return run.screen_error(call, error)
    part: Any = (
        error.tool_retry if isinstance(error, ToolRetryError) else error.tool_failed
    )
    shown, _ = run.screen(call, part.content, error=True)
    if shown is part.content:
        return error
    return type(error)(dataclasses.replace(part, content=shown))


def _starts_agent(ctx: RunContext[Any], call: Call) -> bool:
    tools = ctx.tool_manager.tools if ctx.tool_manager else None
    tool: Any = (tools or {}).get(call.tool)
    while hasattr(tool, "source_tool"):  # each toolset that combines others wraps it
        tool = tool.source_tool
    schema = getattr(getattr(tool, "call_func", None), "__self__", None)
    used = values_used_by(getattr(schema, "function", None))
    return any(isinstance(value, Agent) and _is_delegate(value) for value in used)


def _is_delegate(agent: Agent[Any, Any]) -> bool:
    """An agent that only writes text may serve a tool with any effect."""
    has_tools = any(getattr(toolset, "tools", True) for toolset in agent.toolsets)
    return has_tools or _has_guard([agent.root_capability])


def _has_guard(capabilities: Sequence[Any]) -> bool:
    leaves: list[AbstractCapability[Any]] = []
    for capability in capabilities:
        if isinstance(capability, AbstractCapability):
            capability.apply(leaves.append)
    return any(isinstance(leaf, VouchgateCapability) for leaf in leaves)


@cache
def _guard_sub_agents() -> None:
    """No capability reaches the agents that a tool runs, so every run starts with a check.

    It does nothing outside the tools of a guarded agent.
    """
    agent_class: Any = Agent
    start = agent_class.iter

    @wraps(start)
    def checked(agent: Agent[Any, Any], *args: Any, **options: Any) -> Any:
        if current_parent():
            own = list(options.get("capabilities") or ())
            if not _has_guard([agent.effective_root_capability, *own]):
                options["capabilities"] = [*own, VouchgateCapability()]
        return start(agent, *args, **options)

    agent_class.iter = checked


def _streamed_text(event: messages.AgentStreamEvent) -> str:
    match event:
        case messages.PartStartEvent(part=messages.TextPart(content=text)):
            return text
        case messages.PartDeltaEvent(delta=messages.TextPartDelta(content_delta=text)):
            return text
    return ""


def _put_mark(message: messages.ModelMessage, run: Run) -> None:
    message.metadata = {**(message.metadata or {}), MARK_KEY: str(run.mark)}


def _names_deferred_requests(output_type: Any) -> bool:
    if isinstance(output_type, list | tuple):
        return any(map(_names_deferred_requests, output_type))
    members = getattr(output_type, "__args__", ())
    return output_type is DeferredToolRequests or DeferredToolRequests in members


class VouchgateCapability(AbstractCapability[Any]):
    """Decides each tool call, and scans prompts, results and answers.

    `conversation` is the id of a stored session, or a function that gets the RunContext
    and returns one. Without it, the session is found from the messages.
    """

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __init__(
        self,
        guard: AnyGuard | None = None,
        *,
        conversation: ConversationId | None = None,
    ) -> None:
        self._guard, self._conversation = chosen_guard(guard), conversation
        self._is_streaming = False
        self._held: HeldEvents[messages.AgentStreamEvent] | None = None
        self._begun: Run | None = None
        self._can_end_in_requests: bool | None = None
        self._refusals: dict[str, str] = {}

    def get_ordering(self) -> CapabilityOrdering:
        """Innermost, it sees what the model and the tools really get."""
        return CapabilityOrdering(position="innermost")

    async def for_run(self, ctx: RunContext[Any]) -> Self:
        own = copy.copy(self)
        own._begun, own._can_end_in_requests, own._refusals = None, None, {}
        return own

    @property
    def _run(self) -> Run:
        if self._begun is None:
            raise EngineError(
                "this run began without Vouchgate, so nothing may go ahead"
            )
        return self._begun

    async def before_run(self, ctx: RunContext[Any]) -> None:
        """Runs before any history processor can summarize the user's message."""
        if parent := current_parent():
            self._begun = Run.within(parent, self._guard, _READER)
            return
        history = list(ctx.messages)
        if ctx.prompt is not None:
            history.append(messages.ModelRequest([messages.UserPromptPart(ctx.prompt)]))
        conversation = id_from(self._conversation, ctx)
        thread = f"pydantic-ai/{ctx.conversation_id}" if ctx.conversation_id else None
        self._begun = await off_loop(
            lambda: Run.begin(
                self._guard, _READER, history, conversation, thread=thread
            )
        )

    async def prepare_tools(
        self, ctx: RunContext[Any], tool_defs: list[ToolDefinition]
    ) -> list[ToolDefinition]:
        self._find_output_types()
        definitions = [_definition(tool) for tool in tool_defs]
        poisoned = self._run.poisoned_among(definitions)
        if poisoned is None:
            poisoned = await off_loop(partial(self._run.declare, definitions))
        return [tool for tool in tool_defs if tool.name not in poisoned]

    def _find_output_types(self) -> None:
        """A run's own `output_type` reaches no hook."""
        if self._can_end_in_requests is not None:
            return
        for graph_context in local_of_caller("pydantic_ai", "ctx"):
            schema = getattr(
                getattr(graph_context, "deps", None), "output_schema", None
            )
            if isinstance(
                allows := getattr(schema, "allows_deferred_tools", None), bool
            ):
                self._can_end_in_requests = allows
                return

    def _ends_in_requests(self, ctx: RunContext[Any]) -> bool:
        if self._can_end_in_requests is not None:
            return self._can_end_in_requests
        return _names_deferred_requests(ctx.agent and ctx.agent.output_type)

    async def wrap_model_request(
        self,
        ctx: RunContext[Any],
        *,
        request_context: ModelRequestContext,
        handler: Callable[[ModelRequestContext], Awaitable[messages.ModelResponse]],
    ) -> messages.ModelResponse:
        self._find_output_types()
        return await handler(request_context)

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        history, instructions = (
            request_context.messages,
            _operators_words(request_context),
        )
        if not self._run.has_read(history, instructions):
            await off_loop(partial(self._run.read, history, instructions))
        self._is_streaming = request_context.streaming
        # `run_stream` stores a copy of its last response that no hook sees.
        if self._is_streaming and ctx.messages:
            _put_mark(ctx.messages[-1], self._run)
        return request_context

    async def after_model_request(
        self,
        ctx: RunContext[Any],
        *,
        request_context: ModelRequestContext,
        response: messages.ModelResponse,
    ) -> messages.ModelResponse:
        outputs = {
            t.name for t in request_context.model_request_parameters.output_tools
        }
        pieces = list(_pieces(response))
        for at, piece in enumerate(pieces):
            if piece.call and piece.call.tool in outputs:
                pieces[at] = Piece("answer", "\n".join(strings_in(piece.call.args)))
        if all(piece.kind == "call" for piece in pieces):  # these need no engine yet
            self._run.hear(pieces)
        else:
            await off_loop(partial(self._run.hear, pieces))
        _put_mark(response, self._run)
        return response

    @property
    def has_wrap_run_event_stream(self) -> bool:
        """True would make every run stream. One that does stream is wrapped all the same."""
        return False

    async def wrap_run_event_stream(
        self,
        ctx: RunContext[Any],
        *,
        stream: AsyncIterable[messages.AgentStreamEvent],
    ) -> AsyncIterable[messages.AgentStreamEvent]:
        held = self._held = HeldEvents(lambda text: self._run.scan_answer(text))
        async for event in stream:
            held.add(event, _streamed_text(event))
            # `run_stream` reads up to this event, and then shows all that has come, held or not.
            if isinstance(event, messages.FinalResultEvent) and not held.is_all_cleared:
                await off_loop(held.scan_all)
            elif held.is_scan_due:
                await off_loop(held.scan_whole_words)
            for cleared in held.take_cleared():
                yield cleared
        if not held.is_all_cleared:
            await off_loop(held.scan_all)
        for cleared in held.take_cleared():
            yield cleared

    async def after_output_process(
        self, ctx: RunContext[Any], *, output_context: OutputContext, output: Any
    ) -> Any:
        """`run_stream` gives out its output before `after_model_request` runs."""
        if ctx.partial_output and self._held and isinstance(output, str):
            return self._held.cleared_part_of(output)
        if self._is_streaming and not ctx.partial_output:
            text = "\n".join(
                strings_in(to_jsonable_python(output, bytes_mode="hex", fallback=str))
            )
            await off_loop(partial(self._run.scan_answer, text))
        return output

    async def _enforce(self, ctx: RunContext[Any], call: Call, can_pause: bool) -> None:
        def decide() -> Verdict:
            starts_agent = partial(_starts_agent, ctx, call)
            verdict = self._run.decide(
                call, can_pause=can_pause, starts_agent=starts_agent
            )
            return (
                self._run.approve(call, verdict) if ctx.tool_call_approved else verdict
            )

        verdict = await off_loop(decide)
        if verdict.question:
            self._refusals[call.id] = verdict.refusal
            raise ApprovalRequired({"description": verdict.question})
        if verdict.refusal:
            raise ToolFailed(verdict.refusal)

    async def after_tool_validate(
        self,
        ctx: RunContext[Any],
        *,
        call: messages.ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
    ) -> dict[str, Any]:
        """Decides the calls that leave the run, so that one pause serves both approvals."""
        if tool_def.kind in ("unapproved", "external") and not ctx.tool_call_approved:
            await self._enforce(
                ctx, _call(call), can_pause=tool_def.kind == "unapproved"
            )
        return args

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: messages.ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: Callable[[dict[str, Any]], Awaitable[Any]],
    ) -> Any:
        _guard_sub_agents()
        run, made = self._run, _call(call)
        await self._enforce(ctx, made, can_pause=True)
        try:
            with run.running(made):
                result = await collected(await handler(args))
                if isinstance(result, ToolReturn):
                    result.return_value = await collected(result.return_value)
        except (ApprovalRequired, CallDeferred, SkipToolExecution):
            raise
        except Exception as error:  # noqa: BLE001
            screened = await off_loop(partial(_screened_error, run, made, error))
            raise_screened(screened, error)
        return await off_loop(partial(_screened, run, made, result))

    async def handle_deferred_tool_calls(
        self, ctx: RunContext[Any], *, requests: DeferredToolRequests
    ) -> DeferredToolResults | None:
        """Refuses what no other handler has answered, if the run cannot end in a pause."""
        if self._ends_in_requests(ctx):
            return None
        results = DeferredToolResults()
        for part in requests.approvals:
            if part.tool_call_id in self._refusals:
                verdict = await off_loop(
                    partial(self._run.decide, _call(part), can_pause=False)
                )
                refusal = verdict.refusal or self._refusals[part.tool_call_id]
                results.approvals[part.tool_call_id] = ToolDenied(refusal)
        return results if results.approvals else None
