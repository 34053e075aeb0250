import { applies } from "./clauses.js";
import { covers, escalate, escalationNamed, needsOf, problemWith } from "./escalations.js";
import { holdsOn, promiseReport } from "./holds.js";
import { authorityOf, isSuspended, keysAbove } from "./standing.js";
import { exceedsCap, hasLapsed } from "./totals.js";

/** The reasons of docs/actions.md, in its order. All those about a credential or a delegation are `noAuthority`. */
function judge(state, { agent, act, delegation, approval }, decisionId, presented) {
  const deny = (reason) => ({ answer: `DENY ${reason}` });
  const authority = authorityOf(state, { agent, delegation });
  // The request names no policy, so an agent that never had a standing is under none, and no suspension applies.
  const isUnderPolicy = delegation || agent in state.barred;
  if (isUnderPolicy && isSuspended(state, agent, keysAbove(state, delegation))) return deny("suspended");
  if (presented?.used) return deny("grantUsed");
  if (presented && (hasLapsed(state, presented) || (authority && authority.credential !== presented.credential)))
    return deny("grantExpired");
  if (!authority) return deny("noAuthority");

  const attempt = { agent, act, delegation, root: authority.root, credential: authority.credential };
  const escalation = escalationNamed(state, approval, attempt);
  const problem = escalation && problemWith(state, escalation, attempt, Boolean(presented));
  if (problem) return deny(problem);
  if (!authority.scope.includes(act)) return deny("outOfScope");
  if (exceedsCap(state, attempt, presented)) return deny("rule");
  const isHeld = !presented || applies(state, "a hold applies at redeem");
  const { running, unknown } = isHeld ? holdsOn(state, attempt) : { unknown: [] };
  if (running) return deny("attemptInProgress");

  const needs = needsOf(state, attempt, unknown);
  const needsNobody = unknown.length + needs.rules.length === 0;
  const isMoot = needsNobody && approval === "any" && escalation?.state === "waiting";
  if (escalation && !isMoot && covers(state, escalation, needs)) {
    if (escalation.state === "waiting") return { answer: "ESCALATE approvalPending" };
    escalation.state = "spent";
    return { answer: "ALLOW approved", allowed: { ...attempt, approval: escalation.id, despite: unknown } };
  }
  if (needsNobody) return { answer: "ALLOW allowed", allowed: { ...attempt, despite: [] } };
  escalate(state, attempt, needs, decisionId);
  return { answer: unknown.length > 0 ? "ESCALATE outcomeUnknown" : "ESCALATE rule" };
}

export const decisionRules = {
  decide(state, question, { decisionId: id }) {
    const { answer, allowed } = judge(state, question, id);
    if (allowed) state.grants[id] = { ...allowed, id, at: state.now, version: state.version, reports: [] };
    return answer;
  },

  /** What `decide` and then `redeem` would do, with nothing between them. */
  authorize(state, question, reply) {
    const answer = decisionRules.decide(state, question, reply);
    const grant = state.grants[reply.decisionId];
    if (!grant) return answer;
    grant.used = applies(state, "an authorized action is redeemed");
    if (applies(state, "a hold follows from authorize")) promiseReport(state, grant, question.reportWithin);
    return answer;
  },

  redeem(state, { grant: id, reportWithin }, { decisionId }) {
    const grant = state.grants[id];
    const { answer, allowed } = judge(state, grant, decisionId, grant);
    if (!allowed) return answer;
    grant.used = true;
    promiseReport(state, grant, reportWithin);
    return answer;
  },
};
