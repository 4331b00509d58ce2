"""Guards an agent of the OpenAI Agents SDK: `agent = guard_agent(agent)`."""

import dataclasses
import weakref
from collections.abc import Iterator, Sequence
from functools import cache, partial, wraps
from typing import Any, TypeVar, cast

from agents import (
    Agent,
    AgentHooks,
    Handoff,
    ModelResponse,
    RunContextWrapper,
    Session,
    Tool,
    ToolApprovalItem,
)
from agents.run import AgentRunner

from ._adapter import (
    MARK_KEY,
    AnyGuard,
    ConversationId,
    Run,
    chosen_guard,
    current_parent,
    id_from,
    local_of_caller,
)
from ._adapter._openai_items import QUESTION_KEY, READER, note_on, put_note
from ._adapter._openai_tools import GuardedTools
from ._async import off_loop
from ._decision import BlockedError, EngineError
from ._guard import Guard

__all__ = ["describe", "guard_agent"]

A = TypeVar("A", bound=Agent[Any])


@dataclasses.dataclass(frozen=True)
class _Settings:
    guard: Guard | None = None
    conversation: ConversationId | None = None
    are_inherited: bool = False

    def inherited(self) -> "_Settings":
        # A fixed id belongs to one conversation, and other conversations may share an agent.
        chooser = self.conversation if callable(self.conversation) else None
        return _Settings(self.guard, chooser, are_inherited=True)


@dataclasses.dataclass
class _Progress:
    """What the hooks and the tools of one `Runner.run` share."""

    run: Run | None = None
    first_input: list[Any] | None = None
    """None after a handoff, which may rewrite it."""
    tools: GuardedTools | None = None
    thread: str | None = None
    session: Session | None = None
    hides_history: bool = False
    uses_response_ids: bool = False

    def find_thread(self) -> None:
        """The SDK passes a run's `session` and the ids of OpenAI's stored history to no hook."""
        tracker = next(local_of_caller("agents", "server_conversation_tracker"), None)
        session = next(local_of_caller("agents", "session"), None)
        if tracker is not None:
            stored = tracker.conversation_id or tracker.previous_response_id
            self.thread = f"openai/{stored}" if stored else None
            self.hides_history = bool(stored)
            self.uses_response_ids = not tracker.conversation_id
        elif session is not None:
            self.thread, self.session = f"openai-agents/{session.session_id}", session

    async def withdraw(self, prompts: list[Any]) -> None:
        """The SDK has stored a prompt before any hook sees it, and a later run would read it."""
        if self.session is None:
            return
        stored = READER.all_pieces(await self.session.get_items(limit=1))
        if stored and stored == READER.all_pieces(prompts[-1:]):
            await self.session.pop_item()

    def may_be_continued_by_id(self, has_calls: bool) -> bool:
        """Whether a later run may bring only this response's id, as `previous_response_id`."""
        if self.run is None or self.run.delegation:
            return False
        if self.uses_response_ids:
            return True
        keeps_history = self.thread or READER.last_mark(self.first_input or [])[0]
        return not (has_calls or keeps_history)


_progress: "weakref.WeakKeyDictionary[RunContextWrapper[Any], _Progress]" = (
    weakref.WeakKeyDictionary()
)


def _progress_of(context: RunContextWrapper[Any]) -> _Progress:
    return _progress.setdefault(context, _Progress())


