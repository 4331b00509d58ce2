import { randomUUID } from "node:crypto";
import { type Call, toolCalls } from "./calls.js";
import type { Conversation } from "./conversation.js";
import { BlockedError, Decision, type Document, type Provenance } from "./decision.js";
import { reworded, saidIn, type Screening, screeningOf } from "./screening.js";
import { type Json, messageOf, refusalIn, textMembers, throwRefusal } from "./wire.js";

/** The API whose message list it is: Chat Completions, Responses, Messages or Gemini's. */
export type Format = "openai" | "responses" | "anthropic" | "gemini";

const formats: readonly string[] = ["openai", "responses", "anthropic", "gemini"] satisfies Format[];

export interface ToolDefinition {
  name: string;
  description?: string;
  /** A JSON Schema. Without one, the gate checks every argument. */
  inputSchema?: object;
}

export interface ScreenOptions {
  /** Says that the model reads the text as it is, so that the ledger claims no change. */
  shown?: boolean;
}

export interface ResultOptions extends ScreenOptions {
  error?: boolean;
  /** Anything else that the model is shown of the result. */
  text?: string;
}

/** A program may ignore what a method returns, so no record says that the model got its warning. */
const advisory = true;

const badArguments = "Call one of the tools that were offered, with one JSON object of arguments.";

/** JSON has nothing of what a class keeps behind getters, so a bound on such an argument would not be checked. */
function hidesFields(args: unknown): boolean {
  if (typeof args !== "object" || args === null || Array.isArray(args) || args instanceof Map || "toJSON" in args) return false;
  for (let kind: unknown = Object.getPrototypeOf(args); kind && Object.getPrototypeOf(kind); kind = Object.getPrototypeOf(kind)) {
    if (Symbol.iterator in args || Object.values(Object.getOwnPropertyDescriptors(kind)).some((property) => property.get)) return true;
  }
  return false;
}

/**
 * Decides one conversation's tool calls. Events take effect in the order of the calls to
 * its methods. Once one has been lost, every method rejects: it may have carried hostile text.
 */
export class Session {
  readonly #conversation: Conversation;
  readonly #ids = new WeakMap<Call, string>();

  /** @internal */
  constructor(conversation: Conversation) {
    this.#conversation = conversation;
  }

