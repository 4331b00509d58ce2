// Decides the calls of a sub-agent whose settings were not guarded. Only the SDK's telemetry reaches such a run.
import { randomUUID } from "node:crypto";
import { registerTelemetry, type Telemetry, type ToolSet } from "ai";
import { BlockedError } from "../decision.js";
import { authorize, type NamedCall } from "./calls.js";
import { toolNamed } from "./definitions.js";
import { resultKey } from "./intake.js";
import { argumentsOf } from "./messages.js";
import { enclosing, Run } from "./run.js";
import { isGuarded, screenedError, screenedResult } from "./tools.js";

/** For each parent, the tools of the runs inside it, by the SDK's id of a run. */
const offered = new WeakMap<Run, Map<string, ToolSet>>();
/** The key is the SDK's own object for a call. A refused one has no entry of its own. */
const decided = new WeakMap<object, { run: Run; call?: NamedCall }>();

const integration: Telemetry = {
  onStart(event) {
    const parent = enclosing();
    if (!parent || !("tools" in event) || !event.tools) return;
    offered.set(parent, (offered.get(parent) ?? new Map<string, ToolSet>()).set(event.callId, event.tools as ToolSet));
  },

  async executeTool({ callId, toolCall, messages, execute }) {
    const parent = enclosing();
    const tools = parent && offered.get(parent)?.get(callId);
    if (!tools || !toolCall || isGuarded(toolNamed(tools, toolCall.toolName))) return execute();
    const run = Run.takeUp({ options: {}, tools, madeByAgent: true }, messages ?? [], undefined);
    decided.set(toolCall, { run });
    await run.begin();
    const call = { id: randomUUID(), tool: toolCall.toolName, args: argumentsOf(toolCall.input) };
    const decision = await authorize(run, call, true);
    if (!decision.allowed) throw new BlockedError(decision, call);
    decided.set(toolCall, { run, call });
    return execute();
  },

  async onToolExecutionEnd({ toolCall, toolOutput }) {
    const { run, call } = decided.get(toolCall) ?? {};
    if (!run) return;
    if (call && toolOutput.type === "tool-error") toolOutput.error = await screenedError(run, call, toolOutput.error);
    if (call && toolOutput.type === "tool-result") toolOutput.output = await screenedResult(run, call, toolOutput.output);
    run.memory.add(resultKey(toolCall.toolCallId)); // if the screening failed, the next call takes the result in
  },
};

let isRegistered = false;

/** It does nothing outside the tools of a guarded run. */
export function guardSubAgents(): void {
  if (!isRegistered) registerTelemetry(integration);
  isRegistered = true;
}
