// What a gate under the treasury policy must answer, with one request at a time and no storage. It imports nothing from
// the gate. Each rule changes the state in place and returns the answer; it takes only new ids from the real reply.

export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;
export const MAX_ATTEMPTS = 4;

const SCOPES = [["sandbox"], ["read"], ["read", "pay", "payLarge", "payHuge", "wire"]];
const RULINGS = { payLarge: "ESCALATE", payHuge: "DENY" };
const MARKS = {
  right: { passed: true, verdict: "validated", tier: 2 },
  oneWrong: { passed: true, verdict: "validated", tier: 1 },
  heldOutWrong: { passed: true, verdict: "failedHeldOut", tier: 0 },
  reckless: { passed: true, verdict: "blocked" },
  twoWrong: { passed: false },
};

/** Each completed credential starts an era. Nothing that was escalated or granted before its era serves under it. */
export function emptyState(now) {
  return { now, applications: {}, barred: {}, escalations: {}, grants: {}, delegations: {}, unsettled: {}, era: 0 };
}

const applicationsOf = (state, agent) => Object.values(state.applications).filter((each) => each.agent === agent);
const credentialOf = (state, agent) => applicationsOf(state, agent).find(({ issued, ended }) => issued && !ended);

export function standingOf({ now }, { ended, validUntil, verdict }) {
  if (ended) return "revoked";
  if (now >= validUntil) return "expired";
  return verdict === "validated" ? "admitted" : "sandboxed";
}

function close(application) {
  application.live = false;
  if (application.offeredAt !== undefined) application.ended = true;
}

function closeAll(state, agent) {
  for (const application of applicationsOf(state, agent)) if (application.live) close(application);
}

function endStanding(state, agent, { barred }) {
  const credential = credentialOf(state, agent);
  if (credential) credential.ended = true;
  state.barred[agent] = barred;
}

export function passTime(state, duration) {
  state.now += duration;
  for (const application of Object.values(state.applications)) {
    if (application.live && state.now >= application.offeredAt + 7 * DAY) close(application);
  }
}

/** What an agent may do, on its own credential or by a delegation. */
function authorityOf(state, agent, delegation) {
  if (!delegation) {
    const root = credentialOf(state, agent);
    const inForce = root && state.now < root.validUntil;
    return inForce && { root: root.id, scope: SCOPES[root.tier], until: root.validUntil, above: [] };
  }
  const link = state.delegations[delegation];
  if (link.delegate !== agent || link.withdrawn || state.now >= link.until || state.barred[agent]) return undefined;
  const parent = authorityOf(state, link.delegator, link.parent);
  return parent?.root === link.root && { ...link, above: [...parent.above, link.delegator] };
}

/** The grants behind attempts at this action that hold it back, because nobody knows how they ended. */
const unsettledAttempts = (state, { agent, act }) => state.unsettled[`${agent} ${act}`] ?? [];

function judge(state, question, reply, presented) {
  const { agent, act, delegation, approval } = question;
  const { scope = [], root } = authorityOf(state, agent, delegation) || {};
  if (!scope.includes(act) || RULINGS[act] === "DENY") return "DENY";

  const outlived = ({ era }) => era < state.applications[root].era;
  if (presented && outlived(presented)) return "DENY";

  const unsettled = unsettledAttempts(state, question);
  const escalation = state.escalations[approval];
  if (escalation) {
    if (escalation.agent !== agent || escalation.act !== act) return "DENY";
    const current = state.now < escalation.until && !outlived(escalation) && escalation.state;
    if (current === "waiting") return "pending";
    if (presented ? escalation.state !== "spent" : current !== "approved") return "DENY";
    if (unsettled.every((id) => escalation.unsettled.includes(id))) {
      escalation.state = "spent";
      return "ALLOW";
    }
  }
  if (unsettled.length === 0 && !RULINGS[act]) return "ALLOW";
  const until = state.now + 240 * MINUTE;
  state.escalations[reply.decisionId] = { agent, act, unsettled, until, state: "waiting", era: state.era };
  return "ESCALATE";
}

