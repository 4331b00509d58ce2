// What the two ways of reaching the engine have in common.
import { Decision, type Document, EngineError } from "./decision.js";

export type Json = Record<string, unknown>;

/** Carries one session's events, each as JSON without its braces. */
export interface Channel {
  send(type: string, members: string): Promise<Json[]>;
  close(): Promise<unknown>;
  forget(): Promise<unknown>;
}

export interface Engine {
  scan(text: Json): Promise<unknown>;
  open(storedId: string | undefined): Promise<Channel>;
  close(): Promise<void>;
}

export const isAnswered = (type: string): boolean => ["call", "trace", "scan", "note"].includes(type);

export const refusalIn = (answer: unknown): EngineError => new EngineError(new Decision(answer).record.detections[0]?.reason);

/** For an event that is answered only if the engine could not take it. */
export function throwRefusal([refusal]: Json[]): void {
  if (refusal) throw refusalIn(refusal);
}

function isStillToCome(member: unknown): boolean {
  if (typeof member !== "object" || member === null) return false;
  const methods = member as Record<string | symbol, unknown>;
  return [Symbol.asyncIterator, "next", "then", "arrayBuffer"].some((key) => typeof methods[key] === "function");
}

/** JSON.stringify would write these as {} or null, and the gate must see them whole. */
export function encode(value: unknown): string {
  return JSON.stringify(value, (_key, member: unknown) => {
    if (isStillToCome(member)) throw new EngineError("a value that is still to come, such as a stream, cannot be read: collect it first");
    if (typeof member === "bigint") return member.toString();
    if (member instanceof Map) return Object.fromEntries(member) as Json;
    if (member instanceof Set) return [...member] as unknown[];
    if (member instanceof Error) return member.message;
    if (typeof member === "number" && !Number.isFinite(member)) return String(member);
    return member;
  });
}

export function textMembers(document: Document | string): Json {
  if (typeof document === "string") return { text: document };
  return { text: document.text, source: document.source, trust: document.trusted === true ? "trusted" : "untrusted" };
}

/** Some libraries throw plain objects that have a message. */
export const messageOf = (error: unknown): string => String((error as Partial<Error> | undefined)?.message ?? error);