  #send(type: string, members: () => Json): Promise<Json[]> {
    return this.#conversation.send(type, members);
  }

  async #tell(type: string, members: () => Json): Promise<void> {
    throwRefusal(await this.#send(type, members));
  }

  #idOf(call: Call): string {
    const id = call.id ?? this.#ids.get(call) ?? randomUUID();
    this.#ids.set(call, id);
    return id;
  }

  #callMembers(call: Call): Json {
    const { tool, server, agent, authorized, args = {} } = call;
    if (args === null || typeof args !== "object" || Array.isArray(args)) throw new TypeError("the call's arguments are not a JSON object, so it cannot run");
    return { id: this.#idOf(call), tool, server, agent, authorized, args };
  }

  /**
   * Takes definitions in the shape of OpenAI, Anthropic or MCP, and returns the names of the poisoned ones.
   * Calls to those are refused: keep them from the model too.
   */
  async declareTools(tools: readonly object[]): Promise<string[]> {
    const answers = await this.#send("tools", () => ({ tools, reply: true }));
    return answers.length > 0 ? (saidIn(answers).refused_tools ?? []) : [];
  }

  /** Notes what the user wrote. All that it names is trusted, so add nothing to it. */
  request(text: string, options: { workspace?: string } = {}): Promise<void> {
    return this.#tell("request", () => ({ text, workspace: options.workspace }));
  }

  /** Notes what the agent said to the user. It vouches for nothing, and is not scanned. */
  answer(text: string | null): Promise<void> {
    return this.#tell("answer", () => ({ text: text ?? "" }));
  }

  /**
   * Takes in what is new in the conversation so far. A message in the user's role counts as {@link request}.
   * `system` is the operator's text, where the API takes that apart from the messages.
   */
  async history(messages: readonly object[], format: Format, options: { system?: string | readonly object[] } = {}): Promise<void> {
    if (!Array.isArray(messages)) throw new TypeError("messages takes a list");
    if (!formats.includes(format)) throw new TypeError(`format takes one of ${formats.join(", ")}`);
    await this.#tell("history", () => ({ format, messages, system: options.system }));
  }

  /** Notes and screens a document, and returns what the model may read in its place. */
  async addContext<D extends Document | string>(document: D, options?: ScreenOptions): Promise<D extends string ? string : D>;
  async addContext(document: Document | string, options: ScreenOptions = {}): Promise<Document | string> {
    const { text } = saidIn(await this.#send("context", () => ({ ...textMembers(document), reply: true, advisory, shown: options.shown })));
    if (text === undefined) return document;
    return typeof document === "string" ? text : { ...document, text };
  }

  /**
   * Decides a call. Run it only if that is allowed, and then {@link record} its result.
   * With `unattended`, nobody can be asked, and a question is recorded as unanswered.
   */
  async authorize(call: Call, options: { unattended?: boolean } = {}): Promise<Decision> {
    return new Decision((await this.#send("call", () => ({ ...this.#callMembers(call), unattended: options.unattended })))[0]);
  }

  /**
   * Notes and screens what a call returned, and returns what the model may read: the result itself, a copy
   * of its shape with a warning or without its secrets, or a notice.
   */
  async record<R>(call: Call, result: R, options: ResultOptions = {}): Promise<R | string> {
    return (await this.#screen(call, result, { ...options, advisory })).value;
  }

  /** Is {@link record} for an adapter that needs to know what was changed, and passes that on to the model. */
  receive<R>(call: Call, result: R, options: ResultOptions = {}): Promise<Screening<R>> {
    return this.#screen(call, result, options);
  }

  async #screen<R>(call: Call, result: R, options: ResultOptions & { advisory?: boolean }): Promise<Screening<R>> {
    const { error, shown, text = "" } = options;
    const asData = typeof result !== "string" || text !== "";
    const members = asData ? { text, data: result } : { text: result };
    return screeningOf(result, asData, saidIn(await this.#send("result", () => ({ id: this.#idOf(call), error, shown, advisory: options.advisory, reply: true, ...members }))));
  }

  /** Records that something other than Vouchgate refused a call. */
  recordRefusal(call: Call, reason: string): Promise<void> {
    return this.#tell("refused", () => ({ id: this.#idOf(call), tool: call.tool, server: call.server, text: reason }));
  }

  /** Notes that a person agreed to a call, or to that of an id, and says whether it may now run. */
  async approve(call: Call | string): Promise<boolean> {
    return (await this.#send("approve", () => ({ id: typeof call === "string" ? call : this.#idOf(call) }))).length === 0;
  }

  /** @internal Records a person's no to the call of an id. */
  decline(id: string): Promise<void> {
    return this.#tell("decline", () => ({ id }));
  }

  /** @internal Returns the note on the session, or on the call of `id` with its state. `text` replaces it, unless it differs from `if`. */
  async note(change: { id?: string; text?: string; if?: string }): Promise<{ text: string; state?: string }> {
    const [answer] = await this.#send("note", () => change);
    if (answer?.type !== "note") throw refusalIn(answer);
    return answer as { text: string; state?: string };
  }

  /** Says where each value in a call came from. It decides nothing. */
  async trace(call: Call): Promise<Provenance[]> {
    const [answer] = await this.#send("trace", () => this.#callMembers(call));
    if (answer?.type !== "trace") throw refusalIn(answer);
    return answer.provenance as Provenance[];
  }

  async #run<R>(call: Call, run: () => R | Promise<R>): Promise<Screening<R>> {
    let result: R;
    try {
      result = await run();
    } catch (error) {
      const { text } = await this.receive(call, messageOf(error), { error: true }); // a model reads error text too
      throw text === undefined ? error : reworded(error, text);
    }
    return this.receive(call, result);
  }

  /**
   * Returns a function that decides each call, runs it, and returns what {@link record} does. So under
   * `hostile: withhold` it may return a string, whatever `R` is. A refused call rejects with a {@link BlockedError}.
   */
  tool<A extends object, Rest extends unknown[], R>(
    definition: ToolDefinition | string,
    run: (args: A, ...rest: Rest) => R | Promise<R>,
  ): (args: A, ...rest: Rest) => Promise<R> {
    const described = typeof definition === "string" ? { name: definition } : definition;
    let declared: Promise<unknown> | undefined;
    return async (args, ...rest) => {
      if (hidesFields(args)) throw new TypeError("the gate cannot read the arguments of this class, so the tool cannot run: pass a plain object");
      await (declared ??= this.declareTools([described]));
      const call = { id: randomUUID(), tool: described.name, args };
      const decision = await this.authorize(call, { unattended: true });
      if (!decision.allowed) throw new BlockedError(decision, call);
      return (await this.#run(call, () => run(args, ...rest))).value as R;
    };
  }

  /** Decides, runs and screens each call in a model's answer, and returns the replies. */
  async runToolCalls(answer: unknown, tools: Record<string, (args: never) => unknown>): Promise<Json[]> {
    const replies: Json[] = [];
    for (const call of toolCalls(answer)) {
      const run = Object.hasOwn(tools, call.tool) ? tools[call.tool] : undefined;
      if (!run || !call.args) {
        replies.push(call.reply(badArguments, true));
        continue;
      }
      const decision = await this.authorize(call, { unattended: true });
      if (!decision.allowed) {
        replies.push(call.reply(decision.refusal, true));
        continue;
      }
      const { text, value, withheld } = await this.#run(call, () => run(call.args as never));
      replies.push(call.reply(text ?? value, withheld));
    }
    return replies;
  }

  /** Closes the session, and makes the next one of its id start with nothing read. */
  forget(): Promise<void> {
    return this.#conversation.forget();
  }

  /** Lets go of the session. One that has an id stays stored. */
  close(): Promise<void> {
    return this.#conversation.close();
  }
}
