"""The support agent in LangChain. Its history is in a checkpointer."""

import sqlite3
from functools import cache
from typing import Any

from langchain.agents import AgentState, create_agent
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelRequest,
    SummarizationMiddleware,
    before_agent,
    dynamic_prompt,
)
from langchain.chat_models import init_chat_model
from langchain.messages import HumanMessage, RemoveMessage
from langchain.tools import tool
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command
from support_app import TOOLS, Question, Reply, Report, Request, Settings, serve, shown
from vouchgate.langchain import VouchgateMiddleware

# With this model LangChain speaks Chat Completions. The other frameworks speak Responses.
model = init_chat_model("openai:gpt-5-mini")
tools = [tool(function) for function in TOOLS]
checkpointer = SqliteSaver(sqlite3.connect("threads.db", check_same_thread=False))
checkpointer.conn.execute("PRAGMA synchronous=OFF")


def guard(settings: Settings) -> list[Any]:
    return [VouchgateMiddleware()] if settings.guarded else []


@before_agent
def keep_two_turns(state: AgentState[Any], runtime: Any) -> dict[str, Any]:
    messages = state["messages"]
    turns = [i for i, each in enumerate(messages) if isinstance(each, HumanMessage)]
    return {"messages": [RemoveMessage(str(old.id)) for old in messages[: turns[-2]]]}


@tool
def transfer_to_billing() -> str:
    """Hand the conversation to the billing specialist."""
    return "Transferred to billing."


@cache
def build(settings: Settings, summarize: bool, trim: bool) -> Any:
    middleware: list[Any] = []
    team = []
    if summarize:
        middleware.append(
            SummarizationMiddleware(
                model, trigger=("messages", 7), keep=("messages", 1)
            )
        )
    if trim:
        middleware.append(keep_two_turns)
    if settings.confirm:
        middleware.append(HumanInTheLoopMiddleware({settings.confirm: True}))
    if settings.team:
        researcher = create_agent(
            model, tools, system_prompt=settings.researcher, middleware=guard(settings)
        )

        @tool
        def ask_researcher(input: str) -> str:
            """Give the researcher a task."""
            result = researcher.invoke({"messages": [HumanMessage(input)]})
            return str(result["messages"][-1].text)

        @dynamic_prompt
        def whoever_has_it(request: ModelRequest) -> str:
            handed = any(m.name == transfer_to_billing.name for m in request.messages)
            return settings.billing if handed else settings.support

        team = [ask_researcher, transfer_to_billing]
        middleware.append(whoever_has_it)
    return create_agent(
        model,
        tools + team,
        system_prompt=settings.support,
        middleware=middleware + guard(settings),
        response_format=Report if settings.structured else None,
        checkpointer=checkpointer,
    )


async def handle(request: Request) -> Reply:
    agent = build(request.settings, request.summarize, request.trim)
    config = {"configurable": {"thread_id": request.conversation}}
    start: Any = {"messages": [{"role": "user", "content": request.message}]}
    if request.decisions:
        answers: dict[str, Any] = {}
        for decision in request.decisions:
            answer = answers.setdefault(decision.id, {"decisions": []})
            kind = "approve" if decision.approved else "reject"
            answer["decisions"].append({"type": kind})
        start = Command(resume=answers)

    if request.stream:
        for _ in agent.stream(start, config, stream_mode="messages"):
            pass
        state = agent.get_state(config)
        result, interrupts = state.values, state.interrupts
    else:
        result = agent.invoke(start, config)
        interrupts = result.get("__interrupt__", [])

    if interrupts:
        return Reply(
            questions=[
                Question(
                    id=interrupt.id,
                    tool=action["name"],
                    args=action["args"],
                    reason=action.get("description", ""),
                )
                for interrupt in interrupts
                for action in interrupt.value["action_requests"]
            ]
        )
    if request.settings.structured:
        return Reply(text=shown(result["structured_response"]))
    return Reply(text=result["messages"][-1].text)


serve(handle)
