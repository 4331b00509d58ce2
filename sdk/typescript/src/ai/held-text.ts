import type { Decision } from "../decision.js";
import type { Guard } from "../guard.js";

/** What follows a stretch of text may show it to be a leak: the rest of a card's number, or of a key's header. */
const lookAhead = 48;
/** Each scan reads the whole text, so they come further apart as it grows, and their cost stays linear. */
const minStep = 48;
const growth = 1 / 8;

/** Chinese and Japanese have no spaces. */
const isBreak = /[\s。，、！？]/;

function lastBreak(text: string, before: number, after: number): number {
  let end = before;
  while (end > after && !isBreak.test(text.charAt(end - 1))) end--;
  return Math.max(end, after);
}

/** A key in PEM form may be known for one only by its last line. */
function startOfOpenBlock(text: string): number {
  const start = text.lastIndexOf("-----BEGIN");
  return start >= 0 && !text.includes("-----END", start) ? start : text.length;
}

/** A streamed text. It is let out in whole words, once a scan has read past them. */
export class HeldText {
  /** The decision that stopped the text. Nothing more is let out then. */
  refusal: Decision | undefined;
  #text = "";
  #released = 0;
  #nextScan = lookAhead + minStep;

  constructor(private readonly guard: Guard) {}

  /** What has been let out. */
  get shown(): string {
    return this.#text.slice(0, this.#released);
  }

  /** Takes the next piece, and returns what may be shown now. */
  async add(piece: string): Promise<string> {
    if (this.refusal) return "";
    const text = (this.#text += piece);
    if (text.length < this.#nextScan) return "";
    this.#nextScan = text.length + Math.max(minStep, text.length * growth);
    const read = lastBreak(text, text.length, this.#released);
    return this.#release(read, lastBreak(text, Math.min(read - lookAhead, startOfOpenBlock(text)), this.#released));
  }

  /** Returns the rest, if it may be shown. */
  async end(): Promise<string> {
    return this.refusal ? "" : this.#release(this.#text.length, this.#text.length);
  }

  async #release(read: number, end: number): Promise<string> {
    if (end === this.#released) return "";
    const decision = await this.guard.scan(this.#text.slice(0, read), "output");
    if (!decision.allowed) {
      this.refusal = decision;
      return "";
    }
    const piece = this.#text.slice(this.#released, end);
    this.#released = end;
    return piece;
  }
}
