import type { Rule } from "../policy/schema.js";
import type { Action } from "../protocol/payloads.js";
import type { InputRecord } from "../signals/input.js";
import type { SignedBy } from "./application.js";
import type { EscalationSummary } from "./queue.js";
import type { RulingView } from "./ruling.js";
import type { TimelineEvent } from "./timeline.js";

export interface EscalationView extends EscalationSummary {
  action: Action;
  costly: boolean;
  /** The agent itself, or a relying party. */
  caller: string;
  callerName?: string;
  /** The caller's own words. */
  purpose?: string;
  taskId?: string;
  delegationId?: string;
  /** Every rule that matched, or could not be evaluated. An approval covers these and no others. */
  rules: (Rule & { evaluated: boolean })[];
  /** An earlier attempt at this same action, whose outcome nobody knew. */
  unsettledAttempt?: string;
  /** As they stood at `openedAt`. */
  inputs: InputRecord[];
  /** Approvals that left it waiting for more, oldest first. */
  earlierApprovals: SignedBy[];
  /** The latest review, unless it left the escalation waiting. */
  review?: SignedBy;
  /** The values that the rules read, and each running total against its caps. */
  ruling: RulingView;
  /** The agent's earlier requests for this operation that a supervisor refused, newest first. */
  earlierRefusals: EarlierRefusal[];
  /** Oldest first. */
  timeline: TimelineEvent[];
}

export interface EarlierRefusal {
  id: string;
  action: Action;
  /** Whether it was this very action. */
  same: boolean;
  /** Its denial, or the withdrawal of its approval. */
  event: TimelineEvent;
}
