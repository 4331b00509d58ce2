// The gate's questions as the SDK's approval requests, and the answers to them.
import type { ModelMessage, ToolApprovalRequest } from "ai";
import type { Call } from "../calls.js";
import type { Decision } from "../decision.js";
import { encode } from "../wire.js";
import { digestOf } from "./marks.js";
import { partsOf } from "./messages.js";

/** A database may store an object's keys in another order. */
const sorted = (_key: string, value: unknown): unknown =>
  typeof value === "object" && value !== null && !Array.isArray(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

/** Ends a question's text, and ties the answer to that very call. */
export const codeOf = ({ id, tool, args }: Call): string => `[call ${digestOf(JSON.stringify(JSON.parse(encode([id, tool, args]), sorted)))}]`;

const endsInCode = /\[call \w+\]$/;

export function questionAbout(call: Call, decision: Decision): string {
  const [detection] = decision.record.detections;
  return `Vouchgate asks because ${detection?.reason} (rule ${detection?.rule}). ${codeOf(call)}`;
}

/** Returns the requests that the last message answers with a yes, or with a no. */
export function answeredRequests(messages: readonly ModelMessage[], approved: boolean): ToolApprovalRequest[] {
  const answers = messages.slice(-1).flatMap(partsOf).filter((part) => part.type === "tool-approval-response");
  const ids = new Set(answers.filter((answer) => Boolean(answer.approved) === approved).map((answer) => answer.approvalId));
  if (ids.size === 0) return [];
  return messages.flatMap(partsOf).filter((part) => part.type === "tool-approval-request").filter((request) => ids.has(request.approvalId));
}

/** Returns the ids of the calls about which the gate asked, and to which a person said no. */
export function declinedCalls(messages: readonly ModelMessage[]): string[] {
  return answeredRequests(messages, false).filter((request) => endsInCode.test(request.reason ?? "")).map((request) => request.toolCallId);
}
