import type { Rule } from "../policy/schema.js";
import type { Action } from "../protocol/payloads.js";
import type { InputRecord } from "../signals/input.js";
import type { SignedBy } from "./application.js";
import type { EscalationSummary } from "./queue.js";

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
  review?: SignedBy;
}
