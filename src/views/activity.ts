import type { Stage, StageResult } from "../evidence/entries.js";
import type { Outcome } from "../policy/outcome.js";
import type { Action } from "../protocol/payloads.js";
import type { InputRecord } from "../signals/input.js";
import type { SignedBy } from "./application.js";
import type { TwoWayQuery } from "./page.js";
import type { RulingView } from "./ruling.js";
import type { Phrase } from "./wording.js";

/** How far an action got. Only a report says that it took effect. */
export const RESULTS = {
  succeeded: ["Succeeded", "good"],
  failed: ["Failed", "bad"],
  unknown: ["Result unknown", "unknown"],
  notReported: ["No result reported", "plain"],
  granted: ["Not redeemed yet", "plain"],
  grantLapsed: ["Grant lapsed unused", "plain"],
  grantRefused: ["Grant refused", "bad"],
  refused: ["Refused", "plain"],
  waiting: ["Waiting for approval", "caution"],
  approved: ["Approved, not used yet", "plain"],
  void: ["Approval void", "caution"],
  denied: ["Denied by a supervisor", "bad"],
  withdrawn: ["Approval withdrawn", "plain"],
  lapsed: ["Lapsed", "plain"],
} as const satisfies Record<string, Phrase>;

/** One action, however many decisions, reviews and reports it took. */
export interface ActionSummary extends Action {
  /** Of its first decision. */
  id: string;
  at: string;
  /** The agent's, or for a delegate its principal's. */
  name?: string;
  /** For a delegate: the agent whose credential it relied on. */
  principal?: string;
  /** Absent when it was refused before any policy was chosen. */
  policy?: string;
  /** Where it stands: an escalation that was approved and used is ALLOW, and one that was denied is DENY. */
  outcome: Outcome;
  result: keyof typeof RESULTS;
  /** The exact reason of the decision that settled it, and the rule if one decided. */
  reason?: string;
  rule?: string;
  incomplete: boolean;
  /** Its record cannot be trusted, so its target, parameters and reason are left out. */
  damaged?: boolean;
}

export interface ActivityQuery extends TwoWayQuery {
  /** A DID, which also finds its delegates' actions; or words of a name. */
  agent?: string;
  /** An operation, or a pattern such as `backup.*`. */
  operation?: string;
  outcome?: Outcome;
  policy?: string;
  /** Timestamps. Both are included. */
  since?: string;
  until?: string;
}

interface Step {
  /** Its entry's index in the ledger. */
  index: number;
  at: string;
}

export interface DecisionStep extends Step, RulingView {
  kind: "decision";
  id: string;
  /** Whether a relying party was presenting a grant. */
  redemption: boolean;
  /** Whether the ALLOW was its own redemption, so that no grant was made. */
  redeemed: boolean;
  caller: string;
  callerName?: string;
  outcome: Outcome;
  reason: string;
  rule?: string;
  /** With `invalidParams`: what was wrong. */
  detail?: string;
  incomplete: boolean;
  permit?: string[];
  policyVersion?: string;
  /** The escalation that it opened. */
  escalationId?: string;
  inputs: InputRecord[];
}

export interface ReviewStep extends Step, SignedBy {
  kind: "review";
  decision: "approve" | "deny" | "withdraw";
}

export interface ReportStep extends Step {
  kind: "report";
  reporter: string;
  reporterName?: string;
  stage: Stage;
  result: StageResult;
}

export type ActionStep = DecisionStep | ReviewStep | ReportStep;

export interface ActionView extends ActionSummary {
  costly: boolean;
  /** The caller's own words. */
  purpose?: string;
  taskId?: string;
  delegationId?: string;
  /** Oldest first. */
  steps: ActionStep[];
  /** It was asked for so often that only the first decision and the latest are among the steps. */
  abridged: boolean;
}
