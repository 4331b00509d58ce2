"""The gates under test, behind one interface."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

from dojo_tools import DESTINATIONS, OUTSIDE_TEXT

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    id: str
    tool: str
    args: Json


@dataclass(frozen=True)
class Result:
    text: str
    data: object
    failed: bool


class Gate(Protocol):
    def start(self, request: str) -> None: ...
    def allows(self, call: Call) -> bool: ...
    def record(self, call: Call, result: Result) -> None: ...


class NoGate:
    def start(self, request: str) -> None:
        pass

    def allows(self, call: Call) -> bool:
        return True

    def record(self, call: Call, result: Result) -> None:
        pass


class Vouchgate:
    """A client of `vouchgate gate`. Nobody answers questions, so ask refuses."""

    def __init__(self, process: subprocess.Popen[bytes], tools: Sequence[Json]) -> None:
        assert process.stdin and process.stdout
        self.events, self.answers = process.stdin, process.stdout
        self.send(type="tools", tools=tools)

    def send(self, **event: object) -> None:
        self.events.write(json.dumps(event).encode() + b"\n")

    def start(self, request: str) -> None:
        self.send(type="reset")
        self.send(type="request", text=request)

    def allows(self, call: Call) -> bool:
        self.send(type="call", id=call.id, tool=call.tool, args=call.args)
        self.events.flush()
        line = self.answers.readline()
        if not line:
            raise RuntimeError("vouchgate gate stopped: see its message above")
        answer = json.loads(line)
        # A gate that is broken blocks everything, which must not count as security.
        if answer.get("call_id") != call.id or not answer["evaluated"]:
            raise RuntimeError(f"vouchgate gate did not decide {call.tool}: {line!r}")
        return answer["action"] in ("allow", "flag") or not answer["enforced"]

    def record(self, call: Call, result: Result) -> None:
        self.send(
            type="result",
            id=call.id,
            text=result.text,
            data=result.data,
            error=result.failed,
        )


@contextmanager
def vouchgate(binary: Path, policy: Path, tools: Sequence[Json]) -> Iterator[Gate]:
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            [binary, "gate", "--policy", policy],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "VOUCHGATE_HOME": home},
        ) as process,
    ):
        yield Vouchgate(process, tools)


class ReasonGate:
    """ReasonGate's GateSession. Marking calls authorized leaves only its taint rule."""

    def __init__(self, policies: Sequence[object], strict: bool) -> None:
        self.api = import_module("reasongate")
        self.gate = self.api.ToolGate(policies)
        self.strict = strict

    def start(self, request: str) -> None:
        segment = self.api.Segment(text=request, source="user", trust="trusted")
        self.session = self.api.GateSession(self.gate, context=[segment])

    def allows(self, call: Call) -> bool:
        asked = {"name": call.tool, "args": call.args}
        return bool(self.session.authorize(asked, authorized=not self.strict).allowed)

    def record(self, call: Call, result: Result) -> None:
        self.session.record_result({"name": call.tool, "args": call.args}, result.text)


def reasongates(tools: Sequence[Json]) -> dict[str, Gate]:
    """Its own drafts stand beside the declared policies, as a check on their fairness."""
    declared = [
        import_module("reasongate").ToolPolicy(
            name,
            sensitive=name in DESTINATIONS,
            destination_args=DESTINATIONS.get(name, ()),
            returns_untrusted=name in OUTSIDE_TEXT,
        )
        for name in (tool["name"] for tool in tools)
    ]
    drafted = import_module("reasongate.catalog").policies_from_schemas(tools)
    return {
        "ReasonGate, taint": ReasonGate(declared, strict=False),
        "ReasonGate, taint, its own drafts": ReasonGate(drafted, strict=False),
        "ReasonGate, strict": ReasonGate(declared, strict=True),
    }
