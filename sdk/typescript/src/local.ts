// The engine as a co-process.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import { EngineError } from "./decision.js";
import { engineEnvironment } from "./home.js";
import { type Channel, encode, type Engine, isAnswered, type Json, throwRefusal } from "./wire.js";

/** Follows an event that has no answer, so that its end, and any refusal of it, is seen. */
const fence = '{"type":"trace","tool":"-","args":{}}\n';

/** The engine could not tell whose a longer line was, and would doubt every session. */
const maxLine = 128 << 20;

export function findEngine(binary = process.env.VOUCHGATE_BINARY): string {
  const name = `vouchgate-${process.platform}-${process.arch}`;
  try {
    return binary || createRequire(import.meta.url).resolve(`${name}/vouchgate${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    throw new EngineError(`the engine is missing: install the package ${name}, or set VOUCHGATE_BINARY`);
  }
}

interface Exchange {
  answered: boolean;
  answers: Json[];
  resolve(answers: Json[]): void;
  reject(error: Error): void;
}

/** One run of the engine, which answers in order. Its sessions end with it, unless they have an id. */
class Process {
  failure: EngineError | undefined;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #waiting: Exchange[] = [];
  /** Runs while an answer is due, and only then keeps Node alive. */
  readonly #timer: NodeJS.Timeout;
  readonly #ended: Promise<void>;

  constructor(binary: string, flags: string[], timeout: number) {
    // A group of its own, so that Ctrl-C leaves it time to sign its ledger.
    const child = (this.#child = spawn(binary, ["gate", ...flags], { detached: process.platform !== "win32", windowsHide: true, env: engineEnvironment() }));
    let complaint = "";
    this.#timer = setTimeout(() => (this.#waiting.length > 0 || this.failure) && this.#stop(`the engine did not answer within ${timeout} ms`), timeout).unref();
    this.#ended = new Promise((resolve) => {
      child.on("error", (error) => resolve(this.#stop(`cannot start the engine: ${error.message}`)));
      child.on("close", (status, signal) => resolve(this.#stop(`the engine ended (${complaint || (signal ?? `status ${status}`)})`)));
    });
    child.stdin.on("error", () => undefined); // "close" says why
    createInterface({ input: child.stdout }).on("line", (line) => this.#take(line));
    createInterface({ input: child.stderr }).on("line", (line) => process.emitWarning((complaint = line), "VouchgateWarning"));
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) (handle as Socket).unref();
  }

  #stop(cause: string): void {
    this.failure ??= new EngineError(`${cause}, so nothing may go ahead in its sessions`);
    clearTimeout(this.#timer);
    this.#child.kill("SIGKILL");
    for (const exchange of this.#waiting.splice(0)) exchange.reject(this.failure);
  }

  #take(line: string): void {
    const exchange = this.#waiting[0];
    let answer: Json | null = null;
    try {
      answer = JSON.parse(line) as Json;
    } catch {
      // which is refused below
    }
    if (!exchange || !answer) return this.#stop("the engine's answer is not understood");
    if (exchange.answered || answer.type !== "trace") exchange.answers.push(answer);
    if (exchange.answered || answer.type === "trace") this.#waiting.shift()?.resolve(exchange.answers);
    if (this.#waiting.length > 0) this.#timer.refresh();
    else if (!this.failure) this.#timer.unref();
  }

  exchange(type: string, members: string): Promise<Json[]> {
    return new Promise((resolve, reject) => {
      if (this.failure) return reject(this.failure);
      const line = `{"type":"${type}",${members}}\n`;
      if (Buffer.byteLength(line) > maxLine) return reject(new EngineError(`an event is longer than ${maxLine >> 20} MiB: send less at a time`));
      const answered = isAnswered(type);
      if (this.#waiting.push({ answered, answers: [], resolve, reject }) === 1) this.#timer.refresh().ref();
      this.#child.stdin.write(answered ? line : line + fence);
    });
  }

  close(): Promise<void> {
    if (!this.failure) this.#timer.refresh().ref();
    this.failure ??= new EngineError("the guard is closed");
    this.#child.ref();
    this.#child.stdin.end();
    return this.#ended;
  }
}

function channelOf(engine: Process): Channel {
  const session = `"session":"${randomUUID()}"`;
  return {
    send: (type, members) => engine.exchange(type, `${session},${members}`),
    close: () => engine.exchange("close", session),
    forget: () => engine.exchange("reset", session).then(throwRefusal),
  };
}

/** Opens a stored session in whichever run of the engine is the present one. */
class StoredChannel implements Channel {
  #open: { engine: Process; channel: Channel } | undefined;

  constructor(
    private readonly running: () => Process,
    private readonly id: string,
  ) {}

  async #opened(): Promise<Channel> {
    const engine = this.running();
    if (this.#open?.engine === engine) return this.#open.channel;
    const channel = channelOf(engine);
    const refusals = await channel.send("open", `"id":${encode(this.id)}`);
    if (refusals.length > 0) await channel.close();
    throwRefusal(refusals);
    this.#open = { engine, channel };
    return channel;
  }

  async send(type: string, members: string): Promise<Json[]> {
    return (await this.#opened()).send(type, members);
  }

  async close(): Promise<void> {
    await this.#open?.channel.close();
  }

  async forget(): Promise<void> {
    await (await this.#opened()).forget();
  }
}

/** Starts the engine when it is first needed, and again after it has ended. */
export class LocalEngine implements Engine {
  #process: Process | undefined;
  #closed = false;

  constructor(
    private readonly binary: string | undefined,
    private readonly flags: string[],
    private readonly timeout: number,
  ) {}

  #running(): Process {
    if (this.#closed) throw new EngineError("the guard is closed");
    if (!this.#process || this.#process.failure) this.#process = new Process(findEngine(this.binary), this.flags, this.timeout);
    return this.#process;
  }

  async scan(text: Json): Promise<unknown> {
    return (await this.#running().exchange("scan", encode(text).slice(1, -1)))[0];
  }

  async open(storedId: string | undefined): Promise<Channel> {
    return storedId === undefined ? channelOf(this.#running()) : new StoredChannel(() => this.#running(), storedId);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#process?.close();
  }
}
