// Whole ledgers, and proofs of one record.
import { createReadStream } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { type Checkpoint, openCheckpoint, type Restart, verifyCheckpoint } from "./checkpoint.js";
import { TamperError } from "./errors.js";
import { checkRecord } from "./ids.js";
import { type Line, linesOf, maxLine } from "./lines.js";
import { hashSize, leafHash, same, Tree, verifyInclusion } from "./merkle.js";

export interface Report {
  /** The records that are there, of which `uncovered` are not signed yet. */
  records: number;
  uncovered: number;
  pruned: number;
  checkpoint: Checkpoint;
  /** Set if the ledger replaced another, which an operator has acknowledged. */
  restart?: Restart;
}

type Json = Record<string, unknown>;

const maxCheckpoint = 64 << 10;
const maxProved = 32 << 20;

function readRecord(line: string): Json {
  let record: Json;
  try {
    record = JSON.parse(line) as Json;
  } catch {
    throw new TamperError("it is not JSON");
  }
  if (record.type === "decision") checkRecord(record);
  return record;
}

function readHashes(list: unknown): Buffer[] {
  if (!Array.isArray(list) || !list.every((text) => typeof text === "string" && /^[0-9a-f]{64}$/i.test(text))) throw new TamperError("its hashes are damaged");
  return list.map((text: string) => Buffer.from(text, "hex"));
}

class Reading {
  tree = new Tree();
  pruned = 0;
  /** Only a checkpoint over a restart can say that it was acknowledged. */
  unsignedRestart = false;
  readonly roots = new Map([[0, this.tree.root()]]);
  #last: Buffer = Buffer.alloc(hashSize);

  constructor(
    private readonly head: Checkpoint,
    private readonly sizes: number[],
  ) {}

  take(line: Line): void {
    const text = line.bytes.toString();
    const [, number, link] = /^\{"seq":(0|[1-9]\d{0,14}),"prev":"([0-9a-f]{64})"/.exec(text) ?? [];
    if (!link || !line.ended) throw new TamperError("it is not a whole line of a ledger");
    const [seq, prev] = [Number(number), Buffer.from(link, "hex")];
    const record = line.bytes.length <= maxLine ? readRecord(text) : {}; // of a long line, only the hashes are checked
    if (record.type === "restart") this.unsignedRestart ||= !this.head.restart || seq >= this.head.size;
    if (this.tree.size === 0 && seq > 0) this.#startAt(seq, prev, record);
    if (seq !== this.tree.size || !same(prev, this.#last)) throw new TamperError("it does not follow from the line before: one was altered, moved or removed");
    this.tree.add((this.#last = line.leaf));
    if (this.sizes.includes(this.tree.size)) this.roots.set(this.tree.size, this.tree.root());
  }

  #startAt(seq: number, prev: Buffer, record: Json): void {
    const declared = record.type === "segment" && seq <= this.head.prunedBefore && seq < this.head.size;
    const frontier = declared ? readHashes(record.frontier) : [];
    if (frontier.length !== seq.toString(2).replaceAll("0", "").length) throw new TamperError("the records before it are missing, and no rotation declares that");
    [this.tree, this.#last, this.pruned] = [new Tree(seq, frontier), prev, seq];
    this.roots.set(seq, this.tree.root());
  }
}

async function readHead(log: string, publicKey: string): Promise<Checkpoint> {
  const signed = await buffer(createReadStream(`${log}.checkpoint`, { end: maxCheckpoint })).catch(async (error: NodeJS.ErrnoException) => {
    await stat(log);
    throw error.code === "ENOENT" ? new TamperError("the checkpoint is missing") : error;
  });
  if (signed.length > maxCheckpoint) throw new TamperError("the checkpoint is damaged: it is larger than 64 KiB");
  return openCheckpoint(signed.toString(), publicKey);
}

/**
 * Checks a ledger's files, in constant memory. Copy them first if a writer may rotate them.
 * `since` is an earlier checkpoint that was kept elsewhere. Nothing else shows a roll-back, or a
 * history that was rewritten with the key.
 */
export async function verifyLedger(path: string, publicKey: string, options: { since?: string } = {}): Promise<Report> {
  const log = await realpath(path).catch(() => path);
  const head = await readHead(log, publicKey);
  const earlier = options.since === undefined ? head : verifyCheckpoint(options.since, publicKey);
  const reading = new Reading(head, [head.size, earlier.size]);
  for await (const line of linesOf(log)) {
    const seq = reading.tree.size;
    if (seq >= head.size && (line.hasZero || !line.ended)) break; // a crash tore it
    try {
      reading.take(line);
    } catch (fault) {
      throw fault instanceof TamperError ? new TamperError(`record ${seq}: ${fault.message}`) : fault;
    }
  }
  const { roots, tree, pruned } = reading;
  if (!same(roots.get(head.size), head.root)) throw new TamperError("the records are not those of the checkpoint: some were altered or cut off");
  if (reading.unsignedRestart || head.restart?.acknowledged === false) {
    throw new TamperError("this ledger replaced another. It fails verification until an operator who knows why runs, on its writers' machine: vouchgate audit restart FILE");
  }
  if (earlier.origin !== head.origin || earlier.size > head.size) throw new TamperError("the ledger was replaced or rolled back since the earlier checkpoint");
  if (!roots.has(earlier.size)) throw new RangeError("the earlier checkpoint cannot be compared, since its records were pruned");
  if (!same(roots.get(earlier.size), earlier.root)) throw new TamperError("history was rewritten since the earlier checkpoint");
  return { records: tree.size - pruned, uncovered: tree.size - head.size, pruned, checkpoint: head, ...(head.restart && { restart: head.restart }) };
}

/** Checks what "vouchgate audit prove" wrote, and returns the record that it proves. */
export function verifyProof(proof: object, publicKey: string): Json {
  const { type, schema_version: version, checkpoint, record, seq, hashes } = proof as Json;
  if (type !== "inclusion_proof" || version !== "1.0") throw new TypeError("that is not an inclusion proof of version 1.0");
  const head = openCheckpoint(String(checkpoint), publicKey);
  if (typeof record !== "string" || !Number.isSafeInteger(seq)) throw new TamperError("the proof is damaged");
  if (record.length > maxProved) throw new RangeError("the record is longer than the 32 MiB that a proof holds");
  verifyInclusion(leafHash(Buffer.from(record)), seq as number, head.size, readHashes(hashes), head.root);
  return readRecord(record);
}
