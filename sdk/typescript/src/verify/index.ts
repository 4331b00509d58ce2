/**
 * Checks decision ids, ledgers, checkpoints and proofs, with no engine. What does not hold
 * throws a {@link TamperError}. Any other error means that the check could not be made.
 */
export { type Checkpoint, type Restart, verifyCheckpoint } from "./checkpoint.js";
export { ExpiredError, TamperError } from "./errors.js";
export { decisionId, verifyDecision } from "./ids.js";
export { type Report, verifyLedger, verifyProof } from "./ledger.js";
export { verifyConsistency, verifyInclusion } from "./merkle.js";
