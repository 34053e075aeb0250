import type { Stage, StageResult } from "../evidence/entries.js";

export type Step =
  | "applied"
  | "responseRefused"
  | "responseUngraded"
  | "passed"
  | "failed"
  | "approved"
  | "denied"
  | "toldBlocked"
  | "offered"
  | "issued"
  | "revoked"
  | "replaced"
  | "adverseVerdict"
  | "expired"
  | "appliedAgain"
  | "refusedThrice"
  | "lapsed"
  | "escalated"
  | "withdrawn"
  | "granted"
  | "redeemed"
  | "reported";

/** One thing that happened to an application or an escalation. */
export interface TimelineEvent {
  step: Step;
  at: string;
  /** The supervisor or relying party that did it. Absent for the agent and for the gate. */
  by?: string;
  /** From gate.yaml, while they are listed there. */
  byName?: string;
  note?: string;
  report?: { stage: Stage; result: StageResult };
}