class _Hooks(AgentHooks[Any]):
    """Follows the conversation, and passes each event on to the agent's own hooks."""

    def __init__(self, own: AgentHooks[Any] | None, settings: _Settings) -> None:
        self.own, self.settings = own or AgentHooks(), settings

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "own":
            raise AttributeError(name)
        return getattr(self.own, name)

    def resumed(
        self, context: RunContextWrapper[Any], items: list[Any], is_whole: bool = False
    ) -> Run | None:
        """Returns the run that the items' latest mark belongs to."""
        if parent := current_parent():
            own_guard = None if self.settings.are_inherited else self.settings.guard
            return Run.within(parent, own_guard, READER)
        mark, _ = READER.last_mark(items)
        if mark is None:
            return None
        return Run.resume(
            self.settings.guard,
            READER,
            mark,
            items if is_whole else [*context.turn_input, *items],
            id_from(self.settings.conversation, context),
            is_whole=is_whole,
        )

    def _run(self, context: RunContextWrapper[Any], items: list[Any]) -> Run:
        progress, first_input = _progress_of(context), context.turn_input
        if progress.run and progress.first_input in (None, first_input):
            return progress.run
        latest, _ = READER.last_mark(items)
        is_resumed = latest is not None and latest != READER.last_mark(first_input)[0]
        if (is_resumed or current_parent()) and (
            run := self.resumed(context, items, is_whole=True)
        ):
            return run
        if progress.hides_history:
            first_input = items  # after a pause, they no longer hold the user's message
        return Run.begin(
            self.settings.guard,
            READER,
            first_input,
            id_from(self.settings.conversation, context),
            thread=progress.thread,
            hides_history=progress.hides_history,
        )

    def _read(
        self, context: RunContextWrapper[Any], system: str | None, items: list[Any]
    ) -> None:
        progress = _progress_of(context)
        progress.run, progress.first_input = (
            self._run(context, items),
            context.turn_input,
        )
        progress.run.read(items, system)
        if progress.tools:
            progress.tools.declare(progress.run)

    def _has_read(
        self, context: RunContextWrapper[Any], system: str | None, items: list[Any]
    ) -> bool:
        """Whether `_read` has nothing to do. This needs no engine, and so no thread."""
        progress = _progress_of(context)
        run, tools = progress.run, progress.tools
        if not (run and tools and progress.first_input == context.turn_input):
            return False
        return tools.are_known_to(run) and run.has_read(items, system)

    async def on_llm_start(
        self,
        context: RunContextWrapper[Any],
        agent: Agent[Any],
        system_prompt: str | None,
        input_items: list[Any],
    ) -> None:
        try:
            if not self._has_read(context, system_prompt, input_items):
                await off_loop(partial(self._read, context, system_prompt, input_items))
        except BlockedError:
            await _progress_of(context).withdraw(context.turn_input)
            raise
        await self.own.on_llm_start(context, agent, system_prompt, input_items)

    def _hear(self, context: RunContextWrapper[Any], response: ModelResponse) -> None:
        progress = _progress_of(context)
        run, tools = progress.run, progress.tools
        if run is None or tools is None:
            raise EngineError(
                "this run began without Vouchgate, so nothing may go ahead"
            )
        pieces = READER.all_pieces(response.output)
        run.hear(pieces)
        for item in response.output:
            put_note(item, MARK_KEY, str(run.mark))
        tools.decide(run, response.output)
        has_calls = any(piece.call for piece in pieces)
        if response.response_id and progress.may_be_continued_by_id(has_calls):
            run.remember_as(f"openai/{response.response_id}")

    async def on_llm_end(
        self,
        context: RunContextWrapper[Any],
        agent: Agent[Any],
        response: ModelResponse,
    ) -> None:
        await off_loop(partial(self._hear, context, response))
        await self.own.on_llm_end(context, agent, response)

    async def on_handoff(
        self, context: RunContextWrapper[Any], agent: Agent[Any], source: Agent[Any]
    ) -> None:
        _guard_all(agent, self.settings.inherited())  # a handoff may choose it only now
        _progress_of(context).first_input = None
        await self.own.on_handoff(context, agent, source)

    async def on_start(self, context: Any, agent: Agent[Any]) -> None:
        await self.own.on_start(context, agent)

    async def on_end(self, context: Any, agent: Agent[Any], output: Any) -> None:
        await self.own.on_end(context, agent, output)

    async def on_tool_start(self, context: Any, agent: Agent[Any], tool: Tool) -> None:
        await self.own.on_tool_start(context, agent, tool)

    async def on_tool_end(
        self, context: Any, agent: Agent[Any], tool: Tool, result: object
    ) -> None:
        await self.own.on_tool_end(context, agent, tool, result)


