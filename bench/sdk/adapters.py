"""Prints what each Python adapter adds at turn 100 of a conversation.

A turn is a user's message, tool calls and an answer. The first figure is for a whole turn
with one call, and so includes the scans of the prompt and the answer. The second is for
each further call, with its request to the model. The models answer at once. Turns with and
without the adapter alternate, and each figure is a median of their differences.
"""

import asyncio
import statistics
import time
import uuid
from collections.abc import Awaitable, Callable
from typing import Any

import agents
import pydantic_ai
from agents.testing import assistant_message, function_call
from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic_ai.models.function import FunctionModel
from vouchgate.langchain import VouchgateMiddleware
from vouchgate.openai_agents import guard_agent
from vouchgate.pydantic_ai import VouchgateCapability

CONVERSATIONS, EARLIER_TURNS, MEASURED_TURNS, FURTHER_CALLS = 4, 90, 20, 8
ANSWER = "It has shipped, and should be with you on Friday."
Turn = Callable[[list[Any], str], Awaitable[list[Any]]]


def get_order(order: str) -> dict[str, str]:
    """Looks up an order."""
    return {"order_id": order, "status": "shipped", "note": "Left with a neighbour."}


# The orders that the model is yet to look up in this turn.
orders: list[str] = []


def next_call() -> tuple[str, dict[str, Any], str]:
    return "get_order", {"order": orders.pop()}, uuid.uuid4().hex


class LangChainModel(BaseChatModel):
    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, *_: Any, **__: Any) -> Any:
        return self

    def _generate(self, messages: list[Any], *_: Any, **__: Any) -> ChatResult:
        message = AIMessage(ANSWER)
        if orders:
            name, args, call_id = next_call()
            message = AIMessage(
                "", tool_calls=[{"name": name, "args": args, "id": call_id}]
            )
        return ChatResult(generations=[ChatGeneration(message=message)])


def langchain(guarded: bool) -> Turn:
    middleware = [VouchgateMiddleware()] if guarded else []
    agent: Any = create_agent(LangChainModel(), [get_order], middleware=middleware)

    async def turn(history: list[Any], prompt: str) -> list[Any]:
        return list(
            agent.invoke({"messages": [*history, ("user", prompt)]})["messages"]
        )

    return turn


class OpenAIModel(agents.Model):
    async def get_response(self, *_: Any, **request: Any) -> agents.ModelResponse:
        output = assistant_message(ANSWER, item_id=uuid.uuid4().hex)
        if orders:
            name, args, call_id = next_call()
            output = function_call(name, args, call_id=call_id)
        return agents.ModelResponse([output], agents.Usage(), uuid.uuid4().hex)

    def stream_response(self, *_: Any, **__: Any) -> Any:
        raise NotImplementedError


def openai_agents(guarded: bool) -> Turn:
    tools: list[agents.Tool] = [agents.function_tool(get_order)]
    agent = agents.Agent("Support", model=OpenAIModel(), tools=tools)
    agent = guard_agent(agent) if guarded else agent
    config = agents.RunConfig(tracing_disabled=True)

    async def turn(history: list[Any], prompt: str) -> list[Any]:
        given: list[Any] = [*history, {"role": "user", "content": prompt}]
        return (
            await agents.Runner.run(agent, given, run_config=config)
        ).to_input_list()

    return turn


def pydantic(guarded: bool) -> Turn:
    async def respond(messages: list[Any], _: object) -> pydantic_ai.ModelResponse:
        parts: list[Any] = [
            pydantic_ai.ToolCallPart(*next_call())
            if orders
            else pydantic_ai.TextPart(ANSWER)
        ]
        return pydantic_ai.ModelResponse(
            parts, usage=pydantic_ai.RequestUsage(input_tokens=1)
        )

    capabilities = [VouchgateCapability()] if guarded else []
    agent = pydantic_ai.Agent(
        FunctionModel(respond), tools=[get_order], capabilities=capabilities
    )

    async def turn(history: list[Any], prompt: str) -> list[Any]:
        return (await agent.run(prompt, message_history=history)).all_messages()

    return turn


async def measure(make: Callable[[bool], Turn]) -> None:
    turns = [make(False), make(True)]
    added: dict[int, list[float]] = {0: [], FURTHER_CALLS: []}
    alone: dict[int, list[float]] = {0: [], FURTHER_CALLS: []}
    for _ in range(CONVERSATIONS):
        histories: list[list[Any]] = [[], []]
        for number in range(EARLIER_TURNS + MEASURED_TURNS):
            is_measured = number >= EARLIER_TURNS
            further = FURTHER_CALLS if is_measured and number % 2 else 0
            named = [f"ORD-{50000 + 10 * number + n}" for n in range(1 + further)]
            times = [0.0, 0.0]
            for at in (0, 1) if number % 4 < 2 else (1, 0):
                orders[:] = named
                start = time.perf_counter()
                histories[at] = await turns[at](
                    histories[at], f"Where is {', '.join(named)}?"
                )
                times[at] = 1000 * (time.perf_counter() - start)
            if is_measured:
                alone[further].append(times[0])
                added[further].append(times[1] - times[0])
        assert "neighbour" in str(histories[1][-2]), "the tool did not run"
    one, several = map(statistics.median, added.values())
    each = (several - one) / FURTHER_CALLS
    print(f"{make.__name__}: {one:+.2f} ms a turn, {each:+.2f} ms a further call")
    one, several = map(statistics.median, alone.values())
    print(f"  unguarded: {one:.1f} and {(several - one) / FURTHER_CALLS:.1f} ms")


async def main() -> None:
    for make in (langchain, openai_agents, pydantic):
        await measure(make)


if __name__ == "__main__":
    asyncio.run(main())
