import { supervisorInput } from "../../gate/handler.js";
import type { ReasonOf } from "../../protocol/reasons.js";
import { notRequired, observed } from "../../signals/input.js";
import type { EscalationRow } from "../../store/schema.js";
import { approversOf, findEscalation, groundsOf, predatesResources, recentEscalations } from "../escalations.js";
import { digestWithoutResource } from "../query.js";
import { type Check, type CheckContext, type CheckResult, denyFor } from "./check.js";

type State = "granted" | "approvalPending" | ReasonOf<"approval">;

const NOT_NAMED: CheckResult = { inputs: [notRequired("approval")] };

/** The escalation that the request names is for this action, and is waiting or approved. */
export const checkApproval: Check = async (context) => {
  const { sql, query, held } = context;
  if (query.approval === undefined || !held) return NOT_NAMED;
  if (query.approval === "any") return newestApproval(context, held.ref.id);
  return (await examine(context, await findEscalation(sql, query.approval))).result;
};

async function newestApproval(context: CheckContext, policyId: string): Promise<CheckResult> {
  const { sql, now, query } = context;
  const escalations = await recentEscalations(sql, query.actionDigest, policyId, now);
  const withoutResource = digestWithoutResource(query.action);
  for (const older of withoutResource ? await recentEscalations(sql, withoutResource, policyId, now) : []) {
    if (await predatesResources(sql, older)) escalations.push(older);
  }
  for (const escalation of escalations) {
    const { state, result } = await examine(context, escalation);
    if (state === "granted" || state === "approvalPending" || state === "approvalDenied") return result;
  }
  return NOT_NAMED;
}

async function examine(
  context: CheckContext,
  escalation: EscalationRow | undefined,
): Promise<{ state: State; result: CheckResult }> {
  const { sql, gate, now } = context;
  let state = stateOf(context, escalation);
  if (escalation && state === "approvalPending" && !(await groundsOf(sql, escalation, now)).inForce)
    state = "escalationLapsed";
  const approvers = escalation && state === "granted" ? await approversOf(sql, escalation) : [];
  const listed = approvers.map((did) => supervisorInput(gate, did, escalation?.policy_id ?? "", now));
  // Removing a supervisor whose key was stolen must also stop what that key approved.
  const stillListed = listed.filter((input) => input.state === "established-positive").length;
  if (state === "granted" && stillListed < (escalation?.approvals ?? 1)) state = "approverRemoved";

  const found = { source: "ledger", now, satisfies: state === "granted", reason: state, value: escalation?.id };
  const inputs = [observed("approval", found), ...listed];
  if (state !== "granted" && state !== "approvalPending") return { state, result: { inputs, verdict: denyFor(state) } };
  const approval = escalation && { escalation, granted: state === "granted" };
  return { state, result: { inputs, shared: { approval } } };
}

function stateOf({ query, agent, now }: CheckContext, escalation: EscalationRow | undefined): State {
  const { policyId, authority } = agent;
  // An agent may escalate an action by itself, and then name the approval to a gateway, which adds the resource.
  const digests = [query.actionDigest, digestWithoutResource(query.action)];
  if (!escalation || !digests.includes(escalation.action_digest) || escalation.policy_id !== policyId)
    return "approvalMismatch";
  if (authority && authority.principal !== escalation.principal) return "approvalMismatch";
  const lapsed = now >= escalation.lapses_at || escalation.position < (authority?.issuedPosition ?? 0);
  switch (escalation.state) {
    case "waiting":
      return lapsed ? "escalationLapsed" : "approvalPending";
    case "approved":
      return lapsed ? "approvalExpired" : "granted";
    case "spent":
      // `decide` spends an approval, and `redeem` honours the one that its grant spent.
      return query.redemption ? "granted" : "approvalSpent";
    case "cancelled":
      return "escalationLapsed";
    case "denied":
      return "approvalDenied";
    case "withdrawn":
      return "approvalWithdrawn";
  }
}
