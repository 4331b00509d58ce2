import type { Agent } from "@deepseek-ai/dsh-agent";
import type { Message } from "@deepseek-ai/dsh-llm";
import type { ToolExecution } from "@deepseek-ai/dsh-tools";
import type { Guard, Session } from "vouchgate";
import { textOf } from "./content.js";

/** A session remembers a lost event and refuses from then on, so there is nothing more to do. */
export const told = (event: Promise<unknown>): void => void event.catch(() => undefined);

/** A host may give a later session the same id, but not the same time. */
function storedId(agent: Agent | undefined): string | undefined {
  const createdAt = agent?.session?.header?.createdAt;
  return createdAt === undefined ? undefined : `dsh:${agent?.id}:${createdAt}`;
}

/** Only a person's own message is a request. A subagent's prompt was written by an agent. */
const isRequest = (agent: Agent, message: Message): boolean => message.source?.kind === "user" && agent.session?.header?.origin !== "subagent";

export class Conversation {
  readonly declared = new WeakSet<object>();
  readonly #seen = new Set<string>();

  constructor(readonly session: Session) {}

  /** Takes in what a resumed session read before this process began. A stored session skips what it knows. */
  resume(agent: Agent, messages: readonly Message[]): void {
    const listed = this.#unseen(messages).map((message) => {
      const text = textOf(message.content);
      const isOutside = message.role === "user" && !isRequest(agent, message);
      return { role: message.role, content: isOutside ? [{ type: "tool_result", tool_use_id: message.id, content: text }] : text };
    });
    if (listed.length > 0) told(this.session.history(listed, "anthropic"));
  }

  /** Returns, by id, what the model may read in place of each message that it may not read as it is. */
  async hear(agent: Agent, messages: readonly Message[]): Promise<Map<string, string>> {
    const replacements = new Map<string, string>();
    await Promise.allSettled(this.#unseen(messages).map(async (message) => {
      const text = textOf(message.content);
      if (message.role === "assistant") return this.session.answer(text);
      if (isRequest(agent, message)) return this.session.request(text);
      const shown = await this.session.addContext({ text, source: message.source?.kind });
      if (shown.text !== text) replacements.set(message.id, shown.text);
    }));
    return replacements;
  }

  #unseen(messages: readonly Message[]): Message[] {
    const unseen = messages.filter(({ id, role }) => role !== "system" && (id === undefined || !this.#seen.has(id)));
    for (const { id } of unseen) this.#seen.add(id);
    return unseen;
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
    const id = storedId(agent);
    const conversation = parent ?? new Conversation(this.guard.session(id === undefined ? undefined : { id }));
    this.#byAgent.set(agent?.id ?? "", conversation);
    if (header?.cwd && !parent) told(conversation.session.request("", { workspace: header.cwd }));
    if (agent) conversation.resume(agent, agent.session?.deriveMessages() ?? []);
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
