// Keeps small facts in a stored session, where every process finds them. Each is written as an address
// that nothing can be sent to: the operator's text names it, and a trace says whether it was named.
import type { Memory } from "./memory.js";

const addressOf = (fact: string): string => `${fact}@fact.vouchgate.invalid`;

export function noteFacts(memory: Memory, ...facts: string[]): Promise<void> {
  return memory.use((session) => session.history([], "anthropic", { system: facts.map(addressOf).join(" ") }));
}

/** Says whether something has begun, and whether it has ended. In doubt it has not begun, and it has ended. */
export async function progressOf(memory: Memory, beginning: string, ending: string): Promise<{ begun: boolean; ended: boolean }> {
  const traced = await memory.use((session) => session.trace({ tool: "send_email", args: { to: addressOf(beginning), cc: addressOf(ending) } }));
  const originOf = (name: string) => traced.find(({ argument }) => argument === name)?.origin;
  return { begun: originOf("to") === "allowed", ended: originOf("cc") !== "unseen" };
}
