/** Guards LLM applications and agents. Start with {@link Guard}. */
export { type Call, type ModelCall, toolCalls } from "./calls.js";
export { type Action, BlockedError, Decision, type DecisionRecord, type Document, EngineError, type Detection, type Provenance, type Remedy, type Stage } from "./decision.js";
export { Guard, type LocalOptions, type Model, type RemoteOptions } from "./guard.js";
export type { Screening } from "./screening.js";
export type { Format, ResultOptions, ScreenOptions, Session, ToolDefinition } from "./session.js";
