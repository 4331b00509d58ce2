/** A DeepSeek Harness plugin that puts every tool call to Vouchgate's gate, and screens its result. */
import type { Context } from "@deepseek-ai/cordis";
import type { PostToolDecision, PreToolDecision, ToolExecution, ToolExecutionResult } from "@deepseek-ai/dsh-tools";
import type { Call } from "vouchgate";
import { textOf, withText } from "./content.js";
import { Conversations, told } from "./conversations.js";
import { type Config, openEngine } from "./engine.js";
import { blocked, contentAfter, screen } from "./results.js";

export type { Config };
export const name = "vouchgate";
export const inject = ["tools"];

const undecided = "Blocked by Vouchgate: this call was not put to the gate (rule plugin.undecided).";
const failed = (error: unknown): string => `Blocked by Vouchgate: ${(error as Error).message} (rule plugin.error).`;

/** What became of one call. */
interface Passage {
  call: Call;
  refusal?: string;
  ran?: boolean;
  /** The text of the result as screening left it. */
  screened?: string;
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
      passage.refusal = failed(error);
    }
    passages.set(exec, passage);
    // Denying here too spares the user another plugin's question about a call that cannot run.
    return passage.refusal === undefined ? next() : { kind: "deny", reason: passage.refusal };
  }

  async function screenResult(exec: ToolExecution, result: ToolExecutionResult, next: () => Promise<PostToolDecision>): Promise<PostToolDecision> {
    const decision = await next();
    const passage = passages.get(exec);
    if (!passage || (result.isError && !passage.ran)) return decision;
    const amended = await screen(conversations.enter(exec).session, passage.call, exec.parent !== undefined, result, decision).catch((error) => blocked(failed(error)));
    passage.screened = textOf(contentAfter(result, amended) ?? []);
    return amended;
  }

  // A listener that allows everything skips those behind it, so these step in front each time.
  const listen = {
    "tools/pre-execute": () => ctx.on("tools/pre-execute", decide, { prepend: true }),
    "tools/post-execute": () => ctx.on("tools/post-execute", screenResult, { prepend: true }),
  };
  for (const [name, stepInFront] of Object.entries(listen)) {
    let stepAside = stepInFront();
    ctx.on("internal/dispatch", (_mode, event) => {
      if (event !== name) return;
      stepAside();
      stepAside = stepInFront();
    });
  }

  ctx.on("tools/execute", (exec, next) => {
    const passage = passages.get(exec);
    if (passage) passage.ran = true;
    return next();
  }, { prepend: true });

  ctx.on("tools/result", (exec, result: ToolExecutionResult) => {
    const { session } = conversations.leave(exec);
    const { call, refusal, ran, screened } = passages.get(exec) ?? { call: callOf(exec) };
    const text = textOf(result.content);
    if (refusal !== undefined || text === screened) return;
    // What the host writes after the last listener can only be noted.
    let noted: Promise<unknown>;
    if (screened !== undefined) noted = session.addContext({ text, source: `tool:${call.tool}` }, { shown: true });
    else if (ran || !result.isError) noted = session.record(call, text, { error: result.isError, shown: true });
    else noted = session.recordRefusal(call, result.error.message);
    settled = Promise.allSettled([settled, noted]).then(() => undefined);
  });

  ctx.on("agent/pre-step", async ({ agent, messages }, next) => {
    const latest = agent.session?.deriveMessages().at(-1);
    const answer = latest?.role === "assistant" ? [latest] : [];
    const replacements = await conversations.of(agent).hear(agent, [...answer, ...messages]);
    const decision = await next();
    if (decision.kind !== "enter" || replacements.size === 0) return decision;
    const shown = decision.messages.map((message) => {
      const text = replacements.get(message.id);
      return text === undefined ? message : { ...message, content: withText(message.content, text) };
    });
    return { ...decision, messages: shown };
  }, { prepend: true });
  ctx.on("agent/disposed", ({ agent }) => conversations.end(agent));
}
