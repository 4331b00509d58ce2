// The lines of a ledger's files, in little memory however long they are.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";

export const maxLine = 1 << 20;

const lineFeed = 0x0a;

export interface Line {
  /** Without the line feed. Of a line over {@link maxLine}, this is only the start. */
  bytes: Buffer;
  leaf: Buffer;
  ended: boolean;
  hasZero: boolean;
}

class UnfinishedLine {
  length = 0;
  #start: Buffer[] = [];
  #leaf = createHash("sha256").update(Buffer.of(0));
  #hasZero = false;

  add(piece: Buffer): void {
    if (this.length <= maxLine) this.#start.push(piece);
    this.length += piece.length;
    this.#leaf.update(piece);
    this.#hasZero ||= piece.includes(0);
  }

  finish(ended: boolean): Line {
    return { bytes: Buffer.concat(this.#start), leaf: this.#leaf.digest(), ended, hasZero: this.#hasZero };
  }
}

export async function* linesOf(log: string): AsyncGenerator<Line> {
  const [name, names] = [basename(log), (await readdir(dirname(log))).sort()];
  const rotated = names.filter((other) => other.startsWith(name) && /^\.\d{12}$/.test(other.slice(name.length)));
  for (const file of names.includes(name) ? [...rotated, name] : rotated) {
    let line = new UnfinishedLine();
    for await (let chunk of createReadStream(join(dirname(log), file)) as AsyncIterable<Buffer>) {
      for (let end; (end = chunk.indexOf(lineFeed)) >= 0; chunk = chunk.subarray(end + 1)) {
        line.add(chunk.subarray(0, end));
        yield line.finish(true);
        line = new UnfinishedLine();
      }
      line.add(chunk);
    }
    if (line.length > 0) yield line.finish(false);
  }
}
