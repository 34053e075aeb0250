import type { Outcome } from "../policy/outcome.js";
import type { ApplicationRecord, SignedBy } from "./application.js";
import type { SearchQuery } from "./page.js";
import type { TotalView } from "./ruling.js";

/** A credential counts as expiring for this many days before its end. */
export const EXPIRING_DAYS = 7;

export interface AgentsQuery extends SearchQuery {
  /** Only credentials that are expiring, the soonest first. */
  expiring?: boolean;
}

/** An agent's standing under one policy. */
export interface StandingView {
  agent: string;
  name?: string;
  policy: string;
  standing: "admitted" | "sandboxed" | "suspended" | "expired" | "blocked" | "revoked";
  tier: number;
  /** The credential that has not been ended, if there is one. */
  credentialId?: string;
  validUntil?: string;
  expiring: boolean;
}

export interface DelegationView {
  id: string;
  policy: string;
  delegator: string;
  delegate: string;
  scope: string[];
  expiresAt: string;
  /** Why it gives no authority now, such as `delegationWithdrawn`. */
  obstacle?: string;
}

export interface DecisionView {
  id: string;
  at: string;
  operation: string;
  outcome: Outcome;
  /** Whether a relying party was presenting a grant. */
  redemption: boolean;
  /** The exact reason, or the rule. Absent if the record is damaged. */
  reason?: string;
  incomplete: boolean;
  escalationId?: string;
}

/** Each list is newest first, and holds only the most recent. */
export interface AgentView {
  agent: string;
  name?: string;
  /** `scope` is what the agent may do now, under the current version. */
  standings: (StandingView & { scope: string[]; totals: TotalView[] })[];
  /** Of this key. A stop of a whole policy is in the overview. */
  suspensions: { policy: string; by?: SignedBy }[];
  delegations: DelegationView[];
  decisions: DecisionView[];
  /** Costly actions that may or may not have taken effect. */
  unsettled: { decisionId: string; operation: string; since: string }[];
  applications: ApplicationRecord[];
}
