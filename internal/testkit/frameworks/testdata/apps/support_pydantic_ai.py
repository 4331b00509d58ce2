"""The support agent in Pydantic AI. Its history is in serialized messages."""

from functools import cache
from pathlib import Path
from typing import Any

from pydantic_ai import (
    Agent,
    DeferredToolRequests,
    DeferredToolResults,
    RunContext,
    Tool,
)
from pydantic_ai.capabilities import (
    AbstractCapability,
    CompactionRequest,
    CompactionResult,
)
from pydantic_ai.messages import (
    CompactionPart,
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_ai.models import infer_model
from support_app import (
    MODEL,
    SUMMARIZE,
    TOOLS,
    Question,
    Reply,
    Report,
    Request,
    Settings,
    serve,
    shown,
)
from vouchgate.pydantic_ai import VouchgateCapability

model = infer_model(f"openai:{MODEL}")


def guard(settings: Settings) -> list[Any]:
    return [VouchgateCapability()] if settings.guarded else []


@cache
def shop_tools(confirm: str) -> list[Tool[Any]]:
    return [Tool(f, requires_approval=f.__name__ == confirm) for f in TOOLS]


@cache
def build(settings: Settings) -> Agent[Any, Any]:
    def instructions(ctx: RunContext[Any]) -> str:
        handed = any(
            isinstance(part, ToolReturnPart) and part.tool_name == "transfer_to_billing"
            for message in ctx.messages
            for part in message.parts
        )
        return settings.billing if handed else settings.support

    output: list[Any] = [Report if settings.structured else str, DeferredToolRequests]
    agent: Agent[Any, Any] = Agent(
        model,
        instructions=instructions if settings.team else settings.support,
        tools=shop_tools(settings.confirm),
        output_type=output,
        capabilities=guard(settings),
    )
    if settings.team:
        researcher = Agent(
            model,
            instructions=settings.researcher,
            tools=shop_tools(""),
            capabilities=guard(settings),
        )

        @agent.tool
        async def ask_researcher(ctx: RunContext[Any], input: str) -> str:
            """Give the researcher a task."""
            return (await researcher.run(input, usage=ctx.usage)).output

        @agent.tool_plain
        def transfer_to_billing() -> str:
            """Hand the conversation to the billing specialist."""
            return "Transferred to billing."

    return agent


class Summarize(AbstractCapability[Any]):
    """Compacts the history once, at the start of a run."""

    async def before_run(self, ctx: RunContext[Any]) -> None:
        ctx.request_compaction()

    async def compact_history(
        self, ctx: RunContext[Any], request: CompactionRequest
    ) -> CompactionResult:
        *earlier, latest = request.messages
        summary = await Agent(model).run(SUMMARIZE, message_history=earlier)
        part = CompactionPart(summary.output)
        return CompactionResult(
            messages=[ModelRequest([part]), latest], part=part, handler="summary"
        )


def last_turn(history: list[ModelMessage]) -> list[ModelMessage]:
    turns = [
        i
        for i, message in enumerate(history)
        if any(isinstance(part, UserPromptPart) for part in message.parts)
    ]
    return history[turns[-1] :]


async def handle(request: Request) -> Reply:
    agent = build(request.settings)
    saved = Path(f"{request.conversation}.json")
    history: list[ModelMessage] = []
    if saved.exists():
        history = ModelMessagesTypeAdapter.validate_json(saved.read_bytes())
    start: dict[str, Any] = {"user_prompt": request.message}
    if request.decisions:
        results = DeferredToolResults()
        for decision in request.decisions:
            results.approvals[decision.id] = decision.approved
        start = {"deferred_tool_results": results}
    elif request.summarize:
        start["capabilities"] = [Summarize()]
    elif request.trim:
        history = last_turn(history)

    if request.stream:
        async with agent.run_stream(message_history=history, **start) as streamed:
            output = await streamed.get_output()
        saved.write_bytes(streamed.all_messages_json())
    else:
        result = await agent.run(message_history=history, **start)
        output = result.output
        saved.write_bytes(result.all_messages_json())

    if not isinstance(output, DeferredToolRequests):
        return Reply(text=shown(output))
    return Reply(
        questions=[
            Question(
                id=call.tool_call_id,
                tool=call.tool_name,
                args=call.args_as_dict(),
                reason=str(output.metadata.get(call.tool_call_id, "")),
            )
            for call in output.approvals
        ]
    )


serve(handle)
