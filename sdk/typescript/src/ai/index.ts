/** Guards the Vercel AI SDK: `generateText(guarded({ model, tools, messages }))`. */
import type { ModelMessage, OutputInterface, PrepareStepFunction, ToolSet } from "ai";
import { type ApprovalFunction, approvalFor, type OwnApproval } from "./approval.js";
import { repairing, type Repair } from "./calls.js";
import { guardedModel } from "./model.js";
import { enclosing, type GuardedOptions, Run, type Setup, within } from "./run.js";
import type { Context, Inferred } from "./settings.js";
import { guardedTools } from "./tools.js";
import { guardSubAgents } from "./unguarded.js";

export type { GuardedOptions } from "./run.js";

type PrepareStep = PrepareStepFunction<ToolSet>;

/** The settings that are replaced. */
interface Hooks {
  tools?: ToolSet;
  toolApproval?: OwnApproval;
  prepareStep?: PrepareStep;
  repairToolCall?: Repair;
  experimental_repairToolCall?: Repair;
  prepareCall?: (settings: Hooks) => Hooks | undefined | PromiseLike<Hooks | undefined>;
}

/** What each replacement stands for, so that settings which are guarded again decide each call once. */
const originals = new WeakMap<object, unknown>();

const original = <T extends object | undefined>(hook: T): T => (hook && originals.has(hook) ? (originals.get(hook) as T) : hook);

function inPlaceOf<T extends object>(own: unknown, hook: T): T {
  originals.set(hook, own);
  return hook;
}

function stepsFor(setup: Setup, own: PrepareStep | undefined): PrepareStep {
  const runs = new WeakMap<object, Run>();
  return async (step) => {
    // The list of steps is the one object that a run keeps and shares with no other.
    const run = runs.get(step.steps) ?? Run.takeUp(setup, step.initialMessages, step.runtimeContext);
    runs.set(step.steps, run);
    await run.startStep(step);
    const before: ModelMessage[] = own ? [...step.messages] : step.messages; // it may edit the list in place
    const prepared = own && (await within(run, () => own(step)));
    if (own) await run.takeChanges(before, prepared?.messages ?? step.messages, prepared?.instructions ?? prepared?.system, step.stepNumber);
    return { ...prepared, model: guardedModel(prepared?.model ?? step.model, run) };
  };
}

function guardHooks(settings: Hooks, options: GuardedOptions, madeByAgent: boolean): Hooks {
  const [toolApproval, prepareStep, prepareCall] = [original(settings.toolApproval), original(settings.prepareStep), original(settings.prepareCall)];
  const repair = original(settings.repairToolCall ?? settings.experimental_repairToolCall);
  const tools = settings.tools && guardedTools(settings.tools);
  const setup: Setup = { options, tools: tools ?? {}, madeByAgent };
  const hooks: Hooks = {
    ...settings,
    tools,
    toolApproval: inPlaceOf<ApprovalFunction>(toolApproval, approvalFor(setup, toolApproval)),
    prepareStep: inPlaceOf(prepareStep, stepsFor(setup, prepareStep)),
  };
  if (repair) hooks.repairToolCall = inPlaceOf(repair, repairing(repair));
  if (prepareCall) {
    // An agent's prepareCall may replace any of the others.
    hooks.prepareCall = inPlaceOf(prepareCall, async (call: Hooks) => guardHooks((await prepareCall(call)) ?? call, options, madeByAgent || enclosing() !== undefined));
  }
  return hooks;
}

function check(settings: unknown, options: GuardedOptions): void {
  if (typeof settings !== "object" || settings === null || "specificationVersion" in settings || "generate" in settings) {
    throw new TypeError("guarded takes the settings of generateText, streamText or ToolLoopAgent: guarded({ model, tools, ... })");
  }
  const unknown = Object.keys(options).find((name) => name !== "guard" && name !== "id");
  if (unknown) throw new TypeError(`the option ${unknown} does not apply: use guard or id, and give any other to new Guard()`);
}

/**
 * Returns the settings of `generateText`, `streamText` or `ToolLoopAgent` with every tool call decided,
 * and prompts, results and answers scanned. They may serve any number of conversations at once.
 */
export function guarded<
  Settings,
  Tools extends ToolSet = ToolSet,
  Runtime extends Context = Context,
  Output extends OutputInterface = OutputInterface<string, string, never>,
  CallOptions = never,
>(settings: Settings & Inferred<Tools, Runtime, Output, CallOptions>, options: GuardedOptions = {}): Settings {
  check(settings, options);
  guardSubAgents();
  return guardHooks(settings as Hooks, options, enclosing() !== undefined) as Settings;
}