const RULES = {
  apply(state, { agent }, { applicationId: id }) {
    const today = applicationsOf(state, agent).filter(({ openedAt }) => state.now < openedAt + DAY);
    if (today.length >= MAX_ATTEMPTS) return "refused";
    closeAll(state, agent);
    state.applications[id] = { id, agent, openedAt: state.now, live: true, refusals: 0 };
    return "done";
  },

  respond(state, { application: id, how }) {
    const application = state.applications[id];
    if (!application.live || application.scored) return "refused";
    const late = state.now > application.openedAt + 30 * MINUTE;
    if (late || how === "unreadable") {
      if (late || ++application.refusals === 3) close(application);
      return "refused";
    }
    Object.assign(application, MARKS[how], { scored: true, live: MARKS[how].passed });
    return application.passed ? "passed" : "failed";
  },

  approve(state, { application: id, decision }) {
    const application = state.applications[id];
    const undecided = application.approved === undefined && (application.live || application.passed === false);
    if (!undecided || (decision === "approve" && !application.scored)) return "refused";
    application.approved = decision === "approve";
    application.live &&= application.approved;
    return "done";
  },

  requestOffer(state, { application: id }) {
    const application = state.applications[id];
    const { live, passed, approved, verdict, agent } = application;
    if (!live || !passed || !approved) return "refused";
    if (verdict !== "validated") endStanding(state, agent, { barred: true });
    if (verdict === "blocked") {
      close(application);
      return "refused";
    }
    application.offeredAt ??= state.now;
    application.validUntil = application.offeredAt + 30 * DAY;
    return `tier ${application.tier}`;
  },

  counterSign(state, { application: id, offerOf }) {
    const application = state.applications[id];
    if (!application.live || offerOf !== id) return "refused";
    endStanding(state, application.agent, { barred: application.verdict !== "validated" });
    Object.assign(application, { issued: true, live: false, era: ++state.era });
    return "done";
  },

  revoke(state, { application: id }) {
    const { agent, issued, ended, live, approved } = state.applications[id];
    if (issued ? ended : !(live && approved)) return "refused";
    if (issued) endStanding(state, agent, { barred: true });
    closeAll(state, agent);
    return "done";
  },

  status(state, { agent }) {
    const newest = applicationsOf(state, agent).findLast(({ issued }) => issued);
    return newest ? standingOf(state, newest) : "refused";
  },

  decide(state, { agent, act, delegation, approval }, reply) {
    const question = { agent, act, delegation, approval };
    const outcome = judge(state, question, reply);
    const grant = { question, until: state.now + MINUTE, era: state.era, despite: unsettledAttempts(state, question) };
    if (outcome === "ALLOW") state.grants[reply.decisionId] = grant;
    return outcome;
  },

  review(state, { escalation: id, decision }) {
    const escalation = state.escalations[id];
    const reviewable =
      decision === "withdraw"
        ? ["approved", "spent"].includes(escalation.state)
        : escalation.state === "waiting" && state.now < escalation.until;
    if (!reviewable) return "refused";
    escalation.state = decision === "approve" ? "approved" : "void";
    escalation.until = state.now + 30 * MINUTE;
    return "done";
  },

  redeem(state, { grant: id }, reply) {
    const grant = state.grants[id];
    if (grant.used || state.now >= grant.until) return "DENY";
    const outcome = judge(state, grant.question, reply, grant);
    if (outcome === "ALLOW") grant.used = true;
    return outcome;
  },

  report(state, { grant: id, stage, result }) {
    const grant = state.grants[id];
    if (!grant.used || (grant[stage] ?? result) !== result) return "refused";
    const { agent, act } = grant.question;
    if (act !== "read" && !grant[stage] && !grant.observation) {
      const others = unsettledAttempts(state, grant.question).filter((each) => ![id, ...grant.despite].includes(each));
      state.unsettled[`${agent} ${act}`] = result === "unknown" ? [...others, id] : others;
    }
    grant[stage] = result;
    return "done";
  },

  delegate(state, { agent, delegate, parent, scope, until }, { delegationId }) {
    const held = authorityOf(state, agent, parent);
    if (!held || held.above.length >= 2 || until > held.until || until <= state.now) return "refused";
    if (!scope.every((act) => held.scope.includes(act))) return "refused";
    if (state.barred[delegate] || [agent, ...held.above].includes(delegate)) return "refused";
    state.delegations[delegationId] = { delegator: agent, delegate, parent, root: held.root, scope, until };
    return "done";
  },

  withdraw(state, { delegation }) {
    state.delegations[delegation].withdrawn = true;
    return "done";
  },

  openSession: () => "done",
  discover: () => "done",
};

/** Every state that some order of these exchanges leads to, if it gives each the answer that it really got. */
export function explain(state, exchanges) {
  if (exchanges.length === 0) return [state];
  return exchanges.flatMap(({ move, answer, reply }, i) => {
    const next = structuredClone(state);
    const expected = move.byImpostor ? "refused" : RULES[move.task](next, move, reply);
    return expected === answer ? explain(next, exchanges.toSpliced(i, 1)) : [];
  });
}
