// The engine as a service.
import { setTimeout as sleep } from "node:timers/promises";
import { EngineError } from "./decision.js";
import { type Channel, encode, type Engine, type Json, messageOf } from "./wire.js";

const retries = 2;
/** After these the service has applied nothing. */
const tryAgain = [429, 503];

export class RemoteEngine implements Engine {
  readonly #base: string;
  readonly #headers: Record<string, string>;

  constructor(
    url: string,
    token: string | undefined,
    private readonly timeout: number,
  ) {
    if (!/^https?:\/\/[^/]/.test(url)) throw new TypeError("url must start with http:// or https:// and a host");
    if (!token || !/^[!-~]+$/.test(token)) throw new TypeError("the service needs a token: pass one, or set VOUCHGATE_TOKEN");
    this.#base = url.replace(/\/$/, "");
    this.#headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  }

  async #once(method: string, path: string, body?: string): Promise<[number, string]> {
    try {
      const response = await fetch(this.#base + path, { method, body, headers: this.#headers, redirect: "error", signal: AbortSignal.timeout(this.timeout) });
      return [response.status, await response.text()];
    } catch (error) {
      throw new EngineError(`the service did not answer, so nothing may go ahead: ${messageOf((error as Error).cause ?? error)}`, { cause: error });
    }
  }

  async #request(method: string, path: string, body?: string): Promise<Json> {
    let [status, text] = await this.#once(method, path, body);
    for (let retry = 0; retry < retries && tryAgain.includes(status); retry++) {
      await sleep(1000);
      [status, text] = await this.#once(method, path, body);
    }
    let answer: Json | null = null;
    try {
      answer = JSON.parse(text || "{}") as Json;
    } catch {
      // which is refused below
    }
    if (answer && status < 300) return answer;
    throw new EngineError(`the service answered with status ${status}: ${String(answer?.detail ?? "is this Vouchgate's address?")}`);
  }

  scan(text: Json): Promise<unknown> {
    return this.#request("POST", "/v1/scan", encode(text));
  }

  async open(storedId: string | undefined): Promise<Channel> {
    const stored = storedId !== undefined;
    const opened = await this.#request("POST", "/v1/sessions", stored ? encode({ id: storedId }) : undefined);
    const path = `/v1/sessions/${encodeURIComponent(String(opened.id))}`;
    const forget = () => this.#request("DELETE", path);
    return {
      send: async (type, members) => (await this.#request("POST", `${path}/events`, `{"events":[{"type":"${type}",${members}}]}`)).answers as Json[],
      close: stored ? () => Promise.resolve() : forget,
      forget,
    };
  }

  async close(): Promise<void> {}
}
