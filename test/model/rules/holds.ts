import { applies } from "./clauses.js";

// A redeemed grant has a `hold` while its report is promised, or its outcome is unknown.

/** The earlier attempts at this action that hold it back. */
export function holdsOn(state, attempt) {
  const who = applies(state, "a hold covers an agent and its delegates") ? "root" : "agent";
  const ignoresSpelling = applies(state, "a hold compares parameters after defaults");
  const actOf = ({ act }) => (ignoresSpelling && act === "paySpelt" ? "pay" : act);
  const isSame = (grant) =>
    (grant[who] === attempt[who] && actOf(grant) === actOf(attempt)) ||
    // A hold also follows a key from one delegation to another.
    (grant.agent === attempt.agent && grant.act === attempt.act);
  const held = Object.values(state.grants).filter((grant) => grant.hold && !grant.superseded && isSame(grant));
  const countsAsUnknown = ({ hold }) => hold === "unknown" || applies(state, "a broken promise is an unknown outcome");
  const isRunning = ({ hold, reportBy }) => hold === "promised" && state.now < reportBy;
  return {
    running: held.some(isRunning) && applies(state, "a promised report holds the action back"),
    unknown: held.filter((grant) => !isRunning(grant) && countsAsUnknown(grant)).map(({ id, hold }) => ({ id, hold })),
  };
}

export function promiseReport(state, grant, seconds) {
  if (seconds && grant.act !== "read") Object.assign(grant, { hold: "promised", reportBy: state.now + seconds * 1000 });
}

function updateHolds(state, grant, stage, result) {
  // A supervisor allowed this attempt despite those, so it is now the last attempt.
  for (const { id, hold } of grant.despite) if (state.grants[id].hold === hold) state.grants[id].superseded = true;
  if (result === "unknown") {
    if (grant.hold !== "unknown") Object.assign(grant, { hold: "unknown", superseded: false });
  } else if ((stage === "observation" || grant.hold === "promised") && applies(state, "a report ends the hold")) {
    delete grant.hold;
  }
}

export const holdRules = {
  report(state, { grant: id, stage, result }) {
    const grant = state.grants[id];
    if (!grant.used) return "refused";
    if (grant.reports.includes(`${stage} ${result}`)) return "done";
    const isSettled = ["succeeded", "failed"].includes(grant.observation);
    if (stage === "observation" ? isSettled : grant.execution) return "refused";
    if (grant.act !== "read" && !isSettled) updateHolds(state, grant, stage, result);
    grant[stage] = result;
    grant.reports.push(`${stage} ${result}`);
    return "done";
  },
};
