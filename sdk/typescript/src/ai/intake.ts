// Tells a session what the model is about to read, and who wrote it.
import type { ModelMessage, ToolCallPart, ToolResultPart, ToolSet } from "ai";
import { BlockedError, type Decision } from "../decision.js";
import type { Json } from "../wire.js";
import { declareTools, toolNamed } from "./definitions.js";
import { claimedMark, digestOf, lastMarked, markOf } from "./marks.js";
import type { Memory } from "./memory.js";
import { asExchange, asNewPrompts, asOutsideText, attachmentsOf, divided, isError, outputText, partsOf, startsWithSummary, textOf, without } from "./messages.js";

export const resultKey = (callId: string): string => `result ${callId}`;
export const answerKey = (text: string): string => `assistant ${text}`;

/**
 * Stands for a model's retelling of what the session may not have read. After it, only what somebody vouches
 * for goes ahead. The retelling itself would make prose of the ids that it repeats from records.
 */
const retelling = "[a retelling of earlier turns]";

/** Notes and screens a text that neither the user nor the operator wrote. `whole` is the message from which it is taken. */
export async function takeDocument(memory: Memory, text: string, whole?: string): Promise<void> {
  if (text.trim() === "" || memory.has(`document ${whole ?? text}`)) return;
  const shown = await memory.use((session) => session.addContext(text, { shown: whole === undefined }));
  if (whole !== undefined && shown !== text) memory.texts.set(whole, whole.includes(text) ? whole.replace(text, () => shown) : shown);
  memory.add(`document ${whole ?? text}`);
}

/** Screens a result that is in the messages already, so that only the model's copy can change. */
export async function takeResult(memory: Memory, { toolCallId: id, toolName: tool, output }: ToolResultPart): Promise<void> {
  const original = outputText(output);
  const result = output.type === "json" ? output.value : original;
  const { text: shown, withheld } = await memory.use((session) => session.receive({ id, tool }, result, { error: isError(output) }));
  if (shown !== undefined) memory.results.set(id, { original, shown, withheld });
  memory.add(resultKey(id));
}

/** Returns the decision on a prompt if it is refused. The model then reads the refusal in its place. */
async function refusalOf(memory: Memory, text: string): Promise<Decision | undefined> {
  const { words } = divided(text);
  const decision = words.trim() === "" ? undefined : await memory.guard.scan(words, "input");
  if (!decision || decision.allowed) return undefined;
  memory.texts.set(text, decision.refusal);
  return decision;
}

/**
 * Takes what the user has just written.
 * @throws BlockedError if the scanner blocks the last of it. A chat keeps an earlier refused message in its list.
 */
export async function takePrompts(memory: Memory, prompts: readonly ModelMessage[]): Promise<string[]> {
  const heard: string[] = [];
  for (const message of prompts) {
    const text = textOf(message.content);
    const refusal = await refusalOf(memory, text);
    if (refusal && message === prompts.at(-1)) throw new BlockedError(refusal);
    for (const attachment of attachmentsOf(message)) await takeDocument(memory, attachment);
    if (refusal) continue;
    await takeDocument(memory, divided(text).document, text);
    heard.push(text);
  }
  // Unlike `request`, `history` knows the usual wrappers of summaries and retrieved text.
  if (heard.length > 0) await memory.use((session) => session.history(asNewPrompts(heard), "anthropic"));
  for (const message of prompts) memory.add(`user ${textOf(message.content)}`);
  return heard.map(digestOf);
}

/**
 * Takes messages that a program put together, such as a sub-agent's prompt or a summary. Nothing in them grants
 * anything. `delegated` are the parent agent's own words, which add nothing to what it has read.
 */
export async function takeAsOutside(memory: Memory, messages: readonly ModelMessage[], delegated: readonly string[] = []): Promise<void> {
  for (const message of messages) {
    const text = textOf(message.content);
    if (message.summary) await takeDocument(memory, retelling);
    else if (!memory.has(`${message.role} ${text}`)) await takeDocument(memory, without(text, delegated), text);
    for (const attachment of attachmentsOf(message)) await takeDocument(memory, attachment);
    for (const part of partsOf(message)) {
      if (part.type === "tool-result" && !memory.has(resultKey(part.toolCallId))) await takeDocument(memory, outputText(part.output));
    }
  }
}

/** Takes in the list with which a run starts. Only what this process has not sent goes to the engine. */
export class Intake {
  readonly #history: Json[] = [];
  /** Work that needs the history to be in the session. */
  readonly #afterwards: (() => Promise<unknown>)[] = [];
  readonly #sent: string[] = [];
  readonly #calls = new Map<string, ToolCallPart>();
  readonly #toolsCalled = new Set<string>();
  readonly #lastMarked: number;
  readonly #lastByModel: number;
  #marked: { heard: Set<string>; changed: Set<string> } | undefined;

  constructor(
    private readonly memory: Memory,
    private readonly messages: readonly ModelMessage[],
    private readonly tools: ToolSet,
    /** Whether the session saw the earlier turns happen. If not, it cannot know what was trimmed from them. */
    private readonly witnessed: boolean,
  ) {
    this.#lastMarked = lastMarked(messages);
    this.#lastByModel = messages.findLastIndex((message) => message.role === "assistant");
  }

