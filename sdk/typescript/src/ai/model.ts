// Stands between the SDK and the model: it scans and marks what the model writes.
import { type LanguageModel, type LanguageModelMiddleware, type ProviderMetadata, wrapLanguageModel } from "ai";
import { resolveLanguageModel } from "ai/internal";
import { BlockedError, type Decision } from "../decision.js";
import { encode } from "../wire.js";
import { authorize, madeCallOf, noted, type RawCall } from "./calls.js";
import { toolNamed } from "./definitions.js";
import { HeldText } from "./held-text.js";
import { answerKey, resultKey, takeDocument } from "./intake.js";
import { withMark } from "./marks.js";
import { textOf } from "./messages.js";
import { type Request, shownRequest } from "./prompt.js";
import type { Run } from "./run.js";

type Generated = Awaited<ReturnType<NonNullable<LanguageModelMiddleware["wrapGenerate"]>>>;
type Content = Generated["content"][number];
type Chunk = Awaited<ReturnType<NonNullable<LanguageModelMiddleware["wrapStream"]>>>["stream"] extends ReadableStream<infer C> ? C : never;
type Kind = "text" | "reasoning";

/** One answer of the model's. */
class Answer {
  readonly #blocks = new Map<string, { kind: Kind; id: string; held: HeldText; metadata?: ProviderMetadata }>();
  readonly #said: string[] = [];

  constructor(
    private readonly run: Run,
    private readonly request: Request,
  ) {}

