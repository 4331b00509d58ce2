import type { Agent } from "@deepseek-ai/dsh-agent";
import type { ContentBlock, Message } from "@deepseek-ai/dsh-llm";
import type { ToolExecution } from "@deepseek-ai/dsh-tools";
import type { Guard, Session } from "vouchgate";

/** A session remembers a lost event and refuses from then on, so there is nothing more to do. */
export const told = (event: Promise<unknown>): void => void event.catch(() => undefined);

export function textOf(content: readonly ContentBlock[]): string {
  return content.map((block) => (block.type === "text" ? block.text : block.type === "tool-result" ? textOf(block.content) : `[${block.type}]`)).join("\n");
}

export class Conversation {
  readonly declared = new WeakSet<object>();
  readonly #seen = new Set<string>();

  constructor(readonly session: Session) {}

  /** Only a person's own message is a request. A subagent's prompt was written by an agent. */
  hear(agent: Agent, messages: readonly Message[]): void {
    const header = agent.session?.header;
    for (const { id, role, source, content } of messages) {
      if (role !== "user" || (id !== undefined && this.#seen.has(id))) continue;
      this.#seen.add(id);
      const text = textOf(content);
      told(source?.kind === "user" && header?.origin !== "subagent" ? this.session.request(text) : this.session.addContext({ text, source: source?.kind }));
    }
  }
}

/** Finds the conversation of an agent or a call. A subagent shares its parent's. */
export class Conversations {
  readonly #byAgent = new Map<string, Conversation>();
  /** The calls that are under way, by token, for their nested calls. */
  readonly #byCall = new Map<symbol, Conversation>();

  constructor(private readonly guard: Guard) {}

  of(agent: Agent | undefined): Conversation {
    const known = this.#byAgent.get(agent?.id ?? "");
    if (known) return known;
    const header = agent?.session?.header;
    const parent = header?.origin === "subagent" ? this.#byAgent.get(header.parentSession ?? "") : undefined;
    const conversation = parent ?? new Conversation(this.guard.session());
    this.#byAgent.set(agent?.id ?? "", conversation);
    if (header?.cwd && !parent) told(conversation.session.request("", { workspace: header.cwd }));
    // A resumed session has read things before this process began.
    if (agent) conversation.hear(agent, agent.session?.deriveMessages() ?? []);
    return conversation;
  }

  enter(exec: ToolExecution): Conversation {
    const conversation = this.#byCall.get(exec.token) ?? (exec.parent && this.#byCall.get(exec.parent)) ?? this.of(exec.agent);
    this.#byCall.set(exec.token, conversation);
    return conversation;
  }

  leave(exec: ToolExecution): Conversation {
    const conversation = this.enter(exec);
    this.#byCall.delete(exec.token);
    return conversation;
  }

  end(agent: Agent): void {
    const conversation = this.#byAgent.get(agent.id);
    this.#byAgent.delete(agent.id);
    if (conversation && ![...this.#byAgent.values()].includes(conversation)) told(conversation.session.close());
  }
}
