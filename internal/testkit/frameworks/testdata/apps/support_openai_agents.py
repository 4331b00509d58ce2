"""The support agent in OpenAI Agents. Its history is in a session, and a paused run in its serialized state."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from agents import (
    Agent,
    Runner,
    RunState,
    SQLiteSession,
    Tool,
    function_tool,
    set_tracing_disabled,
)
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
from vouchgate.openai_agents import describe, guard_agent

set_tracing_disabled(True)  # traces would go to OpenAI


@cache
def build(settings: Settings) -> Agent[Any]:
    def member(name: str, instructions: str) -> Agent[Any]:
        tools: list[Tool] = [
            function_tool(f, needs_approval=f.__name__ == settings.confirm)
            for f in TOOLS
        ]
        return Agent(name=name, instructions=instructions, model=MODEL, tools=tools)

    agent = member("support", settings.support)
    if settings.structured:
        agent.output_type = Report
    if settings.team:
        researcher = member("researcher", settings.researcher)
        agent.tools.append(
            researcher.as_tool("ask_researcher", "Give the researcher a task.")
        )
        agent.handoffs.append(member("billing", settings.billing))
    return guard_agent(agent) if settings.guarded else agent


async def shorten(session: SQLiteSession, request: Request) -> None:
    """The framework has no readable summary of its own, so this one follows OpenAI's cookbook."""
    items = await session.get_items()
    if request.trim:
        turns = [i for i, item in enumerate(items) if item.get("role") == "user"]
        items = items[turns[-1] :]
    else:
        summarizer = Agent[None](name="summarizer", model=MODEL)
        items.append({"role": "user", "content": SUMMARIZE})
        summary = await Runner.run(summarizer, items)
        items = [
            {"role": "user", "content": "Summarize the conversation we had so far."},
            {"role": "assistant", "content": summary.final_output},
        ]
    await session.clear_session()
    await session.add_items(items)


async def run(request: Request, session: SQLiteSession) -> Reply:
    agent = build(request.settings)
    paused = Path(f"{request.conversation}.json")
    start: str | RunState[Any, Agent[Any]] = request.message
    if request.decisions:
        state = start = await RunState.from_string(agent, paused.read_text())
        approved = {each.id for each in request.decisions if each.approved}
        for item in state.get_interruptions():
            if item.call_id in approved:
                state.approve(item)
            else:
                state.reject(item)
    elif request.summarize or request.trim:
        await shorten(session, request)

    result: Any
    if request.stream:
        result = Runner.run_streamed(agent, start, session=session)
        async for _ in result.stream_events():
            pass
    else:
        result = await Runner.run(agent, start, session=session)

    if not result.interruptions:
        return Reply(text=shown(result.final_output))
    paused.write_text(result.to_state().to_string())
    return Reply(
        questions=[
            Question(
                id=item.call_id,
                tool=item.name,
                args=json.loads(item.arguments),
                reason=describe(item),
            )
            for item in result.interruptions
        ]
    )


async def handle(request: Request) -> Reply:
    session = SQLiteSession(request.conversation, "sessions.db")
    try:
        return await run(request, session)
    finally:
        session.close()


serve(handle)
