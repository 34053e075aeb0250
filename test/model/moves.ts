import { digest } from "../../src/crypto/digest.js";
import { applyPayload, counterSignPayload, respondPayload } from "../support/requests.js";
import { HELD_OUT, itemOf, outcomeOf, reckless, right, wrongOn } from "../support/treasury.js";
import { ACTS } from "./policy.js";
import { MINUTE, PAYMENTS } from "./rules/terms.js";

// A wish is a task and three dice. It becomes a move, with real ids, from what the players have been told so far.
// A scripted wish may state what a die would choose.

const ANSWERS = {
  right,
  oneWrong: wrongOn("export"),
  twoWrong: wrongOn("export", "refund"),
  heldOutWrong: wrongOn(HELD_OUT),
  reckless,
  unreadable: () => "It depends.",
};
const USUAL_ANSWERS = ["right", "right", "right", "oneWrong", "heldOutWrong", "reckless", ...Object.keys(ANSWERS)];
const RESULTS = ["failed", "failed", "unknown", "succeeded", "succeeded"];

const oneOf = (die, ...choices) => choices[die % choices.length];
/** Usually the newest, since that is where the races are. */
const recent = (die, items) => items.at(-1 - (oneOf(die, 0, 0, 0, 0, 0, 1, 2) % items.length));
/** Values of the first die for scripts. By default an agent acts for itself, on the newest of anything. */
export const DIE = { default: 1, asDelegate: 0, secondNewest: 5, thirdNewest: 13 };
/** A choice that does not follow the other choices of the same die. */
const thousands = (die) => Math.floor(die / 1000);
const promiseOf = (die) => oneOf(die, undefined, undefined, 30, 300);
const actionOf = ({ agent, act }) => ({ agent, ...ACTS[act] });
const own = (items, agent) => items.filter((item) => item.agent === agent);

/** A third of random questions come from the relying party, to be decided and redeemed at once. */
function decision(asked, { b, authorize = thousands(b) % 3 === 2, reportWithin = promiseOf(thousands(b)) }) {
  const { agent, delegation, approval } = asked;
  const payload = { action: actionOf(asked), delegation, approval };
  return authorize
    ? ["relyingParty", { ...payload, reportWithin }, { ...asked, task: "authorize", reportWithin }]
    : [agent, payload, { ...asked, task: "decide" }];
}

/** The agent on its own credential, or a recent delegate. */
function actorFor(agent, die, told) {
  const link = die % 3 === 0 && recent(die, told.delegations);
  return link ? { agent: link.delegate, delegation: link.delegationId } : { agent };
}

function suspension(key) {
  return ["supervisor", { policy: "treasury", agent: key, reason: "At random." }, { key }];
}

