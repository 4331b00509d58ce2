// A mark travels in the provider metadata of what the model writes, which the SDK keeps in stored and UI messages.
import { createHash } from "node:crypto";
import type { ModelMessage, ProviderMetadata } from "ai";

export type Mark = {
  /** Names the stored session. It is absent where the application gives the id. */
  conversation?: string;
  /** Names the run that wrote this, so that a session can say whether that was its latest. */
  run: string;
  /** The digests of messages that the run took for the user's own. */
  heard: string[];
  /** The calls whose results were changed for the model alone. The messages still have the originals. */
  changed?: string[];
};

const uuid = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

const isUuid = (value: unknown): boolean => typeof value === "string" && uuid.test(value);

export const digestOf = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 20);

export const withMark = (metadata: ProviderMetadata | undefined, mark: Mark): ProviderMetadata => ({ ...metadata, vouchgate: mark });

/** Messages may come from a browser, so nothing but a random id is accepted as a session's name. */
function isMark(value: unknown): value is Mark {
  const { conversation, run, heard, changed = [] } = (value ?? {}) as Partial<Mark>;
  return isUuid(run) && (conversation === undefined || isUuid(conversation)) && Array.isArray(heard) && Array.isArray(changed);
}

export const claimedMark = (part: object): unknown => (part as { providerOptions?: ProviderMetadata }).providerOptions?.vouchgate;

export function markOf(message: ModelMessage | undefined): Mark | undefined {
  if (message?.role !== "assistant" || typeof message.content === "string") return undefined;
  return message.content.map(claimedMark).findLast(isMark);
}

export const lastMarked = (messages: readonly ModelMessage[]): number => messages.findLastIndex((message) => markOf(message) !== undefined);
