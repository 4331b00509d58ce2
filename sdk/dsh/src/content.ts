import type { ContentBlock } from "@deepseek-ai/dsh-llm";

const isText = (block: ContentBlock): boolean => block.type === "text" || block.type === "tool-result";

export function textOf(content: readonly ContentBlock[]): string {
  return content.map((block) => (block.type === "text" ? block.text : block.type === "tool-result" ? textOf(block.content) : `[${block.type}]`)).join("\n");
}

/** Replaces the text of some content, and keeps its pictures. */
export function withText(content: readonly ContentBlock[], text: string): ContentBlock[] {
  return [{ type: "text", text }, ...content.filter((block) => !isText(block))];
}
