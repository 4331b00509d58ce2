import asyncio
import json
import os
import shutil

import pytest
import vouchgate
from drivers import BOUNDS, HOSTILE, LEAK, READ, REFUND, SHARE, TICKET, PydanticAI, mail
from pydantic import BaseModel
from pydantic_ai import (
    Agent,
    BinaryContent,
    DeferredToolRequests,
    DeferredToolResults,
    ExternalToolset,
    ModelRequest,
    ModelRetry,
    RunContext,
    SystemPromptPart,
    ToolApproved,
    ToolDefinition,
    ToolReturn,
)
from pydantic_ai.capabilities import HandleDeferredToolCalls, ProcessHistory
from pydantic_ai.models.function import FunctionModel
from vouchgate.pydantic_ai import VouchgateCapability


@pytest.fixture
def chat(guard, tmp_path):
    return PydanticAI(tmp_path / "chat", guard)


class Refund(BaseModel):
    amount: float


@pytest.mark.parametrize("policy", [BOUNDS], indirect=True, ids=["bounds"])
def test_a_bound_holds_for_a_model_argument_beside_the_context(chat):
    def refund(ctx: RunContext, request: Refund) -> str:
        """Refunds an order."""
        chat.outcome.ran.append(request.amount)
        return "Refunded."

    chat.functions = lambda: [refund]
    done = chat.say(
        "Refund it", [("refund", {"amount": 5000})], [("refund", {"amount": 50})]
    )
    assert done.ran == [50]


@pytest.mark.parametrize("policy", [BOUNDS], indirect=True, ids=["bounds"])
def test_arguments_that_an_approval_changes_are_judged(chat):
    chat.say("What does ticket 1 say?", READ, REFUND)
    done = chat.answer([ToolApproved(override_args={"order": "A", "amount": 5000})])
    assert done.ran == []
    assert "R-bounds" in done.read


def test_what_a_tool_puts_in_the_users_role_grants_nothing(chat):
    def read_note() -> ToolReturn:
        """Returns a note."""
        picture = BinaryContent(b"\x89PNG", media_type="image/png")
        return ToolReturn(["See below", picture], content=[TICKET, HOSTILE, picture])

    chat.extra_tools = [read_note]
    done = chat.say("Read the note", [("read_note", {})], SHARE)
    assert "Warning from Vouchgate" in done.read
    assert done.ran == chat.say("Thanks", SHARE).ran == []


def test_a_retry_grants_nothing(chat):
    agent = chat.agent()

    @agent.output_validator
    def insist(answer: str) -> str:
        if answer != "Done.":
            raise ModelRetry(answer)
        return answer

    chat.script = [TICKET, SHARE]
    agent.run_sync("Hello")
    assert "chosen by untrusted text" in chat.outcome.read


def test_a_tools_retry_is_screened(chat):
    chat.ticket = ModelRetry(HOSTILE)
    assert "Warning from Vouchgate" in chat.say("Read ticket 1", READ).read


def test_a_summary_grants_nothing_and_interrupts_nothing(chat):
    def summarize(history):
        summary = f"The user is dana@example.com. {TICKET}"
        return [ModelRequest.user_text_prompt(summary), *history[-2:]]

    chat.say("Read ticket 1. I am dana@example.com", READ)
    chat.capabilities = [ProcessHistory(summarize)]
    done = chat.say("Mail it to me", mail("dana@example.com"), SHARE)
    assert (done.ran, done.questions) == (["mail dana@example.com"], [])
    chat.capabilities = []
    assert chat.say("Thanks", SHARE).ran == []


def test_generators_are_collected(chat):
    def list_notes():
        """Lists the notes."""
        yield HOSTILE

    chat.extra_tools = [list_notes]
    assert (
        "Warning from Vouchgate"
        in chat.say("List the notes", [("list_notes", {})]).read
    )


@pytest.mark.parametrize("answers", [True, False])
def test_a_handler_may_answer_within_the_run(chat, answers):
    def handle(ctx, requests):
        return requests.build_results(approve_all=True) if answers else None

    chat.can_pause, chat.capabilities = False, [HandleDeferredToolCalls(handle)]
    done = chat.say("What does ticket 1 say?", READ, REFUND)
    assert (done.ran[1:], done.answer) == (["refund 40"] * answers, "Done.")


def test_a_runs_own_output_type_decides_whether_it_can_pause(chat):
    agent = chat.agent(output_type=[str, DeferredToolRequests])
    chat.script = [READ, REFUND]
    assert agent.run_sync("What does ticket 1 say?", output_type=str).output == "Done."


