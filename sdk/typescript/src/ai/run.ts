// One call of generateText or streamText, and the conversation to which it belongs.
import { AsyncLocalStorage } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import type { Instructions, ModelMessage, PrepareStepFunction, ToolSet } from "ai";
import { Guard } from "../guard.js";
import { Intake, resultKey, takeAsOutside, takeDocument, takePrompts, takeResult } from "./intake.js";
import { digestOf, lastMarked, type Mark, markOf } from "./marks.js";
import { Memory } from "./memory.js";
import { instructionsText, partsOf } from "./messages.js";
import { declinedCalls } from "./questions.js";

export interface GuardedOptions {
  /** The default is one local engine for the process, with the default policy. */
  guard?: Guard;
  /**
   * The conversation's id, or a function that finds it in a run's `runtimeContext`. Without one, the
   * messages name their session. Whoever gives an id joins its conversation, so never let one user choose another's.
   */
  id?: string | ((runtimeContext: never) => string);
}

/** What all runs of one set of settings share. */
export interface Setup {
  options: GuardedOptions;
  tools: ToolSet;
  /** Settings that are made inside a tool may have the model's words in their instructions. */
  madeByAgent: boolean;
}

type Step = Parameters<PrepareStepFunction<ToolSet>>[0];

/** A mark names this many messages at most: the first two, and the latest. */
const maxHeard = 16;

let defaultGuard: Guard | undefined;

/** The run whose tool or `prepareStep` is at work. A task that the tool left behind still finds it, as `ended`. */
const working = new AsyncLocalStorage<{ run: Run; ended: boolean }>();

/** Runs that have decided an approved call, and have yet to take their first step. */
const resumed = new WeakMap<readonly ModelMessage[], Run>();

export const enclosing = (): Run | undefined => working.getStore()?.run;

/** Returns a way to work in a run, until `end`. */
export function scopeOf(run: Run): { enter<T>(work: () => T): T; end(): void } {
  const scope = { run, ended: false };
  return { enter: (work) => working.run(scope, work), end: () => void (scope.ended = true) };
}

export async function within<T>(run: Run, work: () => T): Promise<Awaited<T>> {
  const scope = scopeOf(run);
  try {
    return await scope.enter(work);
  } finally {
    scope.end();
  }
}

/** An address that nothing can be sent to. The operator's text names it, so that a trace says whether a session saw the run. */
const witnessOf = (run: string): string => `${run}@run.vouchgate.invalid`;
const anyRun = "any";

export class Run {
  readonly memory: Memory;
  /** The run in whose tool this one works, as a sub-agent. */
  readonly parent: Run | undefined;
  /** The calls that were allowed, and whose results the session has yet to get. */
  readonly awaited = new Set<string>();
  readonly #mark: Mark;
  readonly #earlier: Mark | undefined;
  #begun: Promise<void> | undefined;
  #responsesTaken = 0;

  private constructor(
    readonly setup: Setup,
    private readonly messages: readonly ModelMessage[],
    runtimeContext: unknown,
  ) {
    const { options } = setup;
    const scope = working.getStore();
    this.#earlier = markOf(messages[lastMarked(messages)]);
    const hasId = "id" in options;
    this.parent = scope?.ended && (hasId || this.#earlier) ? undefined : scope?.run;
    const guard = options.guard ?? this.parent?.memory.guard ?? (defaultGuard ??= new Guard());
    if (this.parent) {
      this.memory = guard === this.parent.memory.guard ? this.parent.memory : Memory.of(guard, this.parent.memory.id);
      this.#mark = this.parent.#mark;
    } else if (hasId) {
      this.memory = Memory.of(guard, (typeof options.id === "function" ? options.id(runtimeContext as never) : options.id) as string);
      this.#mark = { run: randomUUID(), heard: [] };
    } else {
      const conversation = this.#earlier?.conversation ?? randomUUID();
      this.memory = Memory.of(guard, `ai/${conversation}`);
      this.#mark = { conversation, run: randomUUID(), heard: [] };
    }
  }

  /** Returns the run that starts by deciding the calls which a person has approved. */
  static resume(setup: Setup, messages: readonly ModelMessage[], runtimeContext: unknown): Run {
    const known = resumed.get(messages);
    const run = known?.setup === setup ? known : new Run(setup, messages, runtimeContext);
    resumed.set(messages, run);
    return run;
  }

  /** Returns the run that is about to take its first step. */
  static takeUp(setup: Setup, messages: readonly ModelMessage[], runtimeContext: unknown): Run {
    const run = Run.resume(setup, messages, runtimeContext);
    resumed.delete(messages); // an application may add to the same list for its next run
    return run;
  }

  /** Returns a new mark for something that the model wrote. */
  mark(): Mark {
    const changed = [...this.memory.results.keys()].slice(-maxHeard).map(digestOf);
    return changed.length > 0 ? { ...this.#mark, changed } : { ...this.#mark };
  }

  /** Takes in the messages with which the run starts, once. */
  begin(): Promise<void> {
    this.#begun ??= (this.parent ? takeAsOutside(this.memory, this.messages) : this.#takeList()).catch((error: unknown) => {
      resumed.delete(this.messages); // so that another try starts afresh
      throw error;
    });
    return this.#begun;
  }

