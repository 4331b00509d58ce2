// Changes a request to the model: poisoned tools and marks are left out, and screened texts replace their originals.
import type { LanguageModelMiddleware } from "ai";
import { declareOffered } from "./definitions.js";
import { claimedMark } from "./marks.js";
import type { Memory } from "./memory.js";
import { isError, type Output, outputText, textOf } from "./messages.js";

export type Request = Parameters<NonNullable<LanguageModelMiddleware["transformParams"]>>[0]["params"];
type Message = Request["prompt"][number];
type Part = Exclude<Message["content"], string>[number];

async function soundTools(memory: Memory, tools: Request["tools"]): Promise<Request["tools"]> {
  const poisoned = await declareOffered(memory, (tools ?? []).filter((tool) => tool.type === "function"));
  return tools?.filter(({ name }) => !poisoned.includes(name));
}

function shownOutput(memory: Memory, callId: string, output: Output): Output {
  const change = memory.results.get(callId);
  if (!change || change.original !== outputText(output)) return output;
  if (output.type !== "content" || change.withheld) return { type: isError(output) ? "error-text" : "text", value: change.shown };
  const pictures = output.value.filter((part) => part.type !== "text" && !("mediaType" in part && part.mediaType?.startsWith("text")));
  return { type: "content", value: [{ type: "text", text: change.shown }, ...pictures] };
}

function shownPart(memory: Memory, part: Part): Part {
  if (part.type === "tool-result" && memory.results.size > 0) part = { ...part, output: shownOutput(memory, part.toolCallId, part.output) as typeof part.output };
  if (claimedMark(part) === undefined) return part;
  const others = Object.entries(part.providerOptions ?? {}).filter(([provider]) => provider !== "vouchgate");
  return { ...part, providerOptions: others.length > 0 ? Object.fromEntries(others) : undefined };
}

function shownMessage(memory: Memory, message: Message): Message {
  const text = memory.texts.size > 0 ? memory.texts.get(textOf(message.content)) : undefined;
  if (message.role === "system") return text === undefined ? message : { ...message, content: text };
  const parts = message.content.map((part) => shownPart(memory, part));
  const content = text === undefined ? parts : [{ type: "text", text }, ...parts.filter((part) => part.type !== "text")];
  return { ...message, content } as Message;
}

export async function shownRequest(memory: Memory, request: Request): Promise<Request> {
  return { ...request, tools: await soundTools(memory, request.tools), prompt: request.prompt.map((message) => shownMessage(memory, message)) };
}
