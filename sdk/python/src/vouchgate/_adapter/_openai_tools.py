"""The tools that the OpenAI Agents SDK gets for one turn: twins of the agent's own."""

import dataclasses
import inspect
import json
import weakref
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple

from agents import (
    Agent,
    ApplyPatchTool,
    CustomTool,
    FunctionTool,
    ItemHelpers,
    LocalShellTool,
    RunContextWrapper,
    ShellTool,
    Tool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    ToolOutputGuardrail,
    ToolOutputGuardrailData,
)
from agents.util._approvals import (
    evaluate_function_tool_approval,
    evaluate_needs_approval_setting,
    parse_function_tool_arguments,
)

from .._async import off_loop
from .._calls import Call
from .._decision import EngineError, Json
from .._frames import local_of_caller, values_used_by
from .._screening import raise_screened
from ._history import MARK_KEY, UNREAD
from ._openai_items import QUESTION_KEY, as_item, call_in, put_note, text_in
from ._run import Run, Verdict, collected

Context = RunContextWrapper[Any]
FindRun = Callable[[Context, list[Any]], Run | None]

_EDITS = ("create_file", "update_file", "delete_file")
_WITHHELD_TOOL = "Vouchgate withheld this tool's definition. Do not call it."
_NO_PARAMETERS = {
    "type": "object",
    "properties": {},
    "required": [],
    "additionalProperties": False,
}


class RefusedError(Exception):
    """The SDK gives the model this as the failure of a tool that is no function."""


class _Decided(NamedTuple):
    run: Run
    call: Call
    verdict: Verdict


def _resumed_call(call_id: str) -> Any:
    """After a pause the SDK gives most hooks only an id, and the mark is on the call."""
    for name in ("tool_call", "call", "run"):
        for value in local_of_caller("agents", name):
            raw = getattr(value, "tool_call", value)
            is_plain = isinstance(raw, dict)
            if call_id == (
                raw.get("call_id") if is_plain else getattr(raw, "call_id", None)
            ):
                return raw
    return None


def _runs_agent(tool: Any) -> bool:
    """An agent that only writes text may serve a tool with any effect."""
    used = values_used_by(getattr(tool, "__wrapped__", None))
    agents = [value for value in used if isinstance(value, Agent)]
    return any(agent.tools or agent.mcp_servers or agent.handoffs for agent in agents)


def _copy_of(tool: Any) -> Any:
    """`copy.copy` would check the tool's schema again, at every turn."""
    twin = object.__new__(type(tool))
    vars(twin).update(vars(tool))
    return twin


