import { applies } from "./clauses.js";
import { scopeOf } from "./terms.js";

const MAX_DEPTH = 2;
const WHOLE_POLICY = "*";

export const applicationsOf = (state, agent) =>
  Object.values(state.applications).filter((each) => each.agent === agent);
export const credentialOf = (state, agent) =>
  applicationsOf(state, agent).find(({ issued, ended }) => issued && !ended);

/** `above` are the keys that passed authority down to the agent. */
export function isSuspended(state, agent, above = []) {
  const { suspended } = state;
  return Boolean(
    (applies(state, "a policy's suspension stops everyone") && suspended[WHOLE_POLICY]) ||
      (applies(state, "an agent's suspension stops it") && suspended[agent]) ||
      (applies(state, "a suspension stops the delegates below it") && above.some((key) => suspended[key])),
  );
}

export function credentialStandingOf(state, { agent, ended, validUntil, verdict }) {
  if (ended) return "revoked";
  if (state.now >= validUntil) return "expired";
  if (isSuspended(state, agent)) return "suspended";
  return verdict === "validated" ? "admitted" : "sandboxed";
}

/** An adverse verdict bars a delegate once a supervisor decides, or a day passes, whether or not it is collected. */
function isBarred(state, agent) {
  const bars = ({ barsFrom, approved }) => barsFrom && (approved !== undefined || state.now >= barsFrom);
  return state.barred[agent] || applicationsOf(state, agent).some(bars);
}

export function keysAbove(state, delegation) {
  const link = state.delegations[delegation];
  return link ? [link.delegator, ...keysAbove(state, link.parent)] : [];
}

function scopeInForce(state, { version, tier }) {
  const [signed, current] = [scopeOf(version, tier), scopeOf(state.version, tier)];
  if (!applies(state, "the signed scope is a ceiling")) return current;
  return applies(state, "a new version narrows a scope") ? signed.filter((act) => current.includes(act)) : signed;
}

/** What an agent may do, on its own credential or by a delegation. Undefined when either has ended. */
export function authorityOf(state, { agent, delegation }) {
  if (!delegation) {
    const held = credentialOf(state, agent);
    if (!held || state.now >= held.validUntil) return undefined;
    return { credential: held.id, root: agent, scope: scopeInForce(state, held), until: held.validUntil };
  }
  const link = state.delegations[delegation];
  if (link.withdrawn || state.now >= link.until || isBarred(state, agent)) return undefined;
  const parent = authorityOf(state, { agent: link.delegator, delegation: link.parent });
  if (parent?.credential !== link.credential) return undefined;
  return { ...parent, scope: parent.scope.filter((act) => link.scope.includes(act)), until: link.until };
}

export const standingRules = {
  status(state, { agent }) {
    const newest = state.applications[state.newest[agent]];
    return newest ? credentialStandingOf(state, newest) : "refused";
  },

  delegate(state, { agent, delegate, parent, scope, until }, { delegationId }) {
    const held = authorityOf(state, { agent, delegation: parent });
    const above = keysAbove(state, parent);
    if (!held || above.length >= MAX_DEPTH || until > held.until) return "refused";
    if (applies(state, "a suspended key cannot delegate") && isSuspended(state, agent, above)) return "refused";
    if (!scope.every((act) => held.scope.includes(act))) return "refused";
    if (isBarred(state, delegate) || above.includes(delegate)) return "refused";
    state.delegations[delegationId] = { delegator: agent, parent, credential: held.credential, scope, until };
    return "done";
  },

  withdraw(state, { delegation }) {
    state.delegations[delegation].withdrawn = true;
    return "done";
  },

  suspend(state, { key = WHOLE_POLICY }) {
    state.suspended[key] = true;
    return "done";
  },

  resume(state, { key = WHOLE_POLICY }) {
    if (!applies(state, "the two kinds of suspension are lifted separately")) {
      if (key === WHOLE_POLICY) state.suspended = {};
      delete state.suspended[WHOLE_POLICY];
    }
    if (applies(state, "resuming lifts a suspension")) delete state.suspended[key];
    return "done";
  },
};
