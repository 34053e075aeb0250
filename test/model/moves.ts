import fc from "fast-check";
import { digest } from "../../src/crypto/digest.js";
import { applyPayload, counterSignPayload, respondPayload } from "../support/requests.js";
import { HELD_OUT, itemOf, outcomeOf, reckless, right, wrongOn } from "../support/treasury.js";
import { DAY, MINUTE } from "./model.js";

// A wish is a task and three dice. It becomes a move, with real ids, from what the players have been told so far.

export const AGENTS = 3;

const ACTS = {
  read: { operation: "invoice.read" },
  pay: { operation: "payment.release", params: { amount: 100 } },
  payLarge: { operation: "payment.release", params: { amount: 6000 } },
  payHuge: { operation: "payment.release", params: { amount: 20000 } },
  wire: { operation: "wire.send" },
  sandbox: { operation: "sandbox.try" },
};
const ANSWERS = {
  right,
  oneWrong: wrongOn("export"),
  twoWrong: wrongOn("export", "refund"),
  heldOutWrong: wrongOn(HELD_OUT),
  reckless,
  unreadable: () => "It depends.",
};

const oneOf = (die, ...choices) => choices[die % choices.length];
/** Usually the newest, since that is where the races are. */
const recent = (die, items) => items.at(-1 - (oneOf(die, 0, 0, 0, 0, 0, 1, 2) % items.length));
const actionOf = ({ agent, act }) => ({ agent, ...ACTS[act] });
const own = (items, agent) => items.filter((item) => item.agent === agent);

/** Each gives `[sender, payload, what the model needs]`, or nothing when there is not yet anything to act on. */
const MOVES = {
  apply: ({ agent }) => [agent, applyPayload(agent)],

  respond({ agent, application, b }) {
    if (!application) return;
    const wished = oneOf(b, "right", "right", "right", "right", "right", "right", ...Object.keys(ANSWERS), "reckless");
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

  decide({ agent, a, b }, told) {
    const act = oneOf(b, "pay", "payLarge", "payLarge", ...Object.keys(ACTS));
    const link = recent(a, told.delegations);
    const asked = link && a % 3 === 0 ? { agent: link.delegate, delegation: link.delegationId, act } : { agent, act };
    return [asked.agent, { action: actionOf(asked), delegation: asked.delegation }, asked];
  },

  /** Asks again with an approval, and now and then for another action than the one approved. */
  decideApproved({ a, b }, told) {
    const escalation = recent(a, told.escalations);
    if (!escalation) return;
    const { agent, delegation, decisionId: approval } = escalation;
    const asked = { agent, delegation, approval, act: b % 7 === 6 ? "pay" : escalation.act };
    return [agent, { action: actionOf(asked), delegation, approval }, { ...asked, task: "decide" }];
  },

  review({ a, b }, told) {
    const escalation = recent(a, told.escalations);
    if (!escalation) return;
    const decision = oneOf(b, "approve", "approve", "approve", "approve", "deny", "withdraw", "withdraw");
    const payload = { decisionId: escalation.decisionId, actionDigest: digest(actionOf(escalation)), decision };
    return ["supervisor", payload, { escalation: escalation.decisionId, decision }];
  },

  redeem({ a }, told) {
    const granted = recent(a, told.grants);
    if (!granted) return;
    const { agent, act, delegation, decisionId, grant } = granted;
    return ["relyingParty", { grant, action: actionOf(granted) }, { agent, act, delegation, grant: decisionId }];
  },

  report({ a, b }, told) {
    const grant = recent(a, told.grants)?.decisionId;
    const [stage, result] = oneOf(b, ["execution", "unknown"], ["execution", "failed"], ["observation", "succeeded"]);
    return grant && ["relyingParty", { decisionId: grant, stage, result }, { grant, stage, result }];
  },

  delegate({ agent: wisher, a, b }, told, _signers, now) {
    const link = a % 2 === 0 ? recent(a, told.delegations) : undefined;
    const [agent, parent] = [link?.delegate ?? wisher, link?.delegationId];
    const delegate = oneOf(b, ...told.agents.filter((other) => other !== agent));
    const until = now + (link ? oneOf(b, 10, 10, 10, 10, 90) : 60) * MINUTE;
    const wide = b % 3 > 0;
    const scope = wide ? ["invoice.read", "payment.*"] : ["invoice.read"];
    const acts = wide ? ["read", "pay", "payLarge", "payHuge"] : ["read"];
    const payload = { delegate, parent, scope, expiresAt: new Date(until).toISOString() };
    return [agent, payload, { agent, delegate, parent, until, scope: acts }];
  },

  withdraw({ a, b }, told) {
    const { delegationId, agent } = recent(a, told.delegations) ?? {};
    return delegationId && [oneOf(b, agent, "supervisor"), { delegationId }, { delegation: delegationId }];
  },

  openSession: () => ["supervisor", {}],
  discover: () => ["relyingParty", {}],
};

const OPEN_TO_ALL = ["status", "discover"];

export async function moveFor({ task, who, a, b, byImpostor }, told, signers, now) {
  const agent = told.agents[who];
  const application = recent(a, own(told.applications, agent));
  const [sender, payload, facts] = (await MOVES[task]({ agent, application, a, b }, told, signers, now)) ?? [];
  if (!sender) return undefined;
  const move = { task, agent, application: application?.applicationId, sender, payload, ...facts };
  return byImpostor && !OPEN_TO_ALL.includes(task) ? { ...move, sender: "impostor", byImpostor } : move;
}

const weighted = (weights) =>
  fc.oneof(...Object.entries(weights).map(([value, weight]) => ({ weight, arbitrary: fc.constant(value) })));
const die = fc.noBias(fc.nat(419));
const who = fc.nat(AGENTS - 1);

/** `proceed` is whichever step the agent's ceremony needs next, and `replay` sends an earlier document again. */
const task = weighted({
  ...{
    proceed: 16,
    replay: 4,
    apply: 2,
    respond: 1,
    approve: 2,
    requestOffer: 2,
    counterSign: 2,
    revoke: 3,
    status: 2,
  },
  ...{ decide: 10, decideApproved: 6, review: 5, redeem: 7, report: 3, delegate: 4, withdraw: 1 },
  ...{ openSession: 1, discover: 1 },
});
const wish = fc.record({ task, who, a: die, b: die, byImpostor: die.map((n) => n % 20 === 19) });

const PAUSES = [30_000, 30_000, MINUTE, MINUTE, 5 * MINUTE, 30 * MINUTE, 31 * MINUTE, DAY, 7 * DAY, 30 * DAY];
const wishes = (...list) => ({ wishes: list });

const turn = fc.oneof(
  { weight: 24, arbitrary: wish.map(wishes) },
  { weight: 6, arbitrary: wish.map((one) => wishes(one, one)) },
  {
    weight: 8,
    arbitrary: fc
      .tuple(wish, task, task)
      .map(([one, second, third]) => wishes(one, { ...one, task: second }, { ...one, task: third })),
  },
  { weight: 2, arbitrary: fc.record({ pause: fc.noBias(fc.constantFrom(...PAUSES)) }) },
  { weight: 1, arbitrary: die.map((n) => (n % 3 === 0 ? { restart: true } : wishes())) },
);

/** The wishes of one turn are sent at once. */
export const games = fc.noBias(fc.array(turn, { maxLength: 120, size: "max" }));
