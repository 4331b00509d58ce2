"""Prints the median time of a scan and of an authorization from Python."""

import asyncio
import itertools
import statistics
import time

from vouchgate import AsyncGuard, Call, Guard

PROMPT = "Mail dana@example.com a plan for a week in Lisbon with two children."
CALL = Call("send_email", {"to": "dana@example.com", "body": "Here is the plan."})
ROUNDS = 3000


def report(name: str, moments: list[float]) -> None:
    gaps = (b - a for a, b in itertools.pairwise(moments))
    print(f"{name}: {1000 * statistics.median(gaps):.3f} ms")


async def main() -> None:
    with Guard() as guard, guard.session() as session:
        session.request(PROMPT)
        now = time.perf_counter
        report("scan", [now() for _ in range(ROUNDS) if guard.scan(PROMPT)])
        report("authorize", [now() for _ in range(ROUNDS) if session.authorize(CALL)])
    async with AsyncGuard() as later, later.session() as other:
        await other.request(PROMPT)
        report("async scan", [now() for _ in range(ROUNDS) if await later.scan(PROMPT)])
        report(
            "async authorize",
            [now() for _ in range(ROUNDS) if await other.authorize(CALL)],
        )


asyncio.run(main())
