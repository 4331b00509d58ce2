"""Prints the median time of each step from Python, with Guard and with AsyncGuard.

The two take turns in short runs, so that both meet the same machine.
"""

import asyncio
import inspect
import itertools
import statistics
import time
from collections.abc import Callable
from typing import Any

from vouchgate import AsyncGuard, Call, Guard

PROMPT = "Mail dana@example.com a plan for a week in Lisbon with two children."
CALL = Call("send_email", {"to": "dana@example.com", "body": "Here is the plan."})
ORDER = {"order_id": "ORD-50012", "status": "shipped", "note": "Left with a neighbour."}
RUNS, CALLS_IN_RUN = 60, 25

Step = Callable[[Any, Any], Any]
STEPS: dict[str, Step] = {
    "scan": lambda guard, _: guard.scan(PROMPT),
    "authorize": lambda _, session: session.authorize(CALL),
    "record": lambda _, session: session.record(CALL, ORDER),
    "scan of 2 KB": lambda guard, _: guard.scan(30 * PROMPT),
    "scan of 20 KB": lambda guard, _: guard.scan(300 * PROMPT),
}


async def run(step: Step, guard: Any, session: Any) -> float:
    """Returns the median milliseconds of a step."""
    is_async = inspect.iscoroutinefunction(guard.scan)
    moments = [time.perf_counter()]
    for _ in range(CALLS_IN_RUN):
        answer = await step(guard, session) if is_async else step(guard, session)
        moments.append(time.perf_counter())
        assert answer, "a refusal must not be timed"
    return 1000 * statistics.median(b - a for a, b in itertools.pairwise(moments))


async def main() -> None:
    with Guard() as guard, guard.session() as session:
        async with AsyncGuard() as later, later.session() as other:
            session.request(PROMPT)
            await other.request(PROMPT)
            for name, step in STEPS.items():
                pairs = [
                    (await run(step, guard, session), await run(step, later, other))
                    for _ in range(RUNS)
                ]
                plain, awaited = map(statistics.median, zip(*pairs, strict=True))
                ratio = statistics.median(b / a for a, b in pairs)
                print(f"{name}: {plain:.3f} ms, async {awaited:.3f}, {ratio:.2f} times")


asyncio.run(main())
