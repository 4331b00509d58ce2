"""Checks decision ids, ledgers, checkpoints and proofs, with no engine.

What does not hold raises TamperError. What cannot be checked raises ValueError or OSError.
"""

from ._checkpoint import Checkpoint, Restart, verify_checkpoint
from ._errors import ExpiredError, TamperError
from ._ids import decision_id, verify_decision
from ._ledger import Report, verify_ledger, verify_proof
from ._merkle import verify_consistency, verify_inclusion

__all__ = [
    "Checkpoint",
    "ExpiredError",
    "Report",
    "Restart",
    "TamperError",
    "decision_id",
    "verify_checkpoint",
    "verify_consistency",
    "verify_decision",
    "verify_inclusion",
    "verify_ledger",
    "verify_proof",
]
