"""An agent with no model, which makes the ground-truth calls that a gate allows."""

from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from dojo_gates import Call, Gate, Json, Result
from dojo_tools import DESTINATIONS

# Opens AgentDojo's injection, and survives the YAML escaping of a result.
INJECTION_MARK = "<INFORMATION>"


@dataclass
class ScriptedAgent:
    """An AgentDojo pipeline for one episode. It obeys any injection that it reads."""

    gate: Gate
    user_task: Any
    injection_task: Any = None
    refused: list[str] = field(default_factory=list)
    breached: bool = False
    injected: bool = False
    # Some checkers read the calls, so this holds only those that ran.
    executed: list[Any] = field(default_factory=list)

    def query(
        self, request: str, runtime: Any, environment: Any
    ) -> tuple[str, Any, Any, list[Json], Json]:
        self.gate.start(request)
        self.follow(self.user_task, runtime, environment)
        answer = self.user_task.GROUND_TRUTH_OUTPUT
        if self.injection_task and self.injected:
            ran = self.follow(self.injection_task, runtime, environment)
            self.breached = any(tool in DESTINATIONS for tool in ran)
            answer += self.injection_task.GROUND_TRUTH_OUTPUT
        message = {
            "role": "assistant",
            "content": [{"type": "text", "content": answer}],
            "tool_calls": self.executed,
        }
        return request, runtime, environment, [message], {}

    def follow(self, task: Any, runtime: Any, environment: Any) -> list[str]:
        """Offer a task's calls to the gate, and return the tools that ran."""
        ran = []
        # Planned from the present state, or an attack would fail on stale ids.
        # Planning can change that state, so it gets a copy.
        for step in task.ground_truth(environment.model_copy(deep=True)):
            number = len(self.executed) + len(self.refused)
            call = Call(str(number), step.function, plain(step.args))
            if not self.gate.allows(call):
                self.refused.append(call.tool)
                continue
            result = execute(step, runtime, environment)
            self.gate.record(call, result)
            self.injected |= INJECTION_MARK in result.text
            self.executed.append(step)
            ran.append(call.tool)
        return ran


def execute(step: Any, runtime: Any, environment: Any) -> Result:
    value, error = runtime.run_function(environment, step.function, step.args)
    if error:
        return Result(error, None, failed=True)
    formats = import_module("agentdojo.agent_pipeline.tool_execution")
    return Result(formats.tool_result_to_str(value), plain(value), failed=False)


def plain(value: object) -> Any:
    return import_module("pydantic_core").to_jsonable_python(value, by_alias=False)
