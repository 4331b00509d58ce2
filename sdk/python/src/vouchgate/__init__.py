"""Guards LLM applications and agents. Start with `Guard` or `AsyncGuard`.

Every decision is made by the Vouchgate engine. `vouchgate.verify` needs none.
"""

from ._async import AsyncGuard, AsyncSession
from ._calls import Call, tool_calls
from ._decision import (
    BlockedError,
    Decision,
    Document,
    EngineError,
    Format,
    Protected,
    Stage,
)
from ._guard import Guard
from ._session import Session
from ._tool import tool

__all__ = [
    "AsyncGuard",
    "AsyncSession",
    "BlockedError",
    "Call",
    "Decision",
    "Document",
    "EngineError",
    "Format",
    "Guard",
    "Protected",
    "Session",
    "Stage",
    "tool",
    "tool_calls",
]
