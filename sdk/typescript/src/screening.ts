// Puts what the engine lets a model read into the form that the caller has.
import { isDeepStrictEqual } from "node:util";
import { EngineError } from "./decision.js";
import { encode, type Json, refusalIn } from "./wire.js";

/** What a model may read of a result. */
export interface Screening<R> {
  /** The result itself, or a copy of its shape with a warning or without its secrets. If it is withheld, the notice. */
  value: R | string;
  /** The same for a model that is given text: the warning, and then `text` or the result. It is undefined if that is unchanged. */
  text: string | undefined;
  /** The warning or the notice alone, or "". */
  notice: string;
  withheld: boolean;
}

/** The member `screening` of the engine's answer. */
interface Said {
  withheld: boolean;
  notice?: string;
  text?: string;
  data?: unknown;
  warned_data?: unknown;
  refused_tools?: string[];
}

export function saidIn([answer]: Json[]): Said {
  if (!answer) throw new EngineError("the engine did not screen a text: upgrade Vouchgate");
  if (!answer.screening) throw refusalIn(answer);
  return answer.screening as Said;
}

/** `asData` says how the result was sent. */
export function screeningOf<R>(result: R, asData: boolean, said: Said): Screening<R> {
  const { withheld, notice = "", text } = said;
  const data = said.warned_data ?? said.data;
  let value: unknown = result;
  if (data !== undefined && !withheld) value = refilled(result, JSON.parse(encode(result)), data);
  else if (text !== undefined && (notice !== "" || !asData)) value = text;
  return { value: value as R | string, text, notice, withheld };
}

/** Returns a copy of a value whose JSON form is `shown` in place of `sent`. A part that is unchanged is shared. */
function refilled(value: unknown, sent: unknown, shown: unknown): unknown {
  if (isDeepStrictEqual(sent, shown)) return value;
  const hasOwnForm = typeof value !== "object" || value === null || value instanceof Error || "toJSON" in value;
  if (hasOwnForm || typeof shown !== "object" || shown === null) return shown;

  const part = (member: unknown, key: unknown) => refilled(member, (sent as Json)[String(key)], (shown as Json)[String(key)]);
  if (Array.isArray(value)) return value.map(part);
  if (value instanceof Set) return new Set([...value].map(part));
  if (value instanceof Map) return new Map([...value].map(([key, member]) => [key, part(member, key)]));
  const members = Object.fromEntries(Object.entries(value).map(([key, member]) => [key, part(member, key)]));
  return Object.setPrototypeOf(members, Object.getPrototypeOf(value) as object | null);
}

/** Gives an error another message. It stays the same object, which keeps its class and private fields. */
export function reworded(error: unknown, message: string): unknown {
  if (typeof error !== "object" || error === null) return message;
  const { message: original, stack } = error as Error;
  if (!Reflect.defineProperty(error, "message", { value: message, writable: true, configurable: true })) return new Error(message);
  if (typeof stack === "string") Reflect.set(error, "stack", stack.replace(original, () => message));
  return error;
}
