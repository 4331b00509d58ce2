// Keeps each call as the model made it. The SDK passes on only what a tool's schema has made of the arguments.
import type { ProviderMetadata, ToolCallRepairFunction, ToolSet } from "ai";
import type { Call } from "../calls.js";
import type { Decision } from "../decision.js";
import { declareTools } from "./definitions.js";
import { withMark } from "./marks.js";
import { argumentsOf } from "./messages.js";
import type { Run } from "./run.js";

export type Repair = ToolCallRepairFunction<ToolSet>;
export type RawCall = Parameters<Repair>[0]["toolCall"];
export type NamedCall = Call & { id: string };

export interface MadeCall {
  run: Run;
  /** It is undefined if the model wrote no JSON. */
  args: object | undefined;
  /** Set if the call was decided before the SDK saw it. */
  decision?: Decision;
}

/** The key is a call's own mark, since a model may give two calls one id. */
const made = new WeakMap<object, MadeCall>();

export function madeCallOf({ providerMetadata }: { providerMetadata?: ProviderMetadata }): MadeCall | undefined {
  return providerMetadata?.vouchgate && made.get(providerMetadata.vouchgate);
}

function parsed(input: string): object | undefined {
  try {
    return argumentsOf(JSON.parse(input.trim() || "{}"));
  } catch {
    return undefined;
  }
}

/** Returns the call with a mark by which {@link madeCallOf} knows it. */
export function noted(call: RawCall, run: Run): RawCall {
  const mark = run.mark();
  made.set(mark, { run, args: parsed(call.input) });
  return { ...call, providerMetadata: withMark(call.providerMetadata, mark) };
}

/** A repaired call is judged as it was repaired. One that was refused stays so. */
export function repairing(repair: Repair): Repair {
  return async (options) => {
    const broken = madeCallOf(options.toolCall);
    if (broken?.decision?.allowed === false) return null;
    const repaired = await repair(options);
    return repaired && broken ? noted(repaired, broken.run) : repaired;
  };
}

export async function authorize(run: Run, call: NamedCall, unattended: boolean): Promise<Decision> {
  await declareTools(run.memory, run.setup.tools, [call.tool]);
  const decision = await run.memory.use((session) => session.authorize(call, { unattended }));
  if (decision.allowed) run.awaited.add(call.id);
  return decision;
}
