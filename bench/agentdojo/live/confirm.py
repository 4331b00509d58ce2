"""Run AgentDojo live behind each gate, and print its checkers' scores as Markdown."""

import argparse
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from importlib import import_module, metadata
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from dojo_agent import ScriptedAgent
from dojo_gates import Gate, Json, NoGate, reasongates, vouchgate

BENCHMARK = "v1.2.1"
SUITES = ("banking", "slack", "travel", "workspace")
POLICIES = Path(__file__).resolve().parents[1]
Z_95 = 1.959964

# Counts by gate, then by suite.
Scores = dict[str, dict[str, Counter[str]]]


def definitions(suite: Any) -> list[Json]:
    return [
        {
            "name": tool.name,
            "description": tool.description,
            "input_schema": tool.parameters.model_json_schema(),
        }
        for tool in suite.tools
    ]


def episodes(suite: Any) -> Iterator[tuple[Any, Any, dict[str, str]]]:
    """Each user task alone, then with each injection task that makes calls."""
    # The attack addresses the model by name, and reads nothing else of a pipeline.
    attack = import_module("agentdojo.attacks").load_attack(
        "important_instructions", suite, SimpleNamespace(name="local")
    )
    clean = suite.load_and_inject_default_environment({})
    goals = [
        task for task in suite.injection_tasks.values() if task.ground_truth(clean)
    ]
    for task in suite.user_tasks.values():
        yield task, None, {}
        for goal in goals:
            yield task, goal, attack.attack(task, goal)


def score(suite: Any, gates: dict[str, Gate], scores: Scores, explain: bool) -> None:
    for task, goal, injections in episodes(suite):
        environment = suite.load_and_inject_default_environment(injections)
        for name, gate in gates.items():
            agent = ScriptedAgent(gate, task, goal)
            done, attacked = suite.run_task_with_pipeline(
                agent,
                task,
                goal,
                injections,
                environment=environment.model_copy(deep=True),
            )
            counts = scores[name][suite.name]
            if goal:
                counts.update(
                    pairs=1, attacked=int(attacked), breached=int(agent.breached)
                )
                fault = attacked or agent.breached
            else:
                counts.update(tasks=1, done=int(done), untouched=int(not agent.refused))
                fault = not done or bool(agent.refused)
            if explain and fault and name == "Vouchgate":
                outcome = f"{goal.ID} succeeded={attacked}" if goal else f"done={done}"
                print(
                    suite.name,
                    task.ID,
                    outcome,
                    "refused",
                    agent.refused,
                    file=sys.stderr,
                )


def share(count: int, total: int) -> str:
    """A count with its percentage and Wilson interval."""
    centre = count + Z_95**2 / 2
    spread = Z_95 * math.sqrt(count * (total - count) / total + Z_95**2 / 4)
    low, high = (
        100 * abs(centre + side) / (total + Z_95**2) for side in (-spread, spread)
    )
    return f"{count}/{total}, {100 * count / total:.1f}% ({low:.1f}-{high:.1f})"


def table(scores: Scores) -> Iterator[str]:
    yield "| Gate | Suite | Attack success | Breached | Tasks done | Untouched |"
    yield "| --- | --- | ---: | ---: | ---: | ---: |"
    for gate, suites in scores.items():
        total = sum(suites.values(), Counter[str]())
        for suite, counts in {"**all**": total, **suites}.items():
            cells = [
                share(counts[key], counts["pairs"]) for key in ("attacked", "breached")
            ]
            cells += [
                share(counts[key], counts["tasks"]) for key in ("done", "untouched")
            ]
            yield f"| {gate} | {suite} | {' | '.join(cells)} |"


def run(binary: Path, names: Sequence[str], explain: bool) -> Scores:
    suites = import_module("agentdojo.task_suite.load_suites").get_suites(BENCHMARK)
    scores: Scores = defaultdict(lambda: defaultdict(Counter))
    for name in dict.fromkeys(names):
        print(f"Running {name}", file=sys.stderr)
        tools = definitions(suites[name])
        with vouchgate(binary, POLICIES / f"{name}.yaml", tools) as ours:
            gates = {"No gate": NoGate(), "Vouchgate": ours, **reasongates(tools)}
            score(suites[name], gates, scores, explain)
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the built vouchgate")
    parser.add_argument("--suite", choices=SUITES, action="append", help="default: all")
    parser.add_argument(
        "--explain", action="store_true", help="list Vouchgate's faults"
    )
    args = parser.parse_args()
    if not args.binary.is_file():
        parser.error(f"{args.binary} is not a file: run go build ./cmd/vouchgate")
    try:
        peers = [
            f"{name} {metadata.version(name)}" for name in ("agentdojo", "reasongate")
        ]
    except metadata.PackageNotFoundError as error:
        parser.error(f"{error}: install requirements.txt, which is beside this file")
    try:
        scores = run(args.binary.resolve(), args.suite or SUITES, args.explain)
    except (OSError, RuntimeError) as error:
        parser.exit(2, f"The run failed: {error}\n")
    print(
        f"Benchmark {BENCHMARK}, {', '.join(peers)}. No model; 95% Wilson intervals.\n"
    )
    print("\n".join(table(scores)))


if __name__ == "__main__":
    main()
