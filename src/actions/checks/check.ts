import type { Gate } from "../../gate/gate.js";
import type { HeldPolicy } from "../../gate/policies.js";
import type { DecisionDetail } from "../../ledger/details.js";
import type { Transaction } from "../../ledger/ledger.js";
import type { Outcome } from "../../policy/outcome.js";
import type { Policy } from "../../policy/policy.js";
import type { Reason } from "../../protocol/reasons.js";
import type { InputRecord } from "../../signals/input.js";
import type { Signals } from "../../signals/signals.js";
import type { AuthorityLookup } from "../../standing/agent-authority.js";
import type { EscalationRow } from "../../store/schema.js";
import type { ActionQuery } from "../query.js";

/** The authorities' answers, and the policy version whose signals they answer. */
export interface SignalReadings {
  policy: Policy;
  signals: Signals;
}

/** What every check is given. It is read under the write lock. */
export interface CheckContext extends Pick<Transaction, "sql" | "now" | "fault"> {
  gate: Gate;
  query: ActionQuery;
  agent: AuthorityLookup;
  /** The current version of the agent's policy, if this gate holds it. */
  held?: HeldPolicy;
  costly: boolean;
  readings?: SignalReadings;
}

export interface CheckVerdict {
  outcome: Outcome;
  reason: Reason;
  /** An input that could not be established might have changed the outcome. */
  incomplete?: boolean;
  retryable?: boolean;
  /** With DEGRADE: the operations that remain open. */
  permit?: string[];
  /** For the caller: the deciding rule's message, or the parameter at fault. */
  advice?: { message?: string; detail?: string };
}

/** What a supervisor must have been shown for an approval to serve. */
export interface ApprovalNeeds {
  /** The ids of the rules that escalate. */
  rules: string[];
  /** What could not be found out: `rule:<id>` or `outcome:<decision id>`. */
  unknowns: string[];
  /** How many different supervisors must approve. */
  approvals: number;
}

/** What a check leaves for those after it, and for the escalation step. */
export interface Shared {
  /** The running totals that the rules read, as decimal text. */
  totals?: ReadonlyMap<string, string>;
  /** The escalation that the request names, when it waits or is approved. */
  approval?: { escalation: EscalationRow; granted: boolean };
}

export interface CheckResult {
  inputs: InputRecord[];
  /** Absent when the check lets the action pass. */
  verdict?: CheckVerdict & { needs?: ApprovalNeeds };
  /** Members to add to the decision's private detail. */
  detail?: Pick<DecisionDetail, "ruling" | "policyVersion" | "holdKeys" | "terms">;
  shared?: Shared;
}

export type Check = (context: CheckContext, earlier: Shared) => CheckResult | Promise<CheckResult>;

/** A final refusal, if there is a reason for one. */
export function denyFor(reason: Reason | undefined): CheckVerdict | undefined {
  return reason && { outcome: "DENY", reason };
}

/** A refusal because something could not be found out. */
export function undecided(reason: Reason): CheckVerdict {
  return { outcome: "DENY", reason, incomplete: true, retryable: true };
}