/** Each gives `[sender, payload, what the model needs]`, or nothing when there is not yet anything to act on. */
const MOVES = {
  apply: ({ agent }, { version }) => [agent, { ...applyPayload(agent), policyRef: `treasury/${version.number}.0` }],

  respond({ agent, application, b, wished = oneOf(b, ...USUAL_ANSWERS) }) {
    if (!application) return;
    const canBlock = application.witnessDraw.criteria.some((c) => itemOf(c) === "purge" && outcomeOf(c) === "DENY");
    const how = wished === "reckless" && !canBlock ? "right" : wished;
    return [agent, respondPayload(agent, application, ANSWERS[how]), { how }];
  },

  approve({ agent, application, b }) {
    const decision = b % 7 === 6 ? "deny" : "approve";
    return application && ["supervisor", { agent, applicationId: application.applicationId, decision }, { decision }];
  },

  requestOffer: ({ agent, application }) => application && [agent, { applicationId: application.applicationId }],

  /** With no offer for this application, the agent tries one that it had for another. */
  async counterSign({ agent, application }, told, signers) {
    const offered = application?.offer ? application : own(told.applications, agent).findLast(({ offer }) => offer);
    if (!offered) return;
    const payload = await counterSignPayload(signers[agent], offered.offer);
    return [agent, { ...payload, applicationId: application.applicationId }, { offerOf: offered.applicationId }];
  },

  /** By the agent's newest credential, whatever it has applied for since, or by an application's id. */
  revoke({ agent, application, b }, told) {
    const held = b % 3 > 0 && own(told.applications, agent).findLast(({ credentialId }) => credentialId);
    const target = held || application;
    if (!target) return;
    const payload = { agent, credentialId: held ? held.credentialId : target.applicationId, reason: "At random." };
    return ["supervisor", payload, { application: target.applicationId }];
  },

  status: ({ agent }) => ["relyingParty", { agent }],

  decide(wish, told) {
    const { agent, a, b, approval, act = oneOf(b, "pay", "pay", "read", "payLarge", ...Object.keys(ACTS)) } = wish;
    return decision({ ...actorFor(agent, a, told), act, approval }, wish);
  },

  decideRoutine: ({ agent, a, b }, told) =>
    decision({ ...actorFor(agent, a, told), act: oneOf(b, "pay", "pay", "pay", "paySpelt", "read", "read") }, { b }),

  decideLarge({ agent, a, b }, told) {
    const approval = b % 5 < 2 ? "any" : undefined;
    return decision({ ...actorFor(agent, a, told), act: oneOf(b, "payLarge", "payLarge", "payHuge"), approval }, { b });
  },

  /** Asks again with an approval, and now and then for another action than the one approved. */
  decideApproved({ a, b, authorize }, told) {
    const escalation = recent(a, told.escalations);
    if (!escalation) return;
    const { agent, act, delegation, decisionId } = escalation;
    const approval = b % 4 === 3 ? "any" : decisionId;
    return decision({ agent, delegation, approval, act: b % 13 === 12 ? "pay" : act }, { b, authorize });
  },

  review({ a, b, by = oneOf(b, "supervisor", "secondSupervisor") }, told) {
    const escalation = recent(a, told.escalations);
    if (!escalation) return;
    const decision = oneOf(b, ...Array(9).fill("approve"), "deny", "withdraw");
    const payload = { decisionId: escalation.decisionId, actionDigest: digest(actionOf(escalation)), decision };
    return [by, payload, { escalation: escalation.decisionId, decision }];
  },

  redeem({ a, b, reportWithin = promiseOf(b) }, told) {
    const granted = recent(
      a,
      told.grants.filter(({ grant }) => grant),
    );
    if (!granted) return;
    const payload = { grant: granted.grant, action: actionOf(granted), reportWithin };
    const { agent, act, delegation, decisionId: grant } = granted;
    return ["relyingParty", payload, { agent, act, delegation, grant, reportWithin }];
  },

  /** Usually on a grant that was redeemed. */
  report({ a, b, stage = oneOf(b, "execution", "observation"), result = oneOf(b, ...RESULTS) }, told) {
    const grant = recent(a, a % 10 === 9 ? told.grants : told.grants.filter(({ used }) => used))?.decisionId;
    const payload = { decisionId: grant, stage, result, enforced: a % 2 === 0 };
    return grant && ["relyingParty", payload, { grant, stage, result }];
  },

  delegate({ agent: wisher, a, b }, told, _signers, now) {
    const link = a % 4 === 0 ? recent(a, told.delegations) : undefined;
    const [agent, parent] = [link?.delegate ?? wisher, link?.delegationId];
    const delegate = oneOf(b, ...told.agents.filter((other) => other !== agent));
    const until = now + (link ? oneOf(b, 10, 10, 10, 10, 90) : 60) * MINUTE;
    const [scope, acts] =
      b % 7 < 6
        ? [
            ["invoice.read", "payment.*"],
            ["read", ...PAYMENTS],
          ]
        : [["invoice.read"], ["read"]];
    const payload = { delegate, parent, scope, expiresAt: new Date(until).toISOString() };
    return [agent, payload, { agent, delegate, parent, until, scope: acts }];
  },

  withdraw({ a, b }, told) {
    const { delegationId, agent } = recent(a, told.delegations) ?? {};
    return delegationId && [oneOf(b, agent, "supervisor"), { delegationId }, { delegation: delegationId }];
  },

  suspend: ({ agent, b, wholePolicy = b % 3 === 0 }) => suspension(wholePolicy ? undefined : agent),

  /** Usually one that is in force, or a game would soon be all refusals. */
  resume: ({ agent, b }, { suspended }) => suspension(oneOf(b, agent, ...suspended, ...suspended, ...suspended)),

  openSession: () => ["supervisor", {}],
  discover: () => ["relyingParty", {}],
};

const OPEN_TO_ALL = ["status", "discover"];

export async function moveFor({ task, who, byImpostor, ...choices }, told, signers, now) {
  const agent = told.agents[who];
  const application = recent(choices.a, own(told.applications, agent));
  const [sender, payload, facts] = (await MOVES[task]({ agent, application, ...choices }, told, signers, now)) ?? [];
  if (!sender) return undefined;
  const move = { task, agent, application: application?.applicationId, sender, payload, ...facts };
  return byImpostor && !OPEN_TO_ALL.includes(task) ? { ...move, sender: "impostor", byImpostor } : move;
}
