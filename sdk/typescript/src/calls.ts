// Tool calls in the shapes of OpenAI and Anthropic.
import { encode, type Json } from "./wire.js";

/** A tool call. Run the tool with these very arguments. */
export interface Call {
  /** Ties the call to its result. Without one, pass the same object to each method. */
  id?: string;
  tool: string;
  args?: object | null;
  server?: string;
  agent?: string;
  /** The caller's word that this effect is wanted. It never clears a destination. */
  authorized?: boolean;
}

export interface ModelCall extends Call {
  id: string;
  /** It is null if the model wrote something other than a JSON object. */
  args: Json | null;
  /** Returns what answers the call in the next request to the model. */
  reply(result: unknown, error?: boolean): Json;
}

const inert: unknown[] = ["text", "output_text", "refusal", "reasoning", "thinking", "redacted_thinking"];
const parts = ["choices", "message", "output", "content", "tool_calls"];

const asObject = (value: unknown): Json | null => (typeof value === "object" && !Array.isArray(value) ? (value as Json | null) : null);
const asText = (result: unknown): string => (typeof result === "string" ? result : encode(result ?? ""));

function parse(text: unknown): Json | null {
  try {
    return asObject(JSON.parse((text as string) || "{}"));
  } catch {
    return null;
  }
}

/**
 * Reads the function calls of a response, a message or a list of their parts.
 * @throws TypeError for a part that may be a call of another kind.
 */
export function toolCalls(answer: unknown): ModelCall[] {
  if (Array.isArray(answer)) return answer.flatMap(toolCalls);
  const part = asObject(answer);
  if (!part || inert.includes(part.type)) return [];
  const id = String(part.call_id ?? part.id);
  const tool = String(part.name);
  switch (part.type) {
    case "tool_use":
      return [{ id, tool, args: asObject(part.input), reply: (result, error = false) => ({ type: "tool_result", tool_use_id: id, content: asText(result), is_error: error }) }];
    case "function_call": {
      const server = (part.namespace ?? undefined) as string | undefined;
      return [{ id, tool, server, args: parse(part.arguments), reply: (result) => ({ type: "function_call_output", call_id: id, output: asText(result) }) }];
    }
    case "function": {
      const inner = part.function as { name: string; arguments: string };
      return [{ id, tool: inner.name, args: parse(inner.arguments), reply: (result) => ({ role: "tool", tool_call_id: id, content: asText(result) }) }];
    }
    case undefined:
    case "message":
      if (parts.some((key) => key in part) && !part.function_call) return toolCalls(parts.map((key) => part[key]));
  }
  throw new TypeError(`a part of the type ${JSON.stringify(part.type)} is not understood: if it is a call, make a Call of it`);
}
