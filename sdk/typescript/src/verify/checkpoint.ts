import { createHash, createPublicKey, verify } from "node:crypto";
import { TamperError } from "./errors.js";

/** The latest time that a ledger took the place of another. */
export interface Restart {
  timestamp: string;
  cause: string;
  acknowledged: boolean;
}

/** The signed head of a ledger. */
export interface Checkpoint {
  origin: string;
  size: number;
  root: Uint8Array;
  prunedBefore: number;
  restart?: Restart;
}

const signatureLead = "\u2014 vouchgate ";
const otherFormat = "the checkpoint is not in the format vouchgate-ledger/1: upgrade this package";

/** Returns what tells whether a line is this key's signature of a text. */
function readKey(publicKey: string): (text: string, line: string) => boolean {
  const [, keyId, encoded = ""] = /^vouchgate\+([0-9a-f]{8})\+([A-Za-z0-9+/]{44})$/.exec(publicKey.trim()) ?? [];
  const raw = Buffer.from(encoded, "base64");
  if (raw[0] !== 1 || createHash("sha256").update("vouchgate\n").update(raw).digest("hex").slice(0, 8) !== keyId) {
    throw new TypeError('that is not a public key, which is the line in keys/ledger.key.pub that starts with "vouchgate+"');
  }
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x: raw.toString("base64url", 1) } });
  return (text, line) => {
    const signature = Buffer.from(line.slice(signatureLead.length), "base64");
    const wellFormed = line === signatureLead + signature.toString("base64") && signature.toString("hex", 0, 4) === keyId;
    return wellFormed && verify(null, Buffer.from(text), key, signature.subarray(4));
  };
}

function readRestart(text: string): { restart?: Restart } {
  const fifthLine = text.split("\n")[4] ?? "";
  if (!fifthLine.startsWith("restart ")) return {};
  const [, timestamp, cause = "", state] = /^restart (\S+) (\S+) (acknowledged|unacknowledged)$/.exec(fifthLine) ?? [];
  if (timestamp === undefined) throw new TypeError(otherFormat);
  return { restart: { timestamp, cause, acknowledged: state === "acknowledged" } };
}

export function openCheckpoint(signed: string, publicKey: string): Checkpoint {
  const signs = readKey(publicKey);
  const end = signed.lastIndexOf("\n\n") + 1;
  const [text, lines] = [signed.slice(0, end), signed.slice(end + 1).split("\n")];
  if (lines.pop() !== "" || !lines.some((line) => signs(text, line))) throw new TamperError("the checkpoint is damaged, forged or signed by another key");
  const [, origin, size, root = "", prunedBefore] = /^(.+)\n(0|[1-9]\d*)\n([A-Za-z0-9+/]{43}=)\nvouchgate-ledger\/1 (\d+) /.exec(text) ?? [];
  if (origin === undefined) throw new TypeError(otherFormat);
  return { origin, size: Number(size), root: Buffer.from(root, "base64"), prunedBefore: Number(prunedBefore), ...readRestart(text) };
}

/** Checks a checkpoint's signature and reads it, also after a trip through mail. */
export function verifyCheckpoint(signed: string, publicKey: string): Checkpoint {
  return openCheckpoint(`${signed.replaceAll("\r\n", "\n").trim()}\n`, publicKey);
}