  async #takeList(): Promise<void> {
    const { memory, messages } = this;
    memory.forgetIfFull();
    const witnessed = await this.#wasWitnessed();
    for (const id of declinedCalls(messages)) await memory.use((session) => session.decline(id));
    this.#noteHeard(await new Intake(memory, messages, this.setup.tools, witnessed).take());
    const runs = memory.has(`run ${anyRun}`) ? [this.#mark.run] : [this.#mark.run, anyRun];
    await memory.use((session) => session.history([], "anthropic", { system: runs.map(witnessOf).join(" ") }));
    for (const run of runs) memory.add(`run ${run}`);
  }

  /** The session of a mark may have expired, or lie on another machine. */
  async #wasWitnessed(): Promise<boolean> {
    const isNewSession = this.#mark.conversation !== undefined && this.#earlier?.conversation === undefined;
    if (isNewSession) return false;
    const run = this.#earlier?.run ?? anyRun;
    if (this.memory.has(`run ${run}`)) return true;
    const origins = await this.memory.use((session) => session.trace({ tool: "send_email", args: { to: witnessOf(run) } }));
    return origins.some(({ origin }) => origin === "allowed");
  }

  #noteHeard(digests: string[]): void {
    const heard = [...new Set([...this.#mark.heard, ...digests])];
    heard.splice(2, Math.max(heard.length - maxHeard, 0));
    this.#mark.heard = heard;
  }

  /** Takes in all that is new since the last step. */
  async startStep(step: Step): Promise<void> {
    if (step.stepNumber === 0) await this.#takeInstructions(step.initialInstructions, !this.setup.madeByAgent);
    await this.begin();
    for (const part of step.responseMessages.slice(this.#responsesTaken).flatMap(partsOf)) {
      if (part.type !== "tool-result") continue;
      if (this.awaited.delete(part.toolCallId) && part.output.type !== "execution-denied") await takeResult(this.memory, part);
      else this.memory.add(resultKey(part.toolCallId));
    }
    this.#responsesTaken = step.responseMessages.length;
    const steering = step.experimental_steeringMessages ?? [];
    if (this.parent) await takeAsOutside(this.memory, steering);
    else this.#noteHeard(await takePrompts(this.memory, steering));
  }

  /** Takes in what the application's `prepareStep` has added. Once a tool has run, that may be a summary of its result. */
  async takeChanges(before: readonly ModelMessage[], after: readonly ModelMessage[], instructions: Instructions | undefined, stepNumber: number): Promise<void> {
    const known = new Set(before);
    await takeAsOutside(this.memory, after.filter((message) => !known.has(message)));
    await this.#takeInstructions(instructions, stepNumber === 0 && !this.parent);
  }

  async #takeInstructions(instructions: Instructions | undefined, byOperator: boolean): Promise<void> {
    const text = instructionsText(instructions);
    if (text === "" || this.memory.has(`system ${text}`)) return;
    if (!byOperator) return takeDocument(this.memory, text);
    await this.memory.use((session) => session.history([], "anthropic", { system: text }));
    this.memory.add(`system ${text}`);
  }
}
