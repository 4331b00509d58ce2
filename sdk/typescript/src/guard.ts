import { Conversation } from "./conversation.js";
import { BlockedError, Decision, type Document, type Stage, stronger } from "./decision.js";
import { LocalEngine } from "./local.js";
import { RemoteEngine } from "./remote.js";
import { Session } from "./session.js";
import { type Engine, textMembers } from "./wire.js";

export interface LocalOptions {
  /** The path of a policy file. */
  policy?: string;
  /** The path of a ledger, or `true` for the one under VOUCHGATE_HOME. */
  audit?: string | true;
  mode?: "auto" | "taint" | "vouch" | "strict" | "ask" | "observe";
  allow?: readonly string[];
  binary?: string;
  /** For each answer, in milliseconds. The default is two minutes. */
  timeout?: number;
}

export interface RemoteOptions {
  url: string;
  /** The default is VOUCHGATE_TOKEN. */
  token?: string;
  timeout?: number;
}

export type Model<D> = (prompt: string, documents: readonly D[]) => string | Promise<string>;

function engineFor(options: LocalOptions | RemoteOptions): Engine {
  const known = "url" in options ? ["url", "token", "timeout"] : ["policy", "audit", "mode", "allow", "binary", "timeout"];
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown) throw new TypeError(`the option ${unknown} does not apply: use ${known.join(", ")}`);
  const timeout = options.timeout ?? 120_000;
  if ("url" in options) return new RemoteEngine(options.url, options.token ?? process.env.VOUCHGATE_TOKEN, timeout);
  const given = (["policy", "audit", "mode"] as const).filter((name) => options[name] !== undefined);
  const flags = given.map((name) => (name === "audit" && options.audit === true ? "--record" : `--${name}=${options[name]}`));
  return new LocalEngine(options.binary, [...flags, ...(options.allow ?? []).map((destination) => `--allow=${destination}`)], timeout);
}

const maxId = 1024;

/** An id that the caller failed to find must not mean a clean session. */
function idIn(options: { id: string }): string {
  const id: unknown = options?.id;
  if (typeof id !== "string") throw new TypeError("a session takes { id }, with the id of the conversation as a string");
  if (id === "" || Buffer.byteLength(id) > maxId) throw new RangeError(`a session's id must have 1 to ${maxId} bytes`);
  return id;
}

/** Scans texts and opens sessions. If the engine is missing, ends or stalls, a method rejects with an `EngineError`. */
export class Guard {
  readonly #engine: Engine;
  readonly #gaps = new Set<string>();

  constructor(options: LocalOptions | RemoteOptions = {}) {
    this.#engine = engineFor(options);
  }

  /** Decides on a text. A string is a prompt, and a document context, unless `stage` says otherwise. */
  async scan(text: Document | string, stage: Stage = typeof text === "string" ? "input" : "context"): Promise<Decision> {
    return new Decision(await this.#engine.scan({ ...textMembers(text), stage }));
  }

  /** Scans the prompt and the documents, calls the model if they pass, and scans its answer. There is an answer only if the decision is allowed. */
  async protect<D extends Document | string>(prompt: string, documents: readonly D[], model: Model<D>): Promise<{ answer?: string; decision: Decision }> {
    const scans = documents.map((document) => this.scan(document, "context"));
    const admitted = (await Promise.all([this.scan(prompt, "input"), ...scans])).reduce(stronger);
    if (!admitted.allowed) return { decision: admitted };
    const answer = await model(prompt, documents);
    const decision = stronger(admitted, await this.scan(answer, "output"));
    return decision.allowed ? { answer, decision } : { decision };
  }

  /** Returns a model that runs under {@link protect}, and rejects with a {@link BlockedError}. */
  wrap<D extends Document | string>(model: Model<D>): (prompt: string, documents?: readonly D[]) => Promise<string> {
    return async (prompt, documents = []) => {
      const { answer, decision } = await this.protect(prompt, documents, model);
      if (answer === undefined) throw new BlockedError(decision);
      return answer;
    };
  }

  /**
   * Starts a conversation, or takes up that of `id` where any process left it. Close it when you are done.
   * Whoever gives an id joins its conversation, so never let one user choose another's.
   */
  session(options?: { id: string }): Session {
    return new Session(new Conversation(this.#engine, options === undefined ? undefined : idIn(options), this.#gaps));
  }

  /** Ends a local engine, which then signs its ledger. An idle one keeps no program from exiting. */
  close(): Promise<void> {
    return this.#engine.close();
  }
}
