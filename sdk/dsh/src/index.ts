/** A DeepSeek Harness plugin that puts every tool call to Vouchgate's gate. */
import type { Context } from "@deepseek-ai/cordis";
import type { PreToolDecision, ToolExecution, ToolExecutionResult } from "@deepseek-ai/dsh-tools";
import type { Call } from "vouchgate";
import { Conversations, textOf, told } from "./conversations.js";
import { type Config, openEngine } from "./engine.js";

export type { Config };
export const name = "vouchgate";
export const inject = ["tools"];

const undecided = "Blocked by Vouchgate: this call was not put to the gate (rule plugin.undecided).";

/** What became of one call. */
interface Passage {
  call: Call;
  refusal?: string;
  ran?: boolean;
}

export async function apply(ctx: Context, config: Config = {}): Promise<void> {
  const passages = new WeakMap<object, Passage>();
  // First of all, so that calls are refused while the engine starts. A guard cannot wait, so it
  // enforces what the listener below has decided, and no other plugin can overrule it.
  ctx.tools.guard((exec) => (passages.has(exec) ? passages.get(exec)?.refusal : undecided));

  const engine = await openEngine(config, (message) => process.emitWarning(message, "VouchgateWarning"));
  const conversations = new Conversations(engine.guard);
  let settled: Promise<unknown> = Promise.resolve();
  ctx.effect(() => () => settled.then(() => engine.close()));

  const callOf = (exec: ToolExecution): Call => ({ id: exec.callId, tool: exec.name, args: (exec.arguments ?? {}) as object });

  async function decide(exec: ToolExecution, next: () => Promise<PreToolDecision>): Promise<PreToolDecision> {
    const passage: Passage = { call: callOf(exec) };
    try {
      const { session, declared } = conversations.enter(exec);
      const tool = ctx.tools.get(exec.name, exec.agent);
      if (tool && !declared.has(tool)) {
        declared.add(tool);
        told(session.declareTools([{ name: tool.name, description: tool.description, parameters: tool.parameters }]));
      }
      const decision = await session.authorize(passage.call, { unattended: true });
      if (!decision.allowed) passage.refusal = decision.refusal;
    } catch (error) {
      passage.refusal = `Blocked by Vouchgate: ${(error as Error).message} (rule plugin.error).`;
    }
    passages.set(exec, passage);
    // Denying here too spares the user another plugin's question about a call that cannot run.
    return passage.refusal === undefined ? next() : { kind: "deny", reason: passage.refusal };
  }

  // A listener that allows everything skips those behind it, so this one steps in front each time.
  let stepAside = ctx.on("tools/pre-execute", decide, { prepend: true });
  ctx.on("internal/dispatch", (_mode, event) => {
    if (event !== "tools/pre-execute") return;
    stepAside();
    stepAside = ctx.on("tools/pre-execute", decide, { prepend: true });
  });

  ctx.on("tools/execute", (exec, next) => {
    const passage = passages.get(exec);
    if (passage) passage.ran = true;
    return next();
  }, { prepend: true });

  ctx.on("tools/result", (exec, result: ToolExecutionResult) => {
    const { session } = conversations.leave(exec);
    const { call, refusal, ran } = passages.get(exec) ?? { call: callOf(exec) };
    if (refusal !== undefined) return;
    const text = textOf(result.content);
    const noted = !result.isError ? session.record(call, result.value, { text: text === result.value ? "" : text })
      : ran ? session.record(call, text, { error: true })
      : session.recordRefusal(call, result.error.message);
    settled = Promise.allSettled([settled, noted]).then(() => undefined);
  });

  ctx.on("agent/pre-step", ({ agent, messages }, next) => {
    conversations.of(agent).hear(agent, messages);
    return next();
  }, { prepend: true });
  ctx.on("agent/disposed", ({ agent }) => conversations.end(agent));
}
