import { createHash } from "node:crypto";
import type { DecisionRecord } from "../decision.js";
import { canonical, parseExactly } from "./canonical.js";
import { ExpiredError, TamperError } from "./errors.js";

const mirrored = ["stage", "action", "mode", "evaluated", "enforced", "agent_id", "tool_name"];

/**
 * Returns the id of any claims. 1 and 1.0 give different ids, and JavaScript cannot tell them
 * apart, so either argument may be given as JSON text.
 */
export function decisionId(claims: object | string, expiresAt: number | bigint | string | null = null): string {
  const [given, expiry] = [claims, expiresAt].map((value) => (typeof value === "string" ? parseExactly(value) : value));
  if (!canonical(given).startsWith("{")) throw new TypeError("claims must be a JSON object");
  const whole = expiry === null ? given : { ...(given as object), _expires_at: expiry };
  return createHash("sha256").update(canonical(whole)).digest("hex");
}

function faultIn(record: DecisionRecord): string | undefined {
  const { claims, expires_at: expiry = null } = record;
  if (typeof claims !== "object" || typeof expiry === "string" || decisionId(claims, expiry) !== record.decision_id) return "the id is not that of the claims";
  const differing = mirrored.find((name) => (record[name] ?? "") !== (claims[name] ?? ""));
  if (differing) return `${differing} differs from its claim`;
  const asSet = (rules: unknown[]): string => canonical([...new Set(rules)].sort());
  if (asSet(record.detections.map((detection) => detection.rule)) !== asSet(claims.rules as unknown[])) return "the detections differ from the claimed rules";
  return undefined;
}

export function checkRecord(record: object): void {
  let fault: string | undefined;
  try {
    fault = faultIn(record as DecisionRecord);
  } catch {
    fault = "it is not a whole decision record";
  }
  if (fault) throw new TamperError(fault);
}

/** Checks a record's id, fields and expiry. Whoever edits a record can recompute its id. */
export function verifyDecision(record: object, now = new Date()): void {
  checkRecord(record);
  const { expires_at: expiry = null } = record as DecisionRecord;
  if (expiry !== null && !(now.getTime() / 1000 < expiry)) throw new ExpiredError(`the decision expired at ${expiry}`);
}
