import { EngineError } from "./decision.js";
import { type Channel, encode, type Engine, isAnswered, type Json, messageOf, throwRefusal } from "./wire.js";

/** A model may read the outside text of these. The next `history` makes up for a lost one. */
const outsideText = ["context", "result"];
const lost = '"text":"a result or a document did not reach the engine"';

/** Carries a session's events in order, and remembers if one was lost. */
export class Conversation {
  #channel: Channel | undefined;
  #previous: Promise<unknown> = Promise.resolve();
  #ended = "";

  constructor(
    private readonly engine: Engine,
    private readonly storedId: string | undefined,
    /** The guard's: ids that lost an event, of which the engine is yet to hear. */
    private readonly gaps: Set<string>,
  ) {}

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#previous.then(work);
    this.#previous = done.catch(() => undefined);
    return done;
  }

  async #opened(): Promise<Channel> {
    return (this.#channel ??= await this.engine.open(this.storedId));
  }

  async #reportGap(): Promise<void> {
    if (this.storedId === undefined || !this.gaps.has(this.storedId)) return;
    throwRefusal(await (await this.#opened()).send("lost", lost));
    this.gaps.delete(this.storedId);
  }

  async #lose(type: string, cause: unknown): Promise<void> {
    this.#ended = `the session lost an event (${messageOf(cause)}): ${this.storedId === undefined ? "start a new conversation" : "open it again"}`;
    if (this.storedId === undefined || !outsideText.includes(type)) return;
    this.gaps.add(this.storedId);
    await this.#reportGap().catch(() => undefined); // it is tried again later
  }

  send(type: string, members: () => Json): Promise<Json[]> {
    // Written now, since the caller may change its objects before this event's turn.
    const written = new Promise<string>((resolve) => resolve(encode({ v: 1, ...members() }).slice(1, -1)));
    written.catch(() => undefined); // it is reported in its turn
    return this.#inTurn(async () => {
      if (this.#ended) throw new EngineError(this.#ended);
      try {
        const channel = this.#channel ?? (await this.#opened());
        if (this.gaps.size > 0) await this.#reportGap();
        return await channel.send(type, await written);
      } catch (error) {
        if (!isAnswered(type)) await this.#lose(type, error);
        throw error;
      }
    });
  }

  forget(): Promise<void> {
    return this.#inTurn(async () => {
      await (await this.#opened()).forget();
      this.gaps.delete(this.storedId ?? "");
      await this.#close();
    });
  }

  close(): Promise<void> {
    return this.#inTurn(async () => {
      await this.#reportGap().catch(() => undefined); // the guard's next session tries
      await this.#close();
    });
  }

  async #close(): Promise<void> {
    const channel = this.#channel;
    this.#channel = undefined;
    this.#ended = "the session is closed: start a new conversation";
    await channel?.close().catch(() => undefined); // it is gone then, or will expire
  }
}
