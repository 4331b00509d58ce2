// Runs a tool inside its run, and screens what it returns or throws.
import { randomUUID } from "node:crypto";
import type { ModelMessage, Tool, ToolExecutionOptions, ToolSet } from "ai";
import { BlockedError } from "../decision.js";
import { reworded } from "../screening.js";
import { messageOf } from "../wire.js";
import { authorize, type NamedCall } from "./calls.js";
import { resultKey } from "./intake.js";
import { argumentsOf } from "./messages.js";
import { enclosing, type Run, scopeOf } from "./run.js";

interface Cleared {
  call: NamedCall;
  input: unknown;
}

/** The SDK gives `toolApproval` and `execute` the same list of messages, and a new one at each step. */
const steps = new WeakMap<readonly ModelMessage[], { run: Run; cleared: Cleared[] }>();
const unguarded = new WeakMap<Tool, Tool>();

export const isGuarded = (tool: Tool | undefined): boolean => tool !== undefined && unguarded.has(tool);

/** Notes the run of a step, and lets a call of it run once. */
export function clear(messages: readonly ModelMessage[], run: Run, call: Cleared | undefined): void {
  const known = steps.get(messages);
  const step = known?.run === run ? known : { run, cleared: [] };
  if (call) step.cleared.push(call);
  steps.set(messages, step);
}

const isStream = (value: unknown): value is AsyncIterable<unknown> => typeof (value as AsyncIterable<unknown> | undefined)?.[Symbol.asyncIterator] === "function";

async function screen<R>({ memory, awaited }: Run, call: NamedCall, result: R, error: boolean) {
  awaited.delete(call.id);
  const screening = await memory.use((session) => session.receive(call, result, { error }));
  memory.add(resultKey(call.id));
  return screening;
}

export const screenedResult = async (run: Run, call: NamedCall, result: unknown): Promise<unknown> => (await screen(run, call, result ?? null, false)).value ?? result;

export async function screenedError(run: Run, call: NamedCall, error: unknown): Promise<unknown> {
  // The SDK shows the model an Error's message, and the whole of anything else.
  if (!(error instanceof Error)) return (await screen(run, call, error ?? null, true)).value ?? error;
  const { text } = await screen(run, call, messageOf(error), true);
  return text === undefined ? error : reworded(error, text);
}

/** One execution of an allowed call. */
class Execution {
  readonly #scope: ReturnType<typeof scopeOf>;

  constructor(
    private readonly run: Run,
    private readonly call: NamedCall,
    /** The model reads what `toModelOutput` makes of a result, so that is screened before the next step instead. */
    private readonly isConverted: boolean,
  ) {
    this.#scope = scopeOf(run, call.args);
  }

  start(execute: () => unknown): AsyncIterable<unknown> | Promise<unknown> {
    let result: unknown;
    try {
      result = this.#scope.enter(execute);
    } catch (error) {
      return this.#fail(error);
    }
    return isStream(result) ? this.#stream(result) : Promise.resolve(result).then((value) => this.#finish(value), (error) => this.#fail(error));
  }

  /** The model reads only the last value, so a changed copy of that follows it. */
  async *#stream(values: AsyncIterable<unknown>): AsyncIterable<unknown> {
    const iterator = values[Symbol.asyncIterator]();
    const next = () => this.#scope.enter(() => iterator.next());
    let last: unknown;
    try {
      for (let item = await next(); !item.done; item = await next()) yield (last = item.value);
    } catch (error) {
      await this.#fail(error);
    } finally {
      await iterator.return?.();
    }
    const shown = await this.#finish(last);
    if (shown !== last) yield shown;
  }

  async #finish(result: unknown): Promise<unknown> {
    this.#scope.end();
    return this.isConverted ? result : screenedResult(this.run, this.call, result);
  }

  async #fail(error: unknown): Promise<never> {
    this.#scope.end();
    throw await screenedError(this.run, this.call, error);
  }
}

/** Is for a call that `toolApproval` never saw, such as one from code that the model wrote. */
async function decideAndRun(run: Run, call: NamedCall, execute: () => unknown): Promise<unknown> {
  const decision = await authorize(run, call, true);
  if (!decision.allowed) throw new BlockedError(decision, call);
  const result = new Execution(run, call, false).start(execute);
  if (!isStream(result)) return result;
  let last: unknown;
  for await (last of result);
  return last;
}

function guardedTool(name: string, given: Tool): Tool {
  const tool = unguarded.get(given) ?? given;
  if (!tool.execute) return tool;
  function execute(input: unknown, options: ToolExecutionOptions<unknown>): unknown {
    const own = () => tool.execute?.(input, options);
    const step = steps.get(options?.messages);
    const index = step?.cleared.findIndex((cleared) => cleared.call.id === options.toolCallId && cleared.call.tool === name && cleared.input === input) ?? -1;
    const [cleared] = step && index >= 0 ? step.cleared.splice(index, 1) : [];
    if (step && cleared) return new Execution(step.run, cleared.call, tool.toModelOutput !== undefined).start(own);
    const run = step?.run ?? enclosing();
    if (!run) throw new Error(`Vouchgate has not decided this call to ${name}: give toolApproval to guarded(), and do not replace it afterwards`);
    return decideAndRun(run, { id: randomUUID(), tool: name, args: argumentsOf(input) }, own);
  }
  // A copy by spreading would lose what the SDK keeps in hidden properties.
  const properties = { ...Object.getOwnPropertyDescriptors(tool), execute: { value: execute, enumerable: true, writable: true, configurable: true } };
  const copy = Object.create(Object.getPrototypeOf(tool) as object | null, properties) as Tool;
  unguarded.set(copy, tool);
  return copy;
}

export const guardedTools = (tools: ToolSet): ToolSet => Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, tool && guardedTool(name, tool)]));