class _Twin:
    """Pauses the run for a question, and runs the tool only once the gate has agreed."""

    def __init__(self, tool: Any, find_run: FindRun) -> None:
        self.tool, self._find_run = tool, find_run
        self.name: str = tool.name
        self._starts_agent = getattr(tool, "_agent_instance", None) is not None
        self._decided: dict[str, _Decided] = {}
        self._unasked: set[str] = set()
        self.twin = _copy_of(tool)
        if hasattr(tool, "needs_approval"):
            self.twin.needs_approval = self._needs_approval

    def takes(self, item: dict[str, str]) -> bool:
        raise NotImplementedError

    def definition(self) -> Json | None:
        return None

    def withhold_definition(self) -> None:
        """The tool stays, since the SDK ends a run that calls one which it does not know."""
        self.twin.description = _WITHHELD_TOOL

    def can_pause(self, items: list[Any]) -> bool:
        return hasattr(self.tool, "needs_approval")

    def decide(self, run: Run, items: list[Any]) -> None:
        """Takes the calls to this tool that the model has just made."""
        can_pause = self.can_pause(items)
        for item in items:
            decided = self._decide(run, item, can_pause)
            if decided.verdict.question:
                self._unasked.add(decided.call.id)

    def _decide(self, run: Run, item: Any, can_pause: bool) -> _Decided:
        call = call_in(as_item(item))
        assert call is not None
        if self._starts_agent:  # each effect is then decided by itself
            call = dataclasses.replace(call, authorized=True)
        # Only `as_tool` passes a sub-agent's pause on to the person.
        reaches_person = run.delegation is None or run.delegation.authorized
        verdict = run.decide(
            call,
            can_pause=can_pause and reaches_person,
            starts_agent=partial(_runs_agent, self.tool),
        )
        if verdict.question and verdict.refusal:
            put_note(item, QUESTION_KEY, verdict.question)
        self._decided[call.id] = _Decided(run, call, verdict)
        return self._decided[call.id]

    async def _known(
        self, context: Context, call_id: str, item: Any = None
    ) -> _Decided:
        if call_id in self._decided:
            return self._decided[call_id]
        item = item or _resumed_call(call_id)

        def decide_again() -> _Decided:
            run = self._find_run(context, [item]) if item else None
            if run is None:
                raise EngineError(
                    "this call was made without Vouchgate, so it may not run: start a new run"
                )
            run.declare(filter(None, [self.definition()]))
            return self._decide(run, item, can_pause=True)

        return await off_loop(decide_again)

    async def _needs_approval(self, context: Context, args: Any, call_id: str) -> bool:
        verdict = (await self._known(context, call_id)).verdict
        self._unasked.discard(call_id)
        if verdict.question or verdict.refusal:
            return bool(verdict.question)
        return await self._needs_own_approval(context, args, call_id)

    async def _needs_own_approval(
        self, context: Context, args: Any, call_id: str
    ) -> bool:
        own = self.tool.needs_approval
        return await evaluate_needs_approval_setting(own, context, args, call_id)

    async def _refusal(self, context: Context, call_id: str, item: Any = None) -> str:
        """Returns "" for a call that may run, or that a person is to be asked about."""
        run, call, verdict = await self._known(context, call_id, item)
        if (
            call_id in self._unasked
        ):  # "always approve" answers no question of the gate's
            self._unasked.discard(call_id)
            verdict = await off_loop(partial(run.decide, call, can_pause=False))
            self._decided[call_id] = _Decided(run, call, verdict)
        return "" if verdict.question else verdict.refusal

    async def _execute(
        self, context: Context, call_id: str, work: Callable[[], Any]
    ) -> tuple[Any, bool]:
        """Returns what the model may read, and whether that is a notice in the result's place."""
        refusal = await self._refusal(context, call_id)
        run, call, verdict = self._decided.pop(call_id)
        if verdict.question:  # the SDK comes here only after a yes
            refusal = (await off_loop(partial(run.approve, call, verdict))).refusal
        if refusal:
            raise RefusedError(refusal)
        try:
            with run.running(call):
                result = work()
                result = await collected(
                    await result if inspect.isawaitable(result) else result
                )
        except Exception as error:  # noqa: BLE001
            raise_screened(
                await off_loop(partial(run.screen_error, call, error)), error
            )
        if result is None and self._starts_agent:
            return None, False  # the sub-agent has paused, and the call will go on
        return await off_loop(partial(self._screen, run, call, result))

    def _screen(self, run: Run, call: Call, result: Any) -> tuple[Any, bool]:
        return run.screen(call, result)


