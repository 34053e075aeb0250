import { applies } from "./clauses.js";
import { authorityOf } from "./standing.js";
import { escalatingRules, HOUR, MINUTE } from "./terms.js";

const REFUSALS = { spent: "approvalSpent", denied: "approvalDenied", withdrawn: "approvalWithdrawn" };

const isFor = (escalation, attempt) => ["agent", "act", "root"].every((key) => escalation[key] === attempt[key]);

function isWaiting(state, escalation) {
  const hasGrounds =
    authorityOf(state, escalation)?.credential === escalation.credential ||
    !applies(state, "an escalation ends with its credential or delegation");
  return escalation.state === "waiting" && state.now < escalation.until && hasGrounds;
}

/** What a supervisor must be shown before this attempt may go ahead. */
export function needsOf(state, { act }, unknown) {
  const rules = escalatingRules(state.version, act);
  const asked = applies(state, "an escalation waits for as many supervisors as its rules ask") ? rules : [];
  const approvals = Math.max(1, ...asked.map((rule) => rule.approvals));
  return { rules: rules.map(({ id }) => id), unknown: unknown.map(({ id }) => id), approvals };
}

export function covers(state, { shown }, needs) {
  const wereShown = (kind) => needs[kind].every((each) => shown[kind].includes(each));
  return (
    (wereShown("rules") || !applies(state, "an approval covers only the rules that were shown")) &&
    (wereShown("unknown") || !applies(state, "an approval covers only the unknown outcomes that were shown"))
  );
}

/** Why an escalation cannot serve this attempt. Undefined while it waits, or is approved. */
export function problemWith(state, escalation, attempt, isRedemption) {
  if (!isFor(escalation, attempt)) return "approvalMismatch";
  if (escalation.state === "waiting") return isWaiting(state, escalation) ? undefined : "escalationLapsed";
  if (escalation.state === "approved")
    return state.now < escalation.until && escalation.credential === attempt.credential ? undefined : "approvalExpired";
  return escalation.state === "spent" && isRedemption ? undefined : REFUSALS[escalation.state];
}

/** The escalation that `approval` names, if any. */
export function escalationNamed(state, approval, attempt) {
  if (approval !== "any") return state.escalations[state.escalationOf[approval]];
  if (!applies(state, "`any` finds the newest escalation")) return undefined;
  return Object.values(state.escalations).findLast((escalation) => {
    const problem = problemWith(state, escalation, attempt);
    return !problem || (problem === "approvalDenied" && state.now < escalation.until);
  });
}

export function escalate(state, attempt, needs, id) {
  const waiting = Object.values(state.escalations).findLast(
    (earlier) => isFor(earlier, attempt) && isWaiting(state, earlier) && covers(state, earlier, needs),
  );
  const joins = waiting && applies(state, "asking again joins the escalation that waits");
  state.escalationOf[id] = joins ? waiting.id : id;
  if (joins) return;
  state.escalations[id] = {
    ...attempt,
    id,
    shown: needs,
    state: "waiting",
    until: state.now + 4 * HOUR,
    approvers: [],
  };
}

export const escalationRules = {
  review(state, { escalation: id, decision, sender }) {
    const escalation = escalationNamed(state, id);
    const { approvers, shown } = escalation;
    if (decision === "withdraw") {
      if (approvers.length === 0 || ["denied", "withdrawn"].includes(escalation.state)) return "refused";
      escalation.state = "withdrawn";
      return "done";
    }
    if (!isWaiting(state, escalation)) return "refused";
    if (decision === "deny") {
      Object.assign(escalation, { state: "denied", until: state.now + 4 * HOUR });
      return "done";
    }
    if (approvers.includes(sender) && applies(state, "those supervisors must differ")) return "refused";
    approvers.push(sender);
    if (approvers.length === shown.approvals)
      Object.assign(escalation, { state: "approved", until: state.now + 30 * MINUTE });
    return "done";
  },
};
