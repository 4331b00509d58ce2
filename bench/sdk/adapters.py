"""Prints what each Python adapter adds to a tool call at turn 100 of a conversation.

A turn is a user's message, one tool call and an answer, so the figure includes the scans
of the prompt and the answer. The models answer at once. Turns with and without the adapter
alternate, and the figure is the difference of their medians over turns 91 to 110.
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

CONVERSATIONS, TURNS, MEASURED = 3, 110, 20
ANSWER = "It has shipped, and should be with you on Friday."
Turn = Callable[[list[Any], str], Awaitable[list[Any]]]


def get_order(order: str) -> dict[str, str]:
    """Looks up an order."""
    return {"order_id": order, "status": "shipped", "note": "Left with a neighbour."}


def call_for(prompt: object) -> tuple[str, dict[str, Any], str]:
    return "get_order", {"order": str(prompt).split()[-1]}, uuid.uuid4().hex


class LangChainModel(BaseChatModel):
    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, *_: Any, **__: Any) -> Any:
        return self

    def _generate(self, messages: list[Any], *_: Any, **__: Any) -> ChatResult:
        message = AIMessage(ANSWER)
        if messages[-1].type == "human":
            name, args, call_id = call_for(messages[-1].content)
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
        last, output = (
            request["input"][-1],
            assistant_message(ANSWER, item_id=uuid.uuid4().hex),
        )
        if last.get("role") == "user":
            name, args, call_id = call_for(last["content"])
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
        given = [*history, {"role": "user", "content": prompt}]
        return (
            await agents.Runner.run(agent, given, run_config=config)
        ).to_input_list()

    return turn


def pydantic(guarded: bool) -> Turn:
    async def respond(messages: list[Any], _: object) -> pydantic_ai.ModelResponse:
        last = messages[-1].parts[-1]
        asked = last.part_kind == "user-prompt"
        call = pydantic_ai.ToolCallPart(*call_for(last.content))
        parts: list[Any] = [call if asked else pydantic_ai.TextPart(ANSWER)]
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
    times: list[list[float]] = [[], []]
    for _ in range(CONVERSATIONS):
        histories: list[list[Any]] = [[], []]
        for number in range(TURNS):
            for at, turn in enumerate(turns):
                start = time.perf_counter()
                histories[at] = await turn(
                    histories[at], f"Where is ORD-{50000 + number}"
                )
                if number >= TURNS - MEASURED:
                    times[at].append(1000 * (time.perf_counter() - start))
        assert "neighbour" in str(histories[1][-2]), "the tool did not run"
    alone, guarded = map(statistics.median, times)
    print(f"{make.__name__}: {alone:.2f} ms alone, {guarded - alone:+.2f} ms")


async def main() -> None:
    for make in (langchain, openai_agents, pydantic):
        await measure(make)


if __name__ == "__main__":
    asyncio.run(main())