@cache
def _guarded_class(kind: type) -> type:
    """An agent gets this class, so that its clones, and tools that come later, are guarded too."""

    class Guarded(kind):  # type: ignore[misc]
        _is_guarded = True

        def __setattr__(self, name: str, value: Any) -> None:
            if name == "hooks" and not isinstance(value, _Hooks):
                earlier = vars(self).get("hooks")
                value = _Hooks(value, earlier.settings if earlier else _Settings())
            super().__setattr__(name, value)

        def clone(self, **changes: Any) -> Any:
            if "hooks" in changes and not isinstance(changes["hooks"], _Hooks):
                changes["hooks"] = _Hooks(changes["hooks"], self.hooks.settings)
            return super().clone(**changes)

        async def get_all_tools(
            self, run_context: RunContextWrapper[Any]
        ) -> list[Tool]:
            progress = _progress_of(run_context)
            if progress.run is None:
                progress.find_thread()
            tools = await super().get_all_tools(run_context)
            for inner in _agents_among(tools):
                if not _is_guarded(inner):
                    _guard_all(inner, self.hooks.settings.inherited())
            progress.tools = GuardedTools(run_context, tools, self.hooks.resumed)
            return progress.tools.offered

    Guarded.__name__ = Guarded.__qualname__ = kind.__name__
    return Guarded


def _is_guarded(agent: Agent[Any]) -> bool:
    return hasattr(agent, "_is_guarded")


def _agents_among(tools: Sequence[Tool]) -> Iterator[Agent[Any]]:
    for tool in tools:
        if isinstance(inner := getattr(tool, "_agent_instance", None), Agent):
            yield inner


def _neighbours(agent: Agent[Any]) -> Iterator[Agent[Any]]:
    yield from _agents_among(agent.tools)
    for handoff in agent.handoffs:
        if not isinstance(handoff, Handoff):
            yield handoff
        elif isinstance(target := handoff._agent_ref and handoff._agent_ref(), Agent):
            yield target


def _guard_one(agent: Agent[Any], settings: _Settings) -> None:
    own = agent.hooks
    if isinstance(own, _Hooks):
        if settings.are_inherited and not own.settings.are_inherited:
            return
        own = own.own
    if not _is_guarded(agent):
        kind: type = type(agent)
        agent.__class__ = _guarded_class(kind)
    agent.hooks = _Hooks(own, settings)


def _guard_all(first: Agent[Any], settings: _Settings) -> None:
    seen, pending = {id(first)}, [first]
    while pending:
        agent = pending.pop()
        _guard_one(agent, settings if agent is first else settings.inherited())
        for neighbour in _neighbours(agent):
            if id(neighbour) not in seen:
                seen.add(id(neighbour))
                pending.append(neighbour)


@cache
def _guard_sub_agents() -> None:
    """No hook reaches the agents that a tool's code runs, so every run starts with a check.

    It does nothing outside the tools of a guarded agent.
    """

    def checked(start: Any) -> Any:
        @wraps(start)
        def run(runner: Any, starting_agent: Any, *args: Any, **options: Any) -> Any:
            if current_parent() and not _is_guarded(starting_agent):
                _guard_all(starting_agent, _Settings(are_inherited=True))
            return start(runner, starting_agent, *args, **options)

        return run

    for method in ("run", "run_streamed"):  # `run_sync` goes through `run`
        setattr(AgentRunner, method, checked(getattr(AgentRunner, method)))


def guard_agent(
    agent: A,
    guard: AnyGuard | None = None,
    *,
    conversation: ConversationId | None = None,
) -> A:
    """Guards an agent in place, with its MCP servers, handoffs and agents as tools.

    `conversation` is the id of a stored session, or a function that gets the
    RunContextWrapper and returns one. Without it, the session is found from the history.
    With a fixed id, the result is a clone that serves that conversation alone.
    """
    if not isinstance(agent, Agent):
        raise TypeError("guard_agent takes an Agent of the OpenAI Agents SDK")
    _guard_sub_agents()
    settings = _Settings(chosen_guard(guard), conversation)
    if conversation is not None and not callable(conversation):
        agent = cast(A, agent.clone())
    _guard_all(agent, settings)
    return agent


def describe(interruption: ToolApprovalItem) -> str:
    """Returns the question to put to a person, or "" if the pause is not Vouchgate's."""
    return str(note_on(interruption.raw_item, QUESTION_KEY) or "")
