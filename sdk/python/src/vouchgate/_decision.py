"""What the engine answers."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    from ._calls import Call

Stage = Literal["input", "context", "output", "policy"]
Action = Literal["allow", "flag", "ask", "block"]
Format = Literal["openai", "responses", "anthropic", "gemini"]
Json = dict[str, Any]


@dataclass(frozen=True)
class Document:
    """A text that a model is about to read. Only the operator's own is trusted."""

    text: str
    source: str = ""
    trusted: bool = False


@dataclass(frozen=True)
class Decision:
    """A verdict. It is true only if it is allowed."""

    record: Json = field(repr=False)
    """The whole decision record."""

    @property
    def action(self) -> Action:
        action: Action = self.record["action"]
        return action

    @property
    def allowed(self) -> bool:
        """Whether to go ahead. In observe mode every verdict is allowed."""
        observed = self.record.get("enforced") is False
        return self.action in ("allow", "flag") or observed

    @property
    def rules(self) -> list[str]:
        """The rules that fired, strongest first."""
        return [detection["rule"] for detection in self.record["detections"]]

    @property
    def refusal(self) -> str:
        """What to tell the model, or "" if it is allowed. It quotes no outside text."""
        return str(self.record.get("refusal", ""))

    def __bool__(self) -> bool:
        return self.allowed

    def __repr__(self) -> str:
        return f"Decision({self.action}, {self.rules})"


class Protected(NamedTuple):
    """A model's answer, which is None unless the decision is allowed."""

    answer: str | None
    decision: Decision

    def unwrap(self) -> str:
        """Returns the answer, or raises BlockedError."""
        if self.answer is None:
            raise BlockedError(self.decision)
        return self.answer


def stronger(earlier: Decision, later: Decision) -> Decision:
    order = ["allow", "flag", "ask", "block"]
    return max(later, earlier, key=lambda decision: order.index(decision.action))


class BlockedError(Exception):
    """A text or a call was stopped. The message is fit to give the model."""

    def __init__(self, decision: Decision, call: "Call | None" = None) -> None:
        super().__init__(decision.refusal)
        self.decision = decision
        self.call = call
        """What to pass to `Session.approve`, if a tool's decision asks."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.decision, self.call), vars(self)


class EngineError(Exception):
    """No decision could be had, so nothing may go ahead."""


def raise_refusal(answers: list[Json]) -> None:
    """For an event that is answered only if the engine could not take it."""
    for refusal in answers:
        raise EngineError(refusal["detections"][0]["reason"])
