// One call of generateText or streamText, and the conversation to which it belongs.
import { AsyncLocalStorage } from "node:async_hooks";
import { randomUUID } from "node:crypto";
import type { Instructions, ModelMessage, PrepareStepFunction, ToolSet } from "ai";
import { BlockedError } from "../decision.js";
import { Guard } from "../guard.js";
import { Intake, resultKey, takeAsOutside, takeDocument, takePrompts, takeResult } from "./intake.js";
import { digestOf, lastMarked, type Mark, markOf } from "./marks.js";
import { Memory } from "./memory.js";
import { instructionsText, partsOf, stringsIn, without } from "./messages.js";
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

/** Of a tool's arguments, the longest so many are looked for in its sub-agent's prompt. */
const maxDelegated = 32;

let defaultGuard: Guard | undefined;

/** A tool or a `prepareStep` at work. A task that it left behind still finds it, as `ended`. */
interface Scope {
  run: Run;
  args: unknown;
  ended: boolean;
}

const working = new AsyncLocalStorage<Scope>();

/** Runs that have decided an approved call, and have yet to take their first step. */
const resumed = new WeakMap<readonly ModelMessage[], Run>();

export const enclosing = (): Run | undefined => working.getStore()?.run;

/** Returns a way to work in a run, until `end`. */
export function scopeOf(run: Run, args?: unknown): { enter<T>(work: () => T): T; end(): void } {
  const scope = { run, args, ended: false };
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

/** A mark cannot name a session to which the application gave its own id. */
const sessionOf = (conversation: string): string => `ai/${conversation}`;

export class Run {
  memory: Memory;
  /** The run in whose tool this one works, as a sub-agent. */
  readonly parent: Run | undefined;
  /** The calls that were allowed, and whose results the session has yet to get. */
  readonly awaited = new Set<string>();
  readonly #mark: Mark;
  readonly #earlier: Mark | undefined;
  /** What the parent's model passed to the tool in which this run works. */
  readonly #delegated: string[] = [];
  readonly #lastMessage: ModelMessage | undefined;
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
    this.#lastMessage = messages.at(-1);
    const hasId = "id" in options;
    this.parent = scope?.ended && (hasId || this.#earlier) ? undefined : scope?.run;
    const guard = options.guard ?? this.parent?.memory.guard ?? (defaultGuard ??= new Guard({ audit: true }));
    if (this.parent) {
      this.memory = guard === this.parent.memory.guard ? this.parent.memory : Memory.of(guard, this.parent.memory.id);
      this.#mark = this.parent.#mark;
      this.#delegated = stringsIn(scope?.args).sort((a, b) => b.length - a.length).slice(0, maxDelegated);
    } else if (hasId) {
      this.memory = Memory.of(guard, (typeof options.id === "function" ? options.id(runtimeContext as never) : options.id) as string);
      this.#mark = { run: randomUUID(), heard: [] };
    } else {
      const conversation = this.#earlier?.conversation ?? randomUUID();
      this.memory = Memory.of(guard, sessionOf(conversation));
      this.#mark = { conversation, run: randomUUID(), heard: [] };
    }
  }

  /** Returns the run that starts by deciding the calls which a person has approved. */
  static resume(setup: Setup, messages: readonly ModelMessage[], runtimeContext: unknown): Run {
    const known = resumed.get(messages);
    const run = known?.setup === setup && known.#lastMessage === messages.at(-1) ? known : new Run(setup, messages, runtimeContext);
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
    this.#begun ??= (this.parent ? takeAsOutside(this.memory, this.messages, this.#delegated) : this.#takeList()).catch((error: unknown) => {
      resumed.delete(this.messages); // so that another try starts afresh
      throw error;
    });
    return this.#begun;
  }

  async #takeList(): Promise<void> {
    const { run } = this.#mark;
    const latest = await this.#claimSession();
    const follows = latest === this.#earlier?.run;
    const { memory, messages } = this;
    if (latest === "") memory.forgetSent();
    memory.forgetIfFull();
    for (const id of declinedCalls(messages)) await memory.use((session) => session.decline(id));
    try {
      this.#noteHeard(await new Intake(memory, messages, this.setup.tools, latest !== "").take());
    } catch (error) {
      if (follows && error instanceof BlockedError) await memory.use((session) => session.note({ if: run, text: latest }));
      throw error;
    }
    if (!follows) await memory.use((session) => session.note({ text: run }));
  }

  /**
   * A session notes its latest run. This returns that, and takes its place if the messages end in it. It returns ""
   * if the session has not seen the earlier turns: it is new, has expired, or lies on another machine.
   */
  async #claimSession(): Promise<string> {
    const isNamedByMark = this.#mark.conversation !== undefined;
    if (isNamedByMark && !this.#earlier?.conversation) return "";
    const change = this.#earlier ? { if: this.#earlier.run, text: this.#mark.run } : {};
    const { text: latest } = await this.memory.use((session) => session.note(change));
    const isBranch = isNamedByMark && latest !== this.#earlier?.run && this.messages.at(-1)?.role === "user";
    if (!isBranch) return latest;
    // An edited or a shared chat goes on from one answer twice, and neither branch may have the other's requests.
    this.#mark.conversation = randomUUID();
    this.memory = Memory.of(this.memory.guard, sessionOf(this.#mark.conversation));
    return "";
  }

  #noteHeard(digests: string[]): void {
    const heard = [...new Set([...this.#mark.heard, ...digests])];
    heard.splice(2, Math.max(heard.length - maxHeard, 0));
    this.#mark.heard = heard;
  }

  /** Takes in all that is new since the last step. */
  async startStep(step: Step): Promise<void> {
    await this.begin();
    if (step.stepNumber === 0) await this.#takeInstructions(step.initialInstructions, !this.setup.madeByAgent);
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
    if (!byOperator) return takeDocument(this.memory, without(text, this.#delegated));
    await this.memory.use((session) => session.history([], "anthropic", { system: text }));
    this.memory.add(`system ${text}`);
  }
}
