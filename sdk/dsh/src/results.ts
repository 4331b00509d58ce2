import type { ContentBlock } from "@deepseek-ai/dsh-llm";
import type { PostToolDecision, ToolExecutionResult } from "@deepseek-ai/dsh-tools";
import type { Call, Session } from "vouchgate";
import { textOf, withText } from "./content.js";

export const blocked = (text: string): PostToolDecision => ({ kind: "block", feedback: [{ type: "text", text }] });

/** Returns the content that a decision leaves, or nothing if the host is yet to render it from a new value. */
export function contentAfter(result: ToolExecutionResult, decision: PostToolDecision): ContentBlock[] | undefined {
  if (decision.kind === "block") return decision.feedback;
  return "value" in decision ? undefined : (decision.content ?? result.content);
}

/**
 * Screens a result as the other listeners have left it, and amends their decision. The host lets a plugin
 * replace the content, which a model reads, or the value, which the program behind a nested call reads.
 */
export async function screen(session: Session, call: Call, nested: boolean, result: ToolExecutionResult, decision: PostToolDecision): Promise<PostToolDecision> {
  const content = contentAfter(result, decision);
  const text = textOf(content ?? []);
  const { additionalContexts } = decision;

  if (result.isError || decision.kind === "block") {
    const shown = await session.receive(call, text, { error: true });
    // Only a block replaces the error's own message too.
    return shown.text === undefined ? decision : { ...blocked(shown.text), additionalContexts };
  }
  const value = decision.value === undefined ? result.value : decision.value;
  const shown = await session.receive(call, value, { text: text === value ? "" : text });
  if (shown.withheld) return { ...blocked(shown.notice), additionalContexts };
  if (content && !nested) return shown.text === undefined ? decision : { kind: "accept", content: withText(content, shown.text), additionalContexts };
  return shown.value === value ? decision : { kind: "accept", value: shown.value, additionalContexts };
}