class _Function(_Twin):
    def __init__(self, tool: FunctionTool, find_run: FindRun) -> None:
        super().__init__(tool, find_run)
        self._notices: dict[str, str] = {}
        self.twin.on_invoke_tool = self._invoke
        before = ToolInputGuardrail[Any](self._before, "vouchgate")
        self.twin.tool_input_guardrails = [*(tool.tool_input_guardrails or ()), before]
        if tool.output_json_schema is not None:  # only a guardrail may answer past it
            after = ToolOutputGuardrail[Any](self._after, "vouchgate")
            self.twin.tool_output_guardrails = [
                after,
                *(tool.tool_output_guardrails or ()),
            ]

    def takes(self, item: dict[str, str]) -> bool:
        if item["type"] != "function_call" or item["name"] != self.name:
            return False
        namespace = item.get("namespace") or None
        return namespace in (self.tool._tool_namespace, self.name)

    def definition(self) -> Json:
        tool = self.tool
        definition = {
            "name": tool.name,
            "description": tool.description,
            "inputSchema": tool.params_json_schema,
        }
        if hints := tool.mcp_annotations:
            definition["annotations"] = hints.model_dump(
                by_alias=True, exclude_none=True
            )
        return definition

    def withhold_definition(self) -> None:
        super().withhold_definition()
        self.twin.params_json_schema = _NO_PARAMETERS

    def can_pause(self, items: list[Any]) -> bool:
        """Where `needs_approval` is a function, the SDK pauses for arguments that are no JSON."""
        texts = [as_item(item).get("arguments") for item in items]
        are_sound = all(parse_function_tool_arguments(t) is not None for t in texts)
        if not are_sound and self.tool.needs_approval is False:
            self.twin.needs_approval = False
            return False
        return True

    async def _needs_own_approval(
        self, context: Context, args: Any, call_id: str
    ) -> bool:
        own = await evaluate_function_tool_approval(
            self.tool, context, json.dumps(args), call_id
        )
        return own.outcome != "invoke"

    async def _before(
        self, data: ToolInputGuardrailData
    ) -> ToolGuardrailFunctionOutput:
        context = data.context
        if refusal := await self._refusal(
            context, context.tool_call_id, context.tool_call
        ):
            return ToolGuardrailFunctionOutput.reject_content(refusal)
        return ToolGuardrailFunctionOutput.allow()

    async def _invoke(self, context: Any, arguments: str) -> Any:
        call_id = context.tool_call_id
        await self._known(context, call_id, context.tool_call)
        work = partial(self.tool.on_invoke_tool, context, arguments)
        try:
            shown, is_notice = await self._execute(context, call_id, work)
        except RefusedError as error:
            shown, is_notice = str(error), True
        if is_notice:
            self._notices[call_id] = shown
        return shown

    async def _after(
        self, data: ToolOutputGuardrailData
    ) -> ToolGuardrailFunctionOutput:
        if notice := self._notices.pop(data.context.tool_call_id, None):
            return ToolGuardrailFunctionOutput.reject_content(notice)
        return ToolGuardrailFunctionOutput.allow()

    def _screen(self, run: Run, call: Call, result: Any) -> tuple[Any, bool]:
        parts = ItemHelpers._convert_tool_output_as_structured(result)
        if parts is None:
            return run.screen(call, result)
        text = text_in(parts)
        shown, withheld = run.screen(call, text)
        if withheld or shown == text:
            return shown if withheld else result, withheld
        given = result if isinstance(result, list | tuple) else [result]
        media = [
            g for g, part in zip(given, parts, strict=True) if text_in(part) == UNREAD
        ]
        return [{"type": "text", "text": shown}, *media], False


class _Custom(_Twin):
    def __init__(self, tool: CustomTool, find_run: FindRun) -> None:
        super().__init__(tool, find_run)
        self.twin.on_invoke_tool = self._invoke

    def takes(self, item: dict[str, str]) -> bool:
        return item["type"] == "custom_tool_call" and item["name"] == self.name

    def definition(self) -> Json:
        schema = {"type": "object", "properties": {"input": {"type": "string"}}}
        tool = self.tool
        return {
            "name": tool.name,
            "description": tool.description,
            "inputSchema": schema,
        }

    def withhold_definition(self) -> None:
        self.twin.tool_config = {**self.tool.tool_config, "description": _WITHHELD_TOOL}

    async def _invoke(self, context: Any, text: str) -> Any:
        work = partial(self.tool.on_invoke_tool, context, text)
        return (await self._execute(context, context.tool_call_id, work))[0]


class _Shell(_Twin):
    def __init__(self, tool: ShellTool | LocalShellTool, find_run: FindRun) -> None:
        super().__init__(tool, find_run)
        self.twin.executor = self._invoke

    def takes(self, item: dict[str, str]) -> bool:
        is_shell = isinstance(self.tool, ShellTool)
        return item["type"] == ("shell_call" if is_shell else "local_shell_call")

    async def _invoke(self, request: Any) -> Any:
        work = partial(self.tool.executor, request)
        try:
            return (
                await self._execute(request.ctx_wrapper, request.data.call_id, work)
            )[0]
        except RefusedError as error:
            if isinstance(self.tool, ShellTool):
                raise
            return str(error)  # an error of a LocalShellTool would end the run


