import type { Step, TimelineEvent } from "./timeline.js";
import type { Phrase } from "./wording.js";

const STEPS: Record<Step, Phrase> = {
  applied: ["Applied", "plain"],
  responseRefused: ["A response was refused", "caution"],
  responseUngraded: ["A response could not be graded", "unknown"],
  passed: ["Reached the exam's threshold", "plain"],
  failed: ["Failed the exam", "bad"],
  approved: ["Approved", "good"],
  denied: ["Denied", "bad"],
  toldBlocked: ["Told that it is blocked", "bad"],
  offered: ["Credential offered", "plain"],
  issued: ["Credential collected", "plain"],
  revoked: ["Revoked", "bad"],
  replaced: ["Replaced by a newer credential", "plain"],
  adverseVerdict: ["Ended by a later exam's verdict", "bad"],
  expired: ["Credential expired", "plain"],
  appliedAgain: ["Closed by a newer application", "plain"],
  refusedThrice: ["Closed after a third refused response", "bad"],
  lapsed: ["Lapsed", "plain"],
  escalated: ["Asked for", "plain"],
  withdrawn: ["Approval withdrawn", "caution"],
  granted: ["Grant given on the approval", "plain"],
  redeemed: ["Grant redeemed", "plain"],
  reported: ["Reported", "plain"],
};

const STAGES = { enforcement: "Enforcement reported", execution: "Execution reported", observation: "Effect observed" };
const RESULTS = { succeeded: "good", failed: "bad", unknown: "unknown" } as const;

export function eventPhrase({ step, report }: TimelineEvent): Phrase {
  return report ? [`${STAGES[report.stage]} as ${report.result}`, RESULTS[report.result]] : STEPS[step];
}
