import type { DecisionDetail } from "../../ledger/details.js";
import type { Rule } from "../../policy/schema.js";
import type { EscalationRow } from "../../store/schema.js";
import {
  ESCALATION_LIFETIME,
  groundsOf,
  hasRoomToEscalate,
  recentEscalations,
  rulesShown,
  unknownRule,
} from "../escalations.js";
import type { ApprovalNeeds, CheckContext, CheckResult, CheckVerdict, Shared } from "./check.js";

export interface Resolved {
  verdict: CheckVerdict;
  /** The escalation that the decision waits for or relies on. */
  escalationId?: string;
  /** A new escalation, to be opened with the decision. */
  opens?: DecisionDetail["escalation"];
}

/** The last step, once nothing refuses the action: allow it, or have it wait for a supervisor. */
export async function resolveEscalation(
  context: CheckContext,
  verdicts: NonNullable<CheckResult["verdict"]>[],
  { approval }: Shared,
): Promise<Resolved> {
  const needs = combined(verdicts.flatMap(({ needs }) => needs ?? []));
  // Once a person decides anyway, only a rule stricter than ESCALATE could have changed the outcome.
  const incomplete = verdicts.some(({ incomplete }) => incomplete) && hidesStricterRule(context, needs);
  const retryable = incomplete && verdicts.some(({ retryable }) => retryable);

  // A caller that sends `any` with every request must not wait for an approval that is no longer needed.
  const isMoot = verdicts.length === 0 && context.query.approval === "any" && !approval?.granted;
  if (approval && !isMoot && (await covers(context, approval.escalation, needs))) {
    const verdict: CheckVerdict = approval.granted
      ? { outcome: "ALLOW", reason: "approved", incomplete }
      : { outcome: "ESCALATE", reason: "approvalPending", incomplete, retryable };
    return { verdict, escalationId: approval.escalation.id };
  }
  const [first] = verdicts;
  if (!first) return { verdict: { outcome: "ALLOW", reason: "allowed" } };
  return escalate(context, verdicts.length > 1 ? { ...first, incomplete, retryable } : first, needs);
}

/** Asking again joins the escalation that already waits, so that supervisors see each action once. */
async function escalate(context: CheckContext, verdict: CheckVerdict, needs: ApprovalNeeds): Promise<Resolved> {
  const { sql, now, query, agent } = context;
  const principal = agent.authority?.principal ?? query.agent;
  for (const earlier of await recentEscalations(sql, query.actionDigest, agent.policyId ?? "", now)) {
    if (earlier.state !== "waiting" || earlier.principal !== principal) continue;
    // One from a delegation that has ended can no longer be reviewed.
    if ((await covers(context, earlier, needs)) && (await groundsOf(sql, earlier, now)).inForce)
      return { verdict, escalationId: earlier.id };
  }
  if (!(await hasRoomToEscalate(sql, principal, now)))
    return { verdict: { outcome: "DENY", reason: "tooManyEscalations", retryable: true } };
  const { unknowns, approvals } = needs;
  return { verdict, opens: { principal, lapsesAt: now + ESCALATION_LIFETIME, unknowns, approvals } };
}

function combined(all: ApprovalNeeds[]): ApprovalNeeds {
  return {
    rules: all.flatMap(({ rules }) => rules),
    unknowns: all.flatMap(({ unknowns }) => unknowns),
    approvals: Math.max(1, ...all.map(({ approvals }) => approvals)),
  };
}

function hidesStricterRule({ held }: CheckContext, { unknowns }: ApprovalNeeds): boolean {
  return (held?.policy.rules ?? []).some(({ id, then }) => then !== "ESCALATE" && unknowns.includes(unknownRule(id)));
}

/** An approval covers what its supervisors were shown: those rules as they then read, and those unknowns. */
async function covers(context: CheckContext, escalation: EscalationRow, needs: ApprovalNeeds): Promise<boolean> {
  const { sql, gate, held } = context;
  const accepted: string[] = JSON.parse(escalation.unknowns);
  if (escalation.approvals < needs.approvals || !needs.unknowns.every((each) => accepted.includes(each))) return false;
  const shown = await rulesShown(sql, gate, escalation);
  const wasShown = ({ id, when }: Rule): boolean => shown.some((rule) => rule.id === id && rule.when === when);
  return (held?.policy.rules ?? []).filter(({ id }) => needs.rules.includes(id)).every(wasShown);
}
