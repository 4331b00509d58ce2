"""Answers the cases of conformance_test.go, one a line."""

import base64
import json
import sys
from typing import Any

from vouchgate import verify


def answer(case: dict[str, Any]) -> str:
    if case["kind"] == "id":
        return verify.decision_id(
            json.loads(case["claims"]), json.loads(case["expiry"])
        )
    if case["kind"] == "ledger":
        report = verify.verify_ledger(
            case["path"], case["key"], since=case.get("since")
        )
        cause = report.restart.cause if report.restart else "-"
        return f"{report.records} {report.uncovered} {report.pruned} {cause}"
    if case["kind"] == "proof":
        verify.verify_proof(case["proof"], case["key"])
    elif case["kind"] == "decision":
        verify.verify_decision(case["record"])
    else:
        first, last, *path = [base64.b64decode(text) for text in case["hashes"]]
        small, size = map(int, case["numbers"])
        if case["kind"] == "inclusion":
            verify.verify_inclusion(first, small, size, path, last)
        else:
            verify.verify_consistency(small, first, size, path, last)
    return "sound"


for line in sys.stdin.buffer:
    try:
        print(answer(json.loads(line)))
    except (verify.TamperError, verify.ExpiredError) as error:
        print(type(error).__name__)
