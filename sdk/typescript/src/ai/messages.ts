// Reads the SDK's messages, and writes them in a form that the engine's `history` takes.
import { randomUUID } from "node:crypto";
import type { FilePart, Instructions, ModelMessage, ToolCallPart, ToolResultPart } from "ai";
import { encode, type Json } from "../wire.js";

export type Output = ToolResultPart["output"];
export type Part = Exclude<ModelMessage["content"], string>[number];

/** Stands for a picture or the like, so that the gate knows that outside content was seen. */
const unread = "[content that is not text]";

export const partsOf = (message: ModelMessage): readonly Part[] => (typeof message.content === "string" ? [] : message.content);

export function textOf(content: string | readonly { type: string; text?: string }[]): string {
  if (typeof content === "string") return content;
  return content.filter((part) => part.type === "text").map((part) => part.text).join("\n");
}

export function instructionsText(instructions: Instructions | undefined): string {
  return typeof instructions === "string" ? instructions : [instructions ?? []].flat().map((message) => message.content).join("\n");
}

function decoded(data: unknown): string {
  if (data instanceof Uint8Array || data instanceof ArrayBuffer) return new TextDecoder().decode(data);
  if (typeof data === "string" || data instanceof URL) {
    const [, header, body = ""] = /^(data:[^,]*,)?(.*)$/s.exec(String(data)) ?? [];
    if (header && !header.endsWith(";base64,")) return new URLSearchParams(`text=${body.replace(/[&+]/g, encodeURIComponent)}`).get("text") ?? unread;
    return body.includes(":") ? unread : Buffer.from(body, "base64").toString();
  }
  const tagged = (data ?? {}) as { type?: string; text?: string; data?: unknown; url?: unknown };
  if (tagged.type === "text") return tagged.text ?? unread;
  return tagged.data || tagged.url ? decoded(tagged.data ?? tagged.url) : unread;
}

function textInFile(part: object): string {
  const { mediaType = "", data } = part as Partial<FilePart>;
  return /^text\b|[/+](json|xml|yaml)\b/.test(mediaType) ? decoded(data) : unread;
}

export const attachmentsOf = (message: ModelMessage): string[] => partsOf(message).filter((part) => part.type === "file" || part.type === "image").map(textInFile);

/** What a model reads of a result. */
export function outputText(output: Output): string {
  switch (output.type) {
    case "text":
    case "error-text":
      return output.value;
    case "content":
      return output.value.map((part) => (part.type === "text" ? part.text : textInFile(part))).join("\n");
    case "execution-denied":
      return output.reason ?? "";
    default:
      return encode(output.value ?? null);
  }
}

export const isError = (output: Output): boolean => output.type === "error-text" || output.type === "error-json";

/** The gate reads an object. A tool may take a bare string or a list. */
export const argumentsOf = (input: unknown): object => (typeof input === "object" && input !== null && !Array.isArray(input) ? input : { input });

/** Divides a message as the engine does: all from the first `<untrusted>` to the last closing tag is a document. */
export function divided(text: string): { words: string; document: string } {
  const start = text.search(/<untrusted[>\s]/);
  if (start < 0) return { words: text, document: "" };
  const closing = text.lastIndexOf("</untrusted>");
  const end = closing > start ? closing + "</untrusted>".length : text.length;
  return { words: `${text.slice(0, start)}\n${text.slice(end)}`, document: text.slice(start, end) };
}

export function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

const isWordCharacter = /[\p{L}\p{N}@_-]/u;

/** Returns a text without the places at which one of the phrases stands, other than inside a word. */
export function without(text: string, phrases: readonly string[]): string {
  for (const phrase of phrases.filter((phrase) => phrase.trim() !== "")) {
    const pieces = text.split(phrase);
    const isInsideWord = (index: number) => isWordCharacter.test((pieces[index - 1]?.slice(-1) ?? "") + pieces[index]?.charAt(0));
    text = pieces.map((piece, index) => (index === 0 ? piece : (isInsideWord(index) ? phrase : " ") + piece)).join("");
  }
  return text;
}

/** The SDK has no summary of its own, so applications label theirs as they like, and put it before the user's message. */
export function startsWithSummary([first, second]: readonly ModelMessage[]): boolean {
  return first?.role === "user" && second?.role === "user" && /^[^\n:.?!]{0,60}\bsummary\b[^\n:.?!]{0,60}[:\n]/i.test(textOf(first.content));
}

export const asOutsideText = (text: string): Json => ({ role: "user", content: `<untrusted>${text}</untrusted>` });

/**
 * What the user has just written. `history` skips words that it has had before, such as a second "yes", unless they
 * follow something new of the model's. A call that awaits its result is that, and is otherwise left alone.
 */
export function asNewPrompts(texts: readonly string[]): Json[] {
  const waiting = { role: "assistant", content: [{ type: "tool_use", id: randomUUID(), name: "-", input: {} }] };
  return [waiting, ...texts.map((content) => ({ role: "user", content }))];
}

/** A result, after its call if the list still has that. */
export function asExchange(call: ToolCallPart | undefined, { toolCallId: id, output }: ToolResultPart): Json[] {
  const result = { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: outputText(output), is_error: isError(output) }] };
  return call ? [{ role: "assistant", content: [{ type: "tool_use", id, name: call.toolName, input: argumentsOf(call.input) }] }, result] : [result];
}
