// Tells a session of the tools.
import { asSchema, type Tool, type ToolSet } from "ai";
import type { ToolDefinition } from "../session.js";
import type { Memory } from "./memory.js";

/** The name is the model's, so it must not reach what every object inherits. */
export const toolNamed = (tools: ToolSet, name: string): Tool | undefined => (Object.hasOwn(tools, name) ? tools[name] : undefined);

async function declare(memory: Memory, definitions: readonly ToolDefinition[]): Promise<string[]> {
  const poisoned = definitions.length > 0 ? await memory.use((session) => session.declareTools(definitions)) : [];
  for (const { name } of definitions) memory.add(`tool ${name}`);
  return poisoned;
}

/** Declares the tools as a request offers them, and returns the names of the poisoned ones. */
export async function declareOffered(memory: Memory, offered: readonly ToolDefinition[]): Promise<string[]> {
  const definitions = offered.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  const key = JSON.stringify(definitions);
  if (memory.offered?.key === key) return memory.offered.poisoned;
  const poisoned = await declare(memory, definitions);
  memory.offered = { key, poisoned };
  return poisoned;
}

/** Declares tools that this process may not have offered yet: those of earlier turns, of an approved call, or that code calls. */
export async function declareTools(memory: Memory, tools: ToolSet, names: Iterable<string>): Promise<void> {
  const definitions: ToolDefinition[] = [];
  for (const name of names) {
    const tool = toolNamed(tools, name);
    if (!tool || tool.type === "provider" || memory.has(`tool ${name}`)) continue;
    const description = typeof tool.description === "string" ? tool.description : undefined; // a function needs a step's context
    definitions.push({ name, description, inputSchema: await asSchema(tool.inputSchema).jsonSchema });
  }
  await declare(memory, definitions);
}