  /** Returns what stands in place of a text that leaks. No notice fits a schema. */
  #notice(kind: Kind, refusal: Decision): string {
    if (kind === "text" && this.request.responseFormat?.type === "json") throw new BlockedError(refusal);
    return refusal.refusal;
  }

  /**
   * The SDK hands a call to a tool without `execute` to the client before any approval, and a client runs it at once. So it
   * is decided here, and its refusal replaces its arguments: the SDK then gives that to the model as the call's error.
   */
  async #call(given: RawCall): Promise<RawCall> {
    const call = noted(given, this.run);
    const made = madeCallOf(call);
    const tool = toolNamed(this.run.setup.tools, call.toolName);
    const isForClient = tool && !tool.execute && !call.providerExecuted;
    if (!isForClient || !made) return call;
    made.decision = await authorize(this.run, { id: call.toolCallId, tool: call.toolName, args: made.args ?? { input: call.input } }, true);
    return made.decision.allowed ? call : { ...call, input: made.decision.refusal };
  }

  /** Takes a part that is no text. What the provider's own tools found, the model has read already. */
  async #other<P extends Content | Chunk>(part: P): Promise<P> {
    if (part.type === "tool-call") return (await this.#call(part)) as P;
    if (part.type === "source") await takeDocument(this.run.memory, [part.title, "url" in part ? part.url : ""].join("\n"));
    if (part.type === "tool-result") {
      await takeDocument(this.run.memory, typeof part.result === "string" ? part.result : encode(part.result));
      this.run.memory.add(resultKey(part.toolCallId));
    }
    return part;
  }

  /** A user's "yes" may refer to these words. A sub-agent's reach no user. */
  async #noteAnswer(text: string): Promise<void> {
    if (text.trim() === "" || this.run.parent) return;
    await this.run.memory.use((session) => session.answer(text));
    this.run.memory.add(answerKey(text));
  }

  async #scanned(kind: Kind, text: string): Promise<string> {
    const decision = await this.run.memory.guard.scan(text, "output");
    return decision.allowed ? text : this.#notice(kind, decision);
  }

  async whole(generated: Generated): Promise<Generated> {
    const content: Content[] = [];
    for (const part of generated.content) {
      if (part.type !== "text" && part.type !== "reasoning") content.push(await this.#other(part));
      else if (part.text === "") content.push(part); // with a mark it would be sent back, and some providers refuse that
      else if (part.type === "text") content.push({ ...part, text: await this.#scanned("text", part.text), providerMetadata: withMark(part.providerMetadata, this.run.mark()) });
      else {
        const text = await this.#scanned("reasoning", part.text);
        content.push(text === part.text ? part : { type: "reasoning", text }); // its signature no longer holds
      }
    }
    const said = textOf(content);
    if (generated.structuredOutputText && generated.structuredOutputText !== said) await this.#scanned("text", generated.structuredOutputText);
    await this.#noteAnswer(said);
    return { ...generated, content };
  }

  async *#endBlock(key: string, end?: Chunk): AsyncIterable<Chunk> {
    const block = this.#blocks.get(key);
    if (!block) return;
    this.#blocks.delete(key);
    const { kind, id, held } = block;
    const rest = await held.end();
    const notice = held.refusal ? this.#notice(kind, held.refusal) : "";
    if (rest + notice !== "") yield { type: `${kind}-delta`, id, delta: rest + notice };
    const said = held.shown + notice;
    if (kind === "text") this.#said.push(said);
    const isMarked = kind === "text" && said !== "";
    const unsigned = held.refusal ? {} : block.metadata;
    yield { ...end, type: `${kind}-end`, id, providerMetadata: isMarked ? withMark(block.metadata, this.run.mark()) : unsigned } as Chunk;
  }

  async *chunk(chunk: Chunk): AsyncIterable<Chunk> {
    const [, kind, phase] = (/^(text|reasoning)-(start|delta|end)$/.exec(chunk.type) ?? []) as [string?, Kind?, string?];
    if (!kind) {
      if (chunk.type === "finish") yield* this.end();
      yield await this.#other(chunk);
      return;
    }
    const { id, delta = "", providerMetadata } = chunk as { id: string; delta?: string; providerMetadata?: ProviderMetadata };
    const key = `${kind} ${id}`;
    const block = this.#blocks.get(key) ?? { kind, id, held: new HeldText(this.run.memory.guard) };
    this.#blocks.set(key, block);
    block.metadata = providerMetadata ?? block.metadata;
    if (phase === "start") yield chunk;
    else if (phase === "end") yield* this.#endBlock(key, chunk);
    else {
      const piece = await block.held.add(delta);
      // The mark is on each piece, since the user may stop the answer before its end.
      if (piece !== "") yield { type: `${kind}-delta`, id, delta: piece, providerMetadata: kind === "text" ? withMark(block.metadata, this.run.mark()) : undefined };
    }
  }

  async *end(): AsyncIterable<Chunk> {
    for (const key of [...this.#blocks.keys()]) yield* this.#endBlock(key);
    await this.#noteAnswer(this.#said.splice(0).join("\n"));
  }
}

/** Passes a stream through an answer. A fault ends it with an error part, as a provider's does. */
function scanning(answer: Answer): TransformStream<Chunk, Chunk> {
  async function pass(chunks: AsyncIterable<Chunk>, controller: TransformStreamDefaultController<Chunk>): Promise<void> {
    try {
      for await (const chunk of chunks) controller.enqueue(chunk);
    } catch (error) {
      controller.enqueue({ type: "error", error });
      controller.terminate();
    }
  }
  return new TransformStream({ transform: (chunk, controller) => pass(answer.chunk(chunk), controller), flush: (controller) => pass(answer.end(), controller) });
}

export function guardedModel(model: LanguageModel, run: Run): LanguageModel {
  const middleware: LanguageModelMiddleware = {
    transformParams: ({ params }) => shownRequest(run.memory, params),
    wrapGenerate: async ({ doGenerate, params }) => new Answer(run, params).whole(await doGenerate()),
    wrapStream: async ({ doStream, params }) => {
      const result = await doStream();
      return { ...result, stream: result.stream.pipeThrough(scanning(new Answer(run, params))) };
    },
  };
  return wrapLanguageModel({ model: resolveLanguageModel(model), middleware });
}
