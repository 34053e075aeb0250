import type { ApplicationRecord } from "./application.js";
import type { ApplicationSummary, EscalationSummary, Execution, QueueItem } from "./queue.js";
import type { Phrase } from "./wording.js";

// What is true of an application or an escalation now, as a label and as a sentence.

export const STATE_PHRASES: Record<QueueItem["present"], Phrase> = {
  open: ["Not answered yet", "plain"],
  waiting: ["Waiting", "plain"],
  approved: ["Approved", "good"],
  offered: ["Offered", "good"],
  void: ["Approval void", "caution"],
  issued: ["Issued", "good"],
  suspended: ["Suspended", "caution"],
  replaced: ["Replaced", "plain"],
  expired: ["Expired", "plain"],
  ended: ["Ended by a later exam", "bad"],
  spent: ["Approved and used", "good"],
  failed: ["Failed the exam", "bad"],
  denied: ["Denied", "bad"],
  blocked: ["Blocked", "bad"],
  revoked: ["Revoked", "bad"],
  withdrawn: ["Withdrawn", "plain"],
  lapsed: ["Lapsed", "plain"],
  closed: ["Closed", "plain"],
};

const EXECUTIONS: Record<Execution, [Phrase, string]> = {
  granted: [["Granted, not run yet", "good"], "The agent holds a grant, which nobody has redeemed yet."],
  grantLapsed: [["Granted, never run", "plain"], "Its grant was never redeemed, so the gate did not let it run."],
  notReported: [["Let through, no report", "unknown"], "It was let through, and may have run. Nobody has reported."],
  unknown: [["Outcome unknown", "unknown"], "It was attempted, and nobody knows whether it took effect."],
  succeeded: [["It has run", "good"], "It has run, and succeeded."],
  failed: [["It has run, and failed", "bad"], "It has run, and failed."],
};

export function statePhrase(item: QueueItem): Phrase {
  const { present } = item;
  if (item.kind === "escalation") {
    if (present === "spent" && item.execution) {
      const [text, tone] = EXECUTIONS[item.execution][0];
      return [text, item.state === "withdrawn" && tone === "good" ? "caution" : tone];
    }
    return present === "waiting" && item.approvalsNeeded > 1 ? [approvalsText(item), "plain"] : STATE_PHRASES[present];
  }
  // An approval does not overrule the exam, so it must not look like an admission.
  if (item.verdict === "blocked" && (present === "approved" || present === "failed")) return STATE_PHRASES.blocked;
  if (item.verdict !== "failedHeldOut") return STATE_PHRASES[present];
  if (present === "approved" || present === "offered") return ["Sandbox only", "caution"];
  return present === "issued" ? ["Sandboxed", "caution"] : STATE_PHRASES[present];
}

const NUMBERS = ["none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];

/** Such as "One of two approvals". */
export function approvalsText({ approvalsCounted, approvalsNeeded }: EscalationSummary): string {
  const text = `${NUMBERS[approvalsCounted] ?? approvalsCounted} of ${NUMBERS[approvalsNeeded] ?? approvalsNeeded}`;
  return `${text.charAt(0).toUpperCase()}${text.slice(1)} approvals`;
}

const APPLICATIONS: Partial<Record<ApplicationSummary["present"], string>> = {
  void: "Its approver is no longer a supervisor of this policy, so nothing can be collected. The agent must apply again.",
  suspended: "Its credential gives no authority until the suspension is lifted.",
  replaced: "A newer credential has replaced this one, which gives no authority now.",
  expired: "Its credential has expired.",
  ended: "An adverse verdict in a later exam ended its credential.",
  failed: "It did not pass its exam, so there is nothing to decide.",
  denied: "Nothing will be issued for this application. The agent may apply again.",
  blocked: "It went against a critical rule, and has been told that it is blocked.",
};

/** Undefined while there is still something to decide. */
export function applicationNow(record: ApplicationRecord): string | undefined {
  const { present, verdict, tier, decision, credential, closedBy } = record;
  const grant = verdict === "failedHeldOut" ? "a sandbox credential" : `a tier ${tier} credential`;
  if (verdict === "blocked" && (present === "approved" || present === "failed"))
    return "It went against a critical rule, so nothing will be issued. The agent learns that when it asks.";
  if (present === "approved" || present === "offered") return `The agent may collect ${grant}, and has not yet.`;
  if (present === "issued") return `The agent holds ${grant}.`;
  if (present === "revoked")
    return credential?.id ? "Its credential is revoked." : "It was revoked before it was collected.";
  if (present === "lapsed") return `It was not ${decision ? "collected" : "answered"} in time.`;
  if (present !== "closed") return APPLICATIONS[present];
  return closedBy === "replaced" ? "The agent applied again, which closed it." : "A third response was refused.";
}

const ESCALATIONS: Partial<Record<EscalationSummary["present"], string>> = {
  approved: "The agent may use the approval once, and has not yet.",
  void: "An approver is no longer a supervisor of this policy, so the approval cannot be used.",
  denied: "The action was not allowed. The agent may ask again.",
  withdrawn: "The approval was withdrawn in time, so the gate did not let the action run.",
};

/** Undefined while it waits. */
export function escalationNow({ state, present, execution, decided }: EscalationSummary): string | undefined {
  if (present === "spent" && execution) {
    return EXECUTIONS[execution][1] + (state === "withdrawn" ? " The withdrawal came too late to stop it." : "");
  }
  if (present !== "lapsed") return ESCALATIONS[present];
  return `It was not ${decided ? "used" : "approved"} in time, or its agent's authority ended first.`;
}
