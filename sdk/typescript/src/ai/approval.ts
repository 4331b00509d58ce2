// Decides each call in the SDK's `toolApproval`, beside the application's own approvals.
import type { ToolApprovalConfiguration, ToolApprovalRequest, ToolApprovalStatus, ToolSet } from "ai";
import { resolveToolApproval } from "ai/internal";
import { authorize, madeCallOf, type NamedCall } from "./calls.js";
import { argumentsOf } from "./messages.js";
import { answeredRequests, codeOf, questionAbout } from "./questions.js";
import { Run, type Setup } from "./run.js";
import type { Context } from "./settings.js";
import { clear } from "./tools.js";

export type OwnApproval = ToolApprovalConfiguration<ToolSet, Context>;
export type ApprovalFunction = Extract<OwnApproval, (options: never) => unknown>;
type Status = Exclude<ToolApprovalStatus, string | undefined>;

const denied = (reason: string): Status => ({ type: "denied", reason });

const otherCall = "Blocked by Vouchgate: the approval does not answer its question about this call. Call again, so that the user is asked.";

/** Reports whether the gate allowed a call that then waited for the application's own question. A second decision would spend its budget twice. */
async function release({ memory }: Run, call: NamedCall): Promise<boolean> {
  const { text, state } = await memory.use((session) => session.note({ id: call.id, if: codeOf(call), text: "" }));
  return text === codeOf(call) && state === "running";
}

/** The SDK runs an approved call unless it is denied here, so nothing more can be asked. */
async function decideApproved(run: Run, call: NamedCall, request: ToolApprovalRequest, own: Status): Promise<Status> {
  if (await release(run, call)) {
    run.awaited.add(call.id);
    return own;
  }
  const decision = await authorize(run, call, false);
  if (decision.allowed) return own;
  if (decision.action !== "ask" || run.parent) return denied(decision.refusal);
  if (!request.reason?.endsWith(codeOf(call))) return denied(otherCall);
  await run.memory.use((session) => session.approve(call));
  const again = await authorize(run, call, true);
  return again.allowed ? own : denied(again.refusal);
}

export function approvalFor(setup: Setup, toolApproval: OwnApproval | undefined): ApprovalFunction {
  return async (options) => {
    const { toolCall, messages, runtimeContext } = options;
    const own = await resolveToolApproval({ ...options, toolApproval });
    if (own.type === "denied" || toolCall.providerExecuted) return own; // the provider has run it, or asks by itself

    const made = madeCallOf(toolCall);
    const run = made?.run ?? Run.resume(setup, messages, runtimeContext);
    await run.begin();
    const request = made ? undefined : answeredRequests(messages, true).findLast(({ toolCallId }) => toolCallId === toolCall.toolCallId);
    const call = { id: toolCall.toolCallId, tool: toolCall.toolName, args: made?.args ?? argumentsOf(request?.inputSchemaInput ?? toolCall.input) };
    const goOn = (status: Status): Status => {
      const runsNow = request ? status.type !== "denied" : status.type !== "user-approval";
      clear(messages, run, runsNow ? { call, input: toolCall.input } : undefined);
      return status;
    };
    if (request) return goOn(await decideApproved(run, call, request, own));

    // A sub-agent's question would end its run, and reach nobody.
    const decision = made?.decision ?? (await authorize(run, call, run.parent !== undefined));
    if (decision.allowed && own.type === "user-approval") await run.memory.use((session) => session.note({ id: call.id, text: codeOf(call) }));
    if (decision.allowed) return goOn(own);
    if (decision.action !== "ask" || run.parent) return denied(decision.refusal);
    const ownReason = own.type === "user-approval" && own.reason ? `${own.reason}\n` : "";
    return { type: "user-approval", reason: ownReason + questionAbout(call, decision) };
  };
}
