import type { Agent } from "@deepseek-ai/dsh-agent";
import type { Message } from "@deepseek-ai/dsh-llm";
import type { ToolExecution } from "@deepseek-ai/dsh-tools";
import type { Guard, ScreenOptions, Session } from "vouchgate";
import { textOf } from "./content.js";

/** A session remembers a lost event and refuses from then on, so there is nothing more to do. */
export const told = (event: Promise<unknown>): void => void event.catch(() => undefined);

/** A host may give a later session the same id, but not the same time. */
function storedId(agent: Agent | undefined): string | undefined {
  const createdAt = agent?.session?.header?.createdAt;
  return createdAt === undefined ? undefined : `dsh:${agent?.id}:${createdAt}`;
}

export class Conversation {
  readonly declared = new WeakSet<object>();
  readonly #seen = new Set<string>();

  constructor(readonly session: Session) {}

  /**
   * Returns what the model may read in place of each message that it may not read as it is, by id.
   * Only a person's own message is a request. A subagent's prompt was written by an agent.
   */
  async hear(agent: Agent, messages: readonly Message[], options: ScreenOptions = {}): Promise<Map<string, string>> {
    const header = agent.session?.header;
    const replacements = new Map<string, string>();
    await Promise.allSettled(messages.map(async ({ id, role, source, content }) => {
      if (role !== "user" || (id !== undefined && this.#seen.has(id))) return;
      this.#seen.add(id);
      const text = textOf(content);
      if (source?.kind === "user" && header?.origin !== "subagent") return this.session.request(text);
      const shown = await this.session.addContext({ text, source: source?.kind }, options);
      if (shown.text !== text) replacements.set(id, shown.text);
    }));
    return replacements;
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
    // A resumed session has read things before this process began.
    if (agent) told(conversation.hear(agent, agent.session?.deriveMessages() ?? [], { shown: true }));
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
