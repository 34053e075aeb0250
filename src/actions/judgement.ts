import type { Outcome } from "../policy/outcome.js";
import type { Policy } from "../policy/policy.js";
import type { Ruling } from "../policy/rules.js";
import type { Decision } from "../protocol/payloads.js";
import type { Approval } from "./escalations.js";

/** All that was found out about an action. */
export interface Findings {
  /** An established "no" that comes before the rules: no authority, or a grant that is no good. */
  obstacle?: string;
  /** Why the rules could not be applied at all. */
  unknown?: "ledgerFault" | "policyNotHeld";
  rules?: { policy: Policy; ruling: Ruling };
  approval?: Approval;
  /** The decisions behind the last attempts at this action, where nobody knows how they ended. */
  unsettled: string[];
}

export interface Judgement {
  outcome: Outcome;
  reason: string;
  complete: boolean;
  permit?: string[];
  /** With ESCALATE and no escalation yet: what a supervisor would be accepting unknown. */
  unknowns?: string[];
  /** The escalation that is waited for or relied on. */
  escalationId?: string;
}

const deny = (reason: string, complete = true): Judgement => ({ outcome: "DENY", reason, complete });

export const QUEUE_FULL: Judgement = deny("tooManyEscalations");

/** The decision table of docs/actions.md. The first row that applies decides. */
export function judgeAction({ obstacle, unknown, rules, approval, unsettled }: Findings): Judgement {
  if (unknown === "policyNotHeld" && (!obstacle || obstacle === "notAdmitted")) return deny(unknown, false);
  if (obstacle) return deny(obstacle);
  if (approval && approval.state !== "granted" && approval.state !== "approvalPending") return deny(approval.state);
  if (rules?.ruling.outcome === "DENY" && rules.ruling.complete) return deny(rules.ruling.reason);
  if (unknown || !rules) return deny(unknown ?? "policyNotHeld", false);

  const { outcome, reason, complete, permit, unknownRules } = rules.ruling;
  if (outcome === "DENY" || outcome === "DEGRADE") return { outcome, reason, complete, permit };

  const unknowns = [...unknownRules.map((id) => `rule:${id}`), ...unsettled.map((id) => `outcome:${id}`)];
  // Once a person decides anyway, only a rule stricter than ESCALATE could have changed the outcome.
  const nothingStricter =
    complete || rules.policy.rules.every(({ id, then }) => then === "ESCALATE" || !unknownRules.includes(id));
  const escalationId = approval?.escalation?.id;
  if (approval?.state === "approvalPending")
    return { outcome: "ESCALATE", reason: approval.state, complete: nothingStricter, escalationId };
  if (approval && accepts(approval, unknowns))
    return { outcome: "ALLOW", reason: "approved", complete: nothingStricter, escalationId };
  if (unsettled.length > 0)
    return { outcome: "ESCALATE", reason: "outcomeUnknown", complete: nothingStricter, unknowns };
  return outcome === "ESCALATE" ? { outcome, reason, complete, unknowns } : { outcome, reason, complete };
}

/** An approval covers what its supervisor was shown to be unknown, and nothing that became so afterwards. */
function accepts({ escalation }: Approval, unknowns: string[]): boolean {
  const accepted: string[] = JSON.parse(escalation?.unknowns ?? "[]");
  return unknowns.every((unknown) => accepted.includes(unknown));
}

/** What the caller is told. That an evaluation was incomplete is all that it learns of why. */
export function disclosed(
  judgement: Judgement,
): Pick<Decision, "outcome" | "reason" | "evaluation" | "retryable" | "permit"> {
  const { outcome, reason, complete, permit } = judgement;
  const mayChange = !complete && outcome !== "ALLOW";
  return {
    outcome,
    reason: mayChange && reason !== "approvalPending" ? "evaluationIncomplete" : reason,
    evaluation: complete ? "complete" : "incomplete",
    retryable: mayChange || judgement === QUEUE_FULL,
    permit,
  };
}