  /** Returns the digests of the messages that the run's mark is to give as the user's and the operator's. */
  async take(): Promise<string[]> {
    const prompts: ModelMessage[] = [];
    const kept: string[] = [];
    for (const [index, message] of this.messages.entries()) {
      if (message.summary || (index === 0 && startsWithSummary(this.messages))) this.#takeSummary(message);
      else if (message.role === "assistant") this.#takeAnswer(message);
      else if (message.role === "tool") this.#takeResults(message, index > this.#lastByModel);
      else if (message.role === "user" && index > this.#lastByModel) prompts.push(message);
      else if (await this.#takeSpeech(message, index)) kept.push(digestOf(textOf(message.content)));
    }
    await declareTools(this.memory, this.tools, this.#toolsCalled); // or their results would vouch for nothing
    if (this.#history.length > 0) await this.memory.use((session) => session.history(this.#history, "anthropic"));
    if (!this.witnessed && this.#lastByModel >= 0) await takeDocument(this.memory, retelling);
    for (const work of this.#afterwards) await work();
    for (const key of this.#sent) this.memory.add(key);
    return [...kept, ...(await takePrompts(this.memory, prompts))];
  }

  /** Reports whether something is yet to be sent. It is remembered only once it has been. */
  #isNew(key: string): boolean {
    const isNew = !this.memory.has(key);
    if (isNew) this.#sent.push(key);
    return isNew;
  }

  #marks(): { heard: Set<string>; changed: Set<string> } {
    if (this.#marked) return this.#marked;
    const marks = this.messages.flatMap((message) => markOf(message) ?? []);
    return (this.#marked = { heard: new Set(marks.flatMap((mark) => mark.heard)), changed: new Set(marks.flatMap((mark) => mark.changed ?? [])) });
  }

  /** What stands before an answer, and was not there when that was written, was put in later: a summary, most often. */
  #wasInserted(text: string, index: number): boolean {
    return index < this.#lastMarked && !this.#marks().heard.has(digestOf(text));
  }

  /** Takes an earlier message of the user's, or the operator's. Reports whether the new mark is to name it. */
  async #takeSpeech(message: ModelMessage, index: number): Promise<boolean> {
    const { memory } = this;
    const text = textOf(message.content);
    for (const attachment of attachmentsOf(message)) this.#afterwards.push(() => takeDocument(memory, attachment));
    if (this.#isNew(`${message.role} ${text}`)) {
      const inserted = this.#wasInserted(text, index);
      const unscanned = message.role === "user" && (inserted || index > this.#lastMarked);
      if (unscanned && (await refusalOf(memory, text))) return false;
      if (!inserted) this.#history.push({ role: message.role, content: text });
      else memory.add(`inserted ${text}`);
      this.#afterwards.push(() => takeDocument(memory, inserted ? text : divided(text).document, text));
    }
    // Trimming often keeps the first messages and drops the answers that named them.
    const needsNaming = index > this.#lastMarked || index < 2;
    return needsNaming && !memory.has(`inserted ${text}`);
  }

  /** A summary adds nothing to a session that saw the turns. For any other, it is all that there is to know of them. */
  #takeSummary(message: ModelMessage): void {
    this.#afterwards.push(() => takeAsOutside(this.memory, [{ ...message, summary: this.witnessed }]));
  }

  #takeAnswer(message: ModelMessage): void {
    for (const part of partsOf(message)) {
      if (part.type === "tool-call") this.#calls.set(part.toolCallId, part);
      if (part.type === "tool-result" && this.#isNewResult(part)) this.#history.push(asOutsideText(outputText(part.output)));
    }
    const text = textOf(message.content);
    if (text.trim() === "" || !this.#isNew(answerKey(text))) return;
    // Among marked answers, one without a mark is the application's.
    if (this.#lastMarked >= 0 && !markOf(message)) this.#history.push(asOutsideText(text));
    this.#history.push({ role: "assistant", content: text });
  }

  /** A call that the application made up may have the same id in every turn. */
  #isNewResult({ toolCallId: id, output }: ToolResultPart): boolean {
    const call = this.#calls.get(id);
    return this.#isNew(resultKey(call && claimedMark(call) ? id : `${id} ${outputText(output)}`));
  }

  #takeResults(message: ModelMessage, isUnread: boolean): void {
    for (const part of partsOf(message)) {
      if (part.type !== "tool-result" || part.output.type === "execution-denied") continue;
      const screen = () => takeResult(this.memory, part);
      const isRaw = this.#isRaw(part);
      if (isRaw && isUnread && this.witnessed) {
        this.#afterwards.push(screen);
      } else if (this.#isNewResult(part)) {
        this.#toolsCalled.add(part.toolName);
        this.#history.push(...asExchange(this.#calls.get(part.toolCallId), part));
        if (isRaw && (isUnread || this.#lastMarked < 0 || this.#marks().changed.has(digestOf(part.toolCallId)))) this.#afterwards.push(screen);
      }
    }
  }

  /** Whether a result was not screened on its way into the messages, as that of `execute` is. */
  #isRaw({ toolName, output }: ToolResultPart): boolean {
    const tool = toolNamed(this.tools, toolName);
    return !tool?.execute || (tool.toModelOutput !== undefined && output.type !== "error-text");
  }
}
