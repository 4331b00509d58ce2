export type Stage = "input" | "context" | "output" | "policy";
export type Action = "allow" | "flag" | "ask" | "block";

const actions: readonly unknown[] = ["allow", "flag", "ask", "block"] satisfies Action[];

/** A text that a model is about to read. Only the operator's own is trusted. */
export interface Document {
  text: string;
  source?: string;
  trusted?: boolean;
}

export interface Detection {
  detector: string;
  rule: string;
  score: number;
  reason: string;
  family?: string;
  advice?: string;
  /** Offsets count the bytes of the text as UTF-8. */
  evidence?: { start: number; end: number; excerpt: string; source?: string; disguises?: string[]; revealed?: string };
  /** What the gate knew when it objected: the argument, its role, and the tool and field that supplied it. */
  cause?: Record<string, string | boolean>;
}

/** Who chose one value of a call. */
export interface Provenance {
  argument: string;
  value: string;
  origin: "user" | "allowed" | "record" | "listed" | "claimed" | "member" | "prose" | "unseen";
  source?: string;
  call_id?: string;
  field?: string;
}

/** A command that lifts a refusal, for a person to run in a terminal. It quotes the call's values. */
export interface Remedy {
  scope: "once" | "project" | "always";
  command: string;
  effect: string;
  question?: string;
}

export interface DecisionRecord {
  type: "decision";
  stage: Stage | "tool";
  action: Action;
  risk_score: number;
  evaluated: boolean;
  enforced: boolean;
  detections: Detection[];
  provenance: Provenance[];
  remedies?: Remedy[];
  refusal?: string;
  claims: Record<string, unknown>;
  expires_at: number | null;
  decision_id: string;
  [member: string]: unknown;
}

/** No decision could be had, so nothing may go ahead. */
export class EngineError extends Error {
  override name = "EngineError";
}

/** A verdict. Test {@link Decision.allowed}: the object itself is always truthy. */
export class Decision {
  readonly record: DecisionRecord;

  constructor(record: unknown) {
    this.record = record as DecisionRecord;
    if (!actions.includes((record as Partial<DecisionRecord> | undefined)?.action)) throw new EngineError("the engine's answer is not a decision");
  }

  get action(): Action {
    return this.record.action;
  }

  /** Whether to go ahead. In observe mode every verdict is allowed. */
  get allowed(): boolean {
    return this.action === "allow" || this.action === "flag" || this.record.enforced === false;
  }

  /** The rules that fired, strongest first. */
  get rules(): string[] {
    return this.record.detections.map((detection) => detection.rule);
  }

  /** What to tell the model, or "" if it is allowed. It quotes no outside text. */
  get refusal(): string {
    return this.record.refusal ?? "";
  }
}

export function stronger(earlier: Decision, later: Decision): Decision {
  return actions.indexOf(earlier.action) > actions.indexOf(later.action) ? earlier : later;
}

/** A text or a call was stopped. The message is fit to give the model. */
export class BlockedError extends Error {
  override name = "BlockedError";

  constructor(
    readonly decision: Decision,
    /** What to pass to `Session.approve`, if a tool's decision asks. */
    readonly call?: { id: string; tool: string },
  ) {
    super(decision.refusal);
  }
}