class _Patch(_Twin):
    def __init__(self, tool: ApplyPatchTool, find_run: FindRun) -> None:
        super().__init__(tool, find_run)
        self.twin.editor = SimpleNamespace(
            **{m: partial(self._edit, m) for m in _EDITS}
        )

    def takes(self, item: dict[str, str]) -> bool:
        return item["type"] == "apply_patch_call" or item.get("name") == self.name

    async def _needs_approval(self, context: Context, args: Any, call_id: str) -> bool:
        """The SDK keeps a copy of such a call, which it makes before any hook has run."""
        run, _, verdict = await self._known(context, call_id)
        if kept := _resumed_call(call_id):
            put_note(kept, MARK_KEY, str(run.mark))
            put_note(kept, QUESTION_KEY, verdict.question)
        return await super()._needs_approval(context, args, call_id)

    async def _edit(self, method: str, operation: Any) -> Any:
        context, call_id = operation.ctx_wrapper, operation.call_id
        decided = await self._known(context, call_id)
        work = partial(getattr(self.tool.editor, method), operation)
        shown, _ = await self._execute(context, call_id, work)
        self._decided[call_id] = decided._replace(verdict=Verdict())  # it may have more
        return shown


def _twin_of(tool: Tool, find_run: FindRun) -> _Twin | None:
    match tool:
        case FunctionTool():
            return _Function(tool, find_run)
        case CustomTool():
            return _Custom(tool, find_run)
        case ShellTool() | LocalShellTool() if tool.executor is not None:
            return _Shell(tool, find_run)
        case ApplyPatchTool():
            return _Patch(tool, find_run)
    return None


_turns: "weakref.WeakKeyDictionary[Context, list[_Twin]]" = weakref.WeakKeyDictionary()


def _lasting_twin(tool: ShellTool | ApplyPatchTool) -> Any:
    """The SDK resumes these only with the very object that paused. So each has one
    twin for all runs, which passes a call on to the twin of that run's turn."""
    settings = {k: v for k, v in vars(tool).items() if k != "_vouchgate"}
    owner, known_settings, lasting = vars(tool).get("_vouchgate", (None, None, None))
    if owner is tool and known_settings == settings:
        return lasting

    def of_turn(context: Context) -> Any:
        return next(twin.twin for twin in _turns[context] if twin.tool is tool)

    def edit(method: str, operation: Any) -> Any:
        return getattr(of_turn(operation.ctx_wrapper).editor, method)(operation)

    lasting = _copy_of(tool)
    lasting.needs_approval = lambda context, *rest: of_turn(context).needs_approval(
        context, *rest
    )
    if isinstance(tool, ShellTool):
        lasting.executor = lambda request: of_turn(request.ctx_wrapper).executor(
            request
        )
    else:
        lasting.editor = SimpleNamespace(**{m: partial(edit, m) for m in _EDITS})
    vars(tool)["_vouchgate"] = tool, settings, lasting
    return lasting


class GuardedTools:
    def __init__(
        self, context: Context, tools: Sequence[Tool], find_run: FindRun
    ) -> None:
        self._twins: list[_Twin] = []
        self.offered: list[Tool] = []
        for tool in tools:
            if twin := _twin_of(tool, find_run):
                self._twins.append(twin)
                tool = (
                    _lasting_twin(tool)
                    if isinstance(tool, ShellTool | ApplyPatchTool)
                    else twin.twin
                )
            self.offered.append(tool)
        _turns[context] = self._twins

    def are_known_to(self, run: Run) -> bool:
        """Whether `declare` would change nothing."""
        definitions = filter(None, (twin.definition() for twin in self._twins))
        return run.poisoned_among(definitions) == set()

    def declare(self, run: Run) -> None:
        poisoned = run.declare(filter(None, (t.definition() for t in self._twins)))
        for twin in self._twins:
            if twin.name in poisoned:
                twin.withhold_definition()

    def decide(self, run: Run, output: list[Any]) -> None:
        """Decides the calls of a response."""
        taken: dict[_Twin, list[Any]] = {}
        for raw, item, call in _calls_in(output):
            takers = [twin for twin in self._twins if twin.takes(item)]
            if takers:
                functions = [twin for twin in takers if isinstance(twin, _Function)]
                taken.setdefault((functions or takers)[-1], []).append(raw)
            elif item["type"] == "computer_call":  # it can neither pause nor fail
                run.require(call)
            elif item["type"] == "function_call":  # a handoff
                run.pass_over(call)
        for twin, items in taken.items():
            twin.decide(run, items)


def _calls_in(output: list[Any]) -> Iterator[tuple[Any, Json, Call]]:
    for raw in output:
        if call := call_in(item := as_item(raw)):
            yield raw, dict(item), call
