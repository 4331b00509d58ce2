// RFC 6962 Merkle trees.
import { createHash } from "node:crypto";
import { TamperError } from "./errors.js";

export const hashSize = 32;

export const leafHash = (line: Uint8Array): Buffer => createHash("sha256").update("\x00").update(line).digest();
export const same = (a: Uint8Array | undefined, b: Uint8Array): boolean => a !== undefined && Buffer.compare(a, b) === 0;

function node(left: Uint8Array | undefined, right: Uint8Array | undefined): Buffer {
  if (left?.length !== hashSize || right?.length !== hashSize) throw new TamperError("a hash is missing or has the wrong length");
  return createHash("sha256").update("\x01").update(left).update(right).digest();
}

/** A tree of which only the right edge is kept. */
export class Tree {
  constructor(
    public size = 0,
    private readonly frontier: Buffer[] = [],
  ) {}

  add(leaf: Buffer): void {
    for (let ones = this.size++; ones % 2 === 1; ones = (ones - 1) / 2) leaf = node(this.frontier.pop(), leaf);
    this.frontier.push(leaf);
  }

  root(): Buffer {
    return this.size === 0 ? createHash("sha256").digest() : this.frontier.reduceRight((right, left) => node(left, right));
  }
}

/** Says, for each hash on the way from a node to the root, whether it stands on the left. */
function sidesOf(index: bigint, last: bigint): boolean[] {
  const sides: boolean[] = [];
  for (; last > 0n; index >>= 1n, last >>= 1n) {
    if (index & 1n || index < last) sides.push((index & 1n) === 1n);
  }
  return sides;
}

/** Checks that a leaf's hash is at an index of the tree with this size and root. */
export function verifyInclusion(leaf: Uint8Array, index: number | bigint, size: number | bigint, path: readonly Uint8Array[], root: Uint8Array): void {
  const sides = index >= 0 && index < size ? sidesOf(BigInt(index), BigInt(size) - 1n) : undefined;
  if (sides?.length !== path.length) throw new TamperError("the proof does not fit the tree");
  const reached = sides.reduce((hash, onLeft, i) => (onLeft ? node(path[i], hash) : node(hash, path[i])), leaf);
  if (!same(reached, root) || root.length !== hashSize) throw new TamperError("the record is not in the tree");
}

/** Checks that a tree extends an older one that is not empty. */
export function verifyConsistency(oldSize: number | bigint, oldRoot: Uint8Array, size: number | bigint, path: readonly Uint8Array[], root: Uint8Array): void {
  let [index, last] = [BigInt(oldSize) - 1n, BigInt(size) - 1n];
  if (index < 0n || index > last) throw new TamperError("the proof does not fit the trees");
  if (index === last) {
    if (path.length > 0 || !same(oldRoot, root)) throw new TamperError("trees of one size differ");
    return;
  }
  // The way starts at the old tree's last complete subtree, which may be all of it.
  while (index & 1n) [index, last] = [index >> 1n, last >> 1n];
  const [start, ...siblings] = index === 0n ? [oldRoot, ...path] : path;
  const sides = sidesOf(index, last);
  if (sides.length !== siblings.length) throw new TamperError("the proof does not fit the trees");
  let [old, current] = [start, start];
  sides.forEach((onLeft, i) => {
    [old, current] = onLeft ? [node(siblings[i], old), node(siblings[i], current)] : [old, node(current, siblings[i])];
  });
  if (!same(old, oldRoot) || !same(current, root)) throw new TamperError("the tree does not extend the older one");
}
