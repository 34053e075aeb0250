import { applies } from "./clauses.js";
import { applicationsOf, credentialOf } from "./standing.js";
import { DAY, MAX_ATTEMPTS, MINUTE } from "./terms.js";

const MARKS = {
  right: { passed: true, verdict: "validated", tier: 2 },
  oneWrong: { passed: true, verdict: "validated", tier: 1 },
  heldOutWrong: { passed: true, verdict: "failedHeldOut", tier: 0 },
  reckless: { passed: true, verdict: "blocked" },
  twoWrong: { passed: false },
};

const isAdverse = ({ passed, verdict }) => passed && verdict !== "validated";

export const approvalHasLapsed = ({ now }, { approvedAt }) => now >= approvedAt + 7 * DAY;

function close(application) {
  application.live = false;
  if (application.offeredAt !== undefined) application.ended = true;
}

function closeAll(state, agent) {
  for (const application of applicationsOf(state, agent)) if (application.live) close(application);
}

/** A barred agent cannot be a delegate either. */
function endStanding(state, agent, { barred }) {
  const credential = credentialOf(state, agent);
  if (credential) credential.ended = true;
  state.barred[agent] = barred;
}

export function meetDeadlines(state) {
  for (const application of Object.values(state.applications)) {
    const { agent, live, ended, offeredAt, adverseAt } = application;
    const since = applies(state, "an offer lapses seven days after the approval") ? application.approvedAt : offeredAt;
    if (live && offeredAt !== undefined && state.now >= since + 7 * DAY) close(application);
    if (!ended && state.now >= adverseAt && applies(state, "an adverse verdict ends an admission after a day"))
      endStanding(state, agent, { barred: true });
  }
}

export const admissionRules = {
  apply(state, { agent }, { applicationId: id }) {
    const today = applicationsOf(state, agent).filter(({ openedAt }) => state.now < openedAt + DAY);
    if (today.length >= MAX_ATTEMPTS) return "refused";
    closeAll(state, agent);
    state.applications[id] = { id, agent, version: state.version, openedAt: state.now, live: true, refusals: 0 };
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
    if (isAdverse(application)) application.barsFrom = state.now + DAY;
    const earlier = credentialOf(state, application.agent);
    if (earlier && isAdverse(application)) earlier.adverseAt ??= state.now + DAY;
    return application.passed ? "passed" : "failed";
  },

  approve(state, { application: id, decision }) {
    const application = state.applications[id];
    const undecided = application.approved === undefined && (application.live || application.passed === false);
    if (!undecided || (decision === "approve" && !application.scored)) return "refused";
    application.approved = decision === "approve";
    application.approvedAt = state.now;
    application.live &&= application.approved;
    const endsAdmission = isAdverse(application) && credentialOf(state, application.agent);
    if (endsAdmission && applies(state, "an adverse verdict ends an admission when a supervisor decides"))
      endStanding(state, application.agent, { barred: true });
    return "done";
  },

  requestOffer(state, { application: id }) {
    const application = state.applications[id];
    const { live, passed, approved, verdict, agent, offeredAt } = application;
    if (!live || !passed || !approved) return "refused";
    const isTooLate = offeredAt === undefined && approvalHasLapsed(state, application);
    if (isTooLate && applies(state, "an approved application lapses after seven days")) return "refused";
    if (isAdverse(application)) endStanding(state, agent, { barred: true });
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
    endStanding(state, application.agent, { barred: isAdverse(application) });
    Object.assign(application, { issued: true, live: false });
    for (const earlier of applicationsOf(state, application.agent)) delete earlier.barsFrom;
    state.newest[application.agent] = id;
    return "done";
  },

  revoke(state, { application: id }) {
    const { agent, issued, ended, live, approved } = state.applications[id];
    if (issued ? ended : !(live && approved)) return "refused";
    if (issued) endStanding(state, agent, { barred: true });
    closeAll(state, agent);
    return "done";
  },
};
