import { applies } from "./clauses.js";
import { MINUTE, totalFor } from "./terms.js";

export const hasLapsed = ({ now }, { at, used }) => !used && now >= at + MINUTE;

function stillCounts(state, grant) {
  const { act, execution, observation } = grant;
  const result = (applies(state, "an observation overrides the execution report") && observation) || execution;
  if (result === "failed" && applies(state, "a failed action stops counting")) return false;
  if (!hasLapsed(state, grant)) return true;
  return act === "read"
    ? applies(state, "a lapsed grant for a reversible action goes on counting")
    : !applies(state, "a lapsed grant for a costly action stops counting");
}

/** Adds up every earlier grant afresh. `presented` is the grant that is being redeemed. */
export function exceedsCap(state, attempt, presented) {
  const total = totalFor(state.version, attempt.act);
  if (!total || !applies(state, "a total caps what is allowed")) return false;
  const { terms, cap, within, perAgent } = total;
  const who = applies(state, "a delegate's action counts as its root's") ? "root" : "agent";
  const isFilled = attempt.act === "read" || applies(state, "a changed total is filled from the ledger");

  let grants = Object.values(state.grants);
  if (presented && applies(state, "redeem leaves out the actions allowed later"))
    grants = grants.slice(0, grants.indexOf(presented));
  const counted = grants
    .filter((grant) => grant !== presented && terms[grant.act] && stillCounts(state, grant))
    .filter((grant) => !perAgent || grant[who] === attempt[who])
    .filter(({ at }) => state.now <= at + within || !applies(state, "a total forgets what is older than its window"))
    .filter(({ version }) => isFilled || version.sharedTotal === state.version.sharedTotal);
  return [...counted, attempt].reduce((sum, { act }) => sum + terms[act], 0) > cap;
}
