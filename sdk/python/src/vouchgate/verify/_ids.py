"""The content address of a decision."""

import hashlib
import json
import time
from collections.abc import Mapping
from typing import Any

from ._errors import ExpiredError, TamperError

_MIRRORED = (
    "stage",
    "action",
    "mode",
    "evaluated",
    "enforced",
    "agent_id",
    "tool_name",
)


def decision_id(claims: Mapping[str, Any], expires_at: float | None = None) -> str:
    """Returns the id of any claims. 1 and 1.0 give different ids."""
    expiry = {} if expires_at is None else {"_expires_at": expires_at}
    text = json.dumps(
        {**claims, **expiry}, sort_keys=True, separators=(",", ":"), allow_nan=False
    )
    return hashlib.sha256(text.encode()).hexdigest()


def check_record(record: Mapping[str, Any]) -> None:
    try:
        claims = record["claims"]
        rules = sorted({detection["rule"] for detection in record["detections"]})
        if decision_id(claims, record.get("expires_at")) != record["decision_id"]:
            raise TamperError("the id is not that of the claims")
        for name in _MIRRORED:
            if json.dumps(record.get(name, "")) != json.dumps(claims.get(name, "")):
                raise TamperError(f"{name} differs from its claim")
        if rules != claims["rules"]:
            raise TamperError("the detections differ from the claimed rules")
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise TamperError("it is not a whole decision record") from error


def verify_decision(record: Mapping[str, Any], now: float | None = None) -> None:
    """Checks a record's id, fields and expiry. Whoever edits a record can recompute its id."""
    check_record(record)
    expiry = record.get("expires_at")
    if expiry is not None and (time.time() if now is None else now) >= expiry:
        raise ExpiredError(f"the decision expired at {expiry}")
