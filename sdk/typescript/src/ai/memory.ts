// What this process keeps of a conversation between runs. All of it can be rebuilt from the messages and the stored session.
import type { Guard } from "../guard.js";
import type { Session } from "../session.js";
import { digestOf } from "./marks.js";

/** For each guard. The least recently used is closed, and opened again when it is needed. */
export const maxOpen = 256;
/** Beyond this many characters, what was sent is forgotten here and sent again. The session skips it. */
const maxRemembered = 1000000;
const maxPlainKey = 512;

const keyOf = (text: string): string => (text.length > maxPlainKey ? digestOf(text) : text);

const open = new WeakMap<Guard, Map<string, Memory>>();

export class Memory {
  /** What the model reads in place of a message's text, and of a call's result. */
  readonly texts = new Map<string, string>();
  readonly results = new Map<string, { original: string; shown: string; withheld: boolean }>();
  /** The latest list of tools, and the names of the poisoned ones. */
  offered: { key: string; poisoned: string[] } | undefined;
  readonly #known = new Set<string>();
  #size = 0;
  #session: Session | undefined;

  private constructor(
    readonly guard: Guard,
    readonly id: string,
  ) {}

  static of(guard: Guard, id: string): Memory {
    return open.get(guard)?.get(id) ?? new Memory(guard, id);
  }

  /** Whether this process has told the session something. A key starts with its kind. */
  has(key: string): boolean {
    return this.#known.has(keyOf(key));
  }

  add(key: string): void {
    const [short, count] = [keyOf(key), this.#known.size];
    if (this.#known.add(short).size > count) this.#size += short.length;
  }

  /** Is for a session that may lack what this process sent. */
  forgetSent(): void {
    this.#known.clear();
    this.#size = 0;
    this.offered = undefined;
  }

  /** Is for the start of a run, which rebuilds what it needs. */
  forgetIfFull(): void {
    let size = this.#size;
    for (const [original, shown] of this.texts) size += original.length + shown.length;
    for (const { original, shown } of this.results.values()) size += original.length + shown.length;
    if (size <= maxRemembered) return;
    this.forgetSent();
    this.texts.clear();
    this.results.clear();
  }

  /** Uses the session. After a fault it is opened afresh, and the next run sends its whole list. */
  async use<T>(work: (session: Session) => Promise<T>): Promise<T> {
    const session = this.#opened();
    try {
      return await work(session);
    } catch (error) {
      this.forgetSent();
      if (this.#session === session) this.#close();
      throw error;
    }
  }

  #opened(): Session {
    this.#session ??= this.guard.session({ id: this.id });
    const recent = open.get(this.guard) ?? new Map<string, Memory>();
    open.set(this.guard, recent);
    const listed = recent.get(this.id);
    if (listed && listed !== this) listed.#close(); // two runs began at once
    recent.delete(this.id);
    recent.set(this.id, this);
    if (recent.size > maxOpen) (recent.values().next().value as Memory).#close();
    return this.#session;
  }

  #close(): void {
    open.get(this.guard)?.delete(this.id);
    void this.#session?.close();
    this.#session = undefined;
  }
}
