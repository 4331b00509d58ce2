import { randomUUID } from "node:crypto";
import { type Call, toolCalls } from "./calls.js";
import { BlockedError, Decision, type Document, EngineError, type Provenance } from "./decision.js";
import { type Channel, encode, type Engine, isAnswered, type Json, messageOf, textMembers } from "./wire.js";

export interface ToolDefinition {
  name: string;
  description?: string;
  /** A JSON Schema. Without one, the gate checks every argument. */
  inputSchema?: object;
}

const badArguments = "Call one of the tools that were offered, with one JSON object of arguments.";

const refusalIn = (answer: unknown): EngineError => new EngineError(new Decision(answer).record.detections[0]?.reason);

/**
 * Decides one conversation's tool calls. Events take effect in the order of the calls to
 * its methods. Once one has been lost, every method rejects: it may have carried hostile text.
 */
export class Session {
  readonly #engine: Engine;
  readonly #ids = new WeakMap<Call, string>();
  #channel: Channel | undefined;
  #previous: Promise<unknown> = Promise.resolve();
  #lost = "";

  /** @internal */
  constructor(engine: Engine) {
    this.#engine = engine;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#previous.then(work);
    this.#previous = done.catch(() => undefined);
    return done;
  }

  #send(type: string, members: () => Json): Promise<Json[]> {
    // Written now, since the caller may change its objects before this event's turn.
    const written = new Promise<string>((resolve) => resolve(encode({ v: 1, ...members() }).slice(1, -1)));
    written.catch(() => undefined); // it is reported in its turn
    return this.#inTurn(async () => {
      if (this.#lost) throw new EngineError(`${this.#lost}: start a new conversation`);
      try {
        this.#channel ??= await this.#engine.open();
        return await this.#channel.send(type, await written);
      } catch (error) {
        if (!isAnswered(type)) this.#lost = `the session lost an event (${messageOf(error)})`;
        throw error;
      }
    });
  }

  async #tell(type: string, members: () => Json): Promise<void> {
    const [refusal] = await this.#send(type, members);
    if (refusal) throw refusalIn(refusal);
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

  /** Takes definitions in the shape of OpenAI, Anthropic or MCP. */
  declareTools(tools: readonly object[]): Promise<void> {
    return this.#tell("tools", () => ({ tools }));
  }

  /** Notes what the user wrote. All that it names is trusted, so add nothing to it. */
  request(text: string, options: { workspace?: string } = {}): Promise<void> {
    return this.#tell("request", () => ({ text, workspace: options.workspace }));
  }

  /** Notes a document that the agent was shown. It does not scan it. */
  addContext(document: Document | string): Promise<void> {
    return this.#tell("context", () => textMembers(document));
  }

  /**
   * Decides a call. Run it only if that is allowed, and then {@link record} its result.
   * With `unattended`, nobody can be asked, and a question is recorded as unanswered.
   */
  async authorize(call: Call, options: { unattended?: boolean } = {}): Promise<Decision> {
    return new Decision((await this.#send("call", () => ({ ...this.#callMembers(call), unattended: options.unattended })))[0]);
  }

  /**
   * Notes what a call returned: text, or a value whose fields a policy can label.
   * `text` is anything else that the model is shown of it.
   */
  record(call: Call, result: unknown, options: { error?: boolean; text?: string } = {}): Promise<void> {
    const { error, text = "" } = options;
    return this.#tell("result", () => ({ id: this.#idOf(call), error, ...(typeof result === "string" ? { text: [result, text].filter(Boolean).join("\n") } : { text, data: result }) }));
  }

  /** Records that something other than Vouchgate refused a call. */
  recordRefusal(call: Call, reason: string): Promise<void> {
    return this.#tell("refused", () => ({ id: this.#idOf(call), tool: call.tool, server: call.server, text: reason }));
  }

  /** Notes that a person agreed to a call, and says whether it may now run. */
  async approve(call: Call): Promise<boolean> {
    return (await this.#send("approve", () => ({ id: this.#idOf(call) }))).length === 0;
  }

  /** Says where each value in a call came from. It decides nothing. */
  async trace(call: Call): Promise<Provenance[]> {
    const [answer] = await this.#send("trace", () => this.#callMembers(call));
    if (answer?.type !== "trace") throw refusalIn(answer);
    return answer.provenance as Provenance[];
  }

  async #run<R>(call: Call, run: () => R | Promise<R>): Promise<R> {
    let result: R;
    try {
      result = await run();
    } catch (error) {
      await this.record(call, messageOf(error), { error: true }); // a model reads error text too
      throw error;
    }
    await this.record(call, result);
    return result;
  }

  /** Returns a function that decides each call, runs it and records it. A refused call rejects with a {@link BlockedError}. */
  tool<A extends object, Rest extends unknown[], R>(
    definition: ToolDefinition | string,
    run: (args: A, ...rest: Rest) => R | Promise<R>,
  ): (args: A, ...rest: Rest) => Promise<R> {
    const described = typeof definition === "string" ? { name: definition } : definition;
    let declared: Promise<void> | undefined;
    return async (args, ...rest) => {
      await (declared ??= this.declareTools([described]));
      const call = { id: randomUUID(), tool: described.name, args };
      const decision = await this.authorize(call, { unattended: true });
      if (!decision.allowed) throw new BlockedError(decision, call);
      return this.#run(call, () => run(args, ...rest));
    };
  }

  /** Decides, runs and records each call in a model's answer, and returns the replies. */
  async runToolCalls(answer: unknown, tools: Record<string, (args: never) => unknown>): Promise<Json[]> {
    const replies: Json[] = [];
    for (const call of toolCalls(answer)) {
      const run = Object.hasOwn(tools, call.tool) ? tools[call.tool] : undefined;
      if (!run || !call.args) {
        replies.push(call.reply(badArguments, true));
        continue;
      }
      const decision = await this.authorize(call, { unattended: true });
      replies.push(decision.allowed ? call.reply(await this.#run(call, () => run(call.args as never))) : call.reply(decision.refusal, true));
    }
    return replies;
  }

  close(): Promise<void> {
    return this.#inTurn(async () => {
      const channel = this.#channel;
      [this.#channel, this.#lost] = [undefined, "the session is closed"];
      await channel?.close().catch(() => undefined); // it is gone then, or will expire
    });
  }
}
