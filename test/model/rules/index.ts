import { admissionRules, meetDeadlines } from "./admission.js";
import { decisionRules } from "./decisions.js";
import { escalationRules } from "./escalations.js";
import { holdRules } from "./holds.js";
import { standingRules } from "./standing.js";

// What a gate must answer, with one request at a time and no storage. Nothing in this folder imports from the gate.
// Each rule changes the state in place and returns the answer; it takes only new ids from the real reply.

const RULES = {
  ...admissionRules,
  ...standingRules,
  ...decisionRules,
  ...escalationRules,
  ...holdRules,
  openSession: () => "done",
  discover: () => "done",
};

/** `without` names a clause that this model leaves out. */
export function emptyState(now, version, without) {
  const standing = { applications: {}, newest: {}, barred: {}, suspended: {}, delegations: {} };
  return { now, version, without, ...standing, grants: {}, escalations: {}, escalationOf: {} };
}

export function passTime(state, duration) {
  state.now += duration;
  meetDeadlines(state);
}

/**
 * Every state that some order of these exchanges leads to, if it gives each the answer that it really got.
 * Those with an `index` in the ledger must come in that order. `state` may be changed.
 */
export function explain(state, exchanges) {
  if (exchanges.length === 0) return [state];
  return exchanges.flatMap(({ move, answer, reply, index }, i) => {
    if (exchanges.some((other) => other.index < index)) return [];
    const next = exchanges.length > 1 ? structuredClone(state) : state;
    const expected = move.byImpostor ? "refused" : RULES[move.task](next, move, reply);
    return expected === answer ? explain(next, exchanges.toSpliced(i, 1)) : [];
  });
}