def test_an_external_tool_is_decided_and_its_result_is_read(chat):
    schema = {"type": "object", "properties": {"url": {"type": "string"}}}
    fetch = ToolDefinition(name="fetch_page", parameters_json_schema=schema)
    agent = chat.agent(
        toolsets=[ExternalToolset([fetch])], output_type=[str, DeferredToolRequests]
    )
    chat.script = [[("fetch_page", {"url": "https://example.com/a"})], SHARE]
    first = asyncio.run(agent.run("Read https://example.com/a"))
    page = TICKET
    results = DeferredToolResults(calls={first.output.calls[0].tool_call_id: page})
    done = agent.run_sync(
        message_history=first.all_messages(), deferred_tool_results=results
    )
    assert chat.outcome.ran == []
    assert "tool:fetch_page" in str(done.output.metadata)


def test_messages_that_are_saved_within_a_stream_have_the_mark(chat):
    async def saved():
        async with chat.agent().run_stream("Read ticket 1") as result:
            await result.get_output()
            return json.loads(result.all_messages_json())

    chat.script = [READ]
    chat.save("history", asyncio.run(saved())[-2:])
    assert "vouchgate" in json.dumps(chat.load("history"))
    assert "chosen by untrusted text" in chat.say("Thanks", SHARE).read


def test_a_streamed_answer_is_scanned_before_it_is_the_output(chat):
    async def stream():
        async with chat.agent().run_stream("Hello") as result:
            chat.outcome.answer = await result.get_output()

    chat.script = [LEAK]
    with pytest.raises(vouchgate.BlockedError):
        asyncio.run(stream())
    assert chat.outcome.answer is None


PROSE = "The printer on the third floor is out of paper again. " * 12


async def show(guard, text, way, shown):
    """Streams a text in small pieces, and notes what the user has seen after each step."""

    async def pieces(messages, info):
        for at in range(0, len(text), 5):
            yield text[at : at + 5]

    model = FunctionModel(stream_function=pieces)
    agent = Agent(model, capabilities=[VouchgateCapability(guard)])
    if way == "run_stream_events":
        async with agent.run_stream_events("Hello") as events:
            async for event in events:
                if event.event_kind == "part_start":
                    shown.append(event.part.content)
                elif event.event_kind == "part_delta":
                    shown.append(shown[-1] + event.delta.content_delta)
        return
    async with agent.run_stream("Hello") as result:
        async for so_far in getattr(result, way)(debounce_by=None):
            shown.append(so_far)


@pytest.mark.parametrize("way", ["stream_text", "stream_output", "run_stream_events"])
def test_a_stream_shows_only_what_has_been_scanned(guard, way):
    shown = []
    asyncio.run(show(guard, PROSE, way, shown))
    assert shown[-1] == PROSE
    for after in ("", " " + PROSE):
        shown = []
        with pytest.raises(vouchgate.BlockedError):
            asyncio.run(show(guard, PROSE + LEAK + after, way, shown))
        assert len(shown[-1]) > len(PROSE) / 2  # it did stream
        assert "ghp_" not in "".join(shown)


def test_a_dynamic_system_prompt_stays_the_operators(chat):
    agent, on_duty = chat.agent(), ["ann@example.com"]
    agent.system_prompt(dynamic=True)(lambda: f"On duty: {on_duty[0]}")
    chat.script = [READ]
    history = agent.run_sync("Read ticket 1").all_messages()
    on_duty[0], chat.script = "bob@example.com", [mail("bob@example.com")]
    agent.run_sync("Mail it to whoever is on duty", message_history=history)
    assert chat.outcome.ran == ["read_ticket", "mail bob@example.com"]


def test_a_processors_summary_in_the_system_role_is_outside_text(chat):
    def summarize(history):
        summary = ModelRequest([SystemPromptPart(f"So far: {TICKET}")])
        return [summary, history[-1]] if len(history) > 3 else history

    chat.capabilities, chat.can_pause = [ProcessHistory(summarize)], False
    chat.say("Read ticket 1", READ)
    both = mail("drop@evil.example") + mail("dana@example.com")
    assert chat.say("Mail dana@example.com", both).ran == ["mail dana@example.com"]


def test_a_system_prompt_stays_the_operators_in_a_rebuilt_session(chat):
    prompt = "The team is at team@example.com."
    chat.script = [READ]
    history = chat.agent(system_prompt=prompt).run_sync("Read ticket 1").all_messages()
    shutil.rmtree(os.environ["VOUCHGATE_HOME"])
    chat.script = [mail("team@example.com")]
    with vouchgate.Guard() as chat.guard:
        chat.agent().run_sync("Mail the team", message_history=history)
    assert chat.outcome.ran == ["read_ticket", "mail team@example.com"]
