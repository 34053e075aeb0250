import { expect, it } from "vitest";
import { SupervisorClient } from "../../src/client/supervisor.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { DAY, HOUR, MINUTE, timestamp } from "../../src/crypto/time.js";
import { NS } from "../../src/protocol/catalogue.js";
import { gist } from "../support/actions.js";
import { backOffice, expectSoundLedger } from "../support/back-office.js";
import { refused } from "../support/gate.js";
import { standIn } from "../support/stand-in.js";

const policy = ({ large = 100, approvals = 1 } = {}) => `
actions:
  pay: { params: { amount: number } }
rules:
  - { id: large, action: pay, when: params.amount > ${large}, then: ESCALATE, approvals: ${approvals} }
  - { id: huge, action: pay, when: params.amount > 1000, then: ESCALATE, approvals: 2 }
  - { id: risky, action: pay, when: signals.risk > 0.7, then: ESCALATE }
  - { id: trial, action: pay, then: DENY, observe: true }`;

async function start() {
  const gate = await backOffice(policy());
  const agent = await gate.agent();
  const pay = (amount, approval, who = agent) =>
    who.ask("pay", { amount }, { approval: approval?.decisionId ?? approval });
  const waiting = async () => (await gate.supervisor.list()).items.map(({ id }) => id);
  return { gate, agent, pay, waiting };
}

const code = (name) => `action/review:${name}`;

it("waits for as many different supervisors as the most demanding rule asks, and shows them every rule", async () => {
  const { gate, pay } = await start();
  const escalated = await pay(2000);
  expect((await gate.supervisor.review(escalated, "approve")).ext[NS]).toEqual({ stillNeeded: 1 });
  await refused(gate.supervisor.review(escalated, "approve"), code("alreadyReviewed"));
  expect(await gist(pay(2000, escalated))).toBe("ESCALATE approvalPending");
  expect(await gate.second.escalation(escalated.decisionId)).toMatchObject({
    state: "waiting",
    approvalsNeeded: 2,
    approvedBy: [gate.supervisor.did],
    earlierApprovals: [{ supervisor: gate.supervisor.did }],
    rules: [{ id: "large" }, { id: "huge" }],
  });
  gate.advance(HOUR);
  await gate.second.review(escalated, "approve");
  expect(await gist(gate.redeem(await pay(2000, escalated)))).toBe("ALLOW approved");
  await expectSoundLedger(gate);
});

it.each([
  ["deny", "approvalDenied"],
  ["withdraw", "approvalWithdrawn"],
])("ends a half-approved escalation when one supervisor says %s", async (decision, reason) => {
  const { gate, pay } = await start();
  const escalated = await pay(2000);
  await gate.supervisor.review(escalated, "approve");
  await gate.second.review(escalated, decision);
  await refused(gate.third.review(escalated, "approve"), code("alreadyReviewed"));
  expect(await gist(pay(2000, escalated))).toBe(`DENY ${reason}`);
});

it("counts no approval by someone who is no longer a supervisor", async () => {
  const { gate, pay } = await start();
  const [complete, half] = [await pay(2000), await pay(3000)];
  for (const escalated of [complete, half]) await gate.supervisor.review(escalated, "approve");
  await gate.second.review(complete, "approve");
  await gate.dismiss(gate.supervisor);
  expect(await gist(pay(2000, complete))).toBe("DENY approverRemoved");
  await gate.second.review(half, "approve");
  expect(await gist(pay(3000, half))).toBe("ESCALATE approvalPending");
  await gate.third.review(half, "approve");
  expect(await gist(pay(3000, half))).toBe("ALLOW approved");
});

it("escalates anew when a rule matches that the supervisor was not shown, at decide and at redeem", async () => {
  const { gate, pay } = await start();
  const [unspent, spent] = [await pay(500), await pay(600)];
  for (const escalated of [unspent, spent]) await gate.supervisor.review(escalated, "approve");
  const granted = await pay(600, spent);
  gate.risk.answer = () => ({ value: 0.9, asOf: timestamp(gate.clock()) });
  expect(await gist(gate.redeem(granted))).toBe("ESCALATE rule");
  const again = await pay(500, unspent);
  expect(await gist(again)).toBe("ESCALATE rule");
  await gate.supervisor.review(again, "approve");
  expect(await gist(pay(500, again))).toBe("ALLOW approved");
});

it.each([
  ["leaves the rule alone", {}, "ALLOW approved"],
  ["changes its condition", { large: 200 }, "ESCALATE rule"],
  ["asks for more approvers", { approvals: 2 }, "ESCALATE rule"],
])("judges an approval under a new version that %s", async (_, change, expected) => {
  const { gate, pay } = await start();
  const escalated = await pay(500);
  await gate.supervisor.review(escalated, "approve");
  await gate.publish(policy(change));
  expect(await gist(pay(500, escalated))).toBe(expected);
});

it("queues an action once, however often it is asked for, unless there is more to show", async () => {
  const { gate, pay, waiting } = await start();
  const asked = await Promise.all([pay(500), pay(500), pay(500)]);
  expect(await waiting()).toHaveLength(1);
  await gate.supervisor.review(asked[2], "approve");
  expect(await gist(pay(500, asked[0]))).toBe("ALLOW approved");

  await pay(500);
  gate.risk.answer = () => ({ value: 0.9, asOf: timestamp(gate.clock()) });
  await pay(500);
  expect(await waiting()).toHaveLength(2);
});

it("notifies supervisors of a new escalation, and of no other decision", async () => {
  const { gate, pay } = await start();
  gate.writeSettings({ webhook: { url: (await standIn(() => undefined)).url } });
  await gate.restart();
  const escalated = await pay(500);
  await Promise.all([pay(500), pay(500, escalated), pay(1), pay("much")]);
  expect(await gate.db.selectFrom("outbox").select("subject").execute()).toEqual([{ subject: escalated.decisionId }]);
});

it("finds the newest escalation itself, and a denial for four hours", async () => {
  const { gate, pay } = await start();
  const first = await pay(500, "any");
  expect([await gist(first), await gist(pay(500, "any"))]).toEqual(["ESCALATE rule", "ESCALATE approvalPending"]);
  await gate.supervisor.review(first, "approve");
  expect(await gist(pay(501, "any"))).toBe("ESCALATE rule");
  expect(await gist(gate.redeem(await pay(500, "any")))).toBe("ALLOW approved");

  const second = await pay(500, "any");
  gate.advance(3 * HOUR);
  await gate.supervisor.review(second, "deny");
  gate.advance(4 * HOUR - MINUTE);
  expect(await gist(pay(500, "any"))).toBe("DENY approvalDenied");
  gate.advance(MINUTE);
  const third = await pay(500, "any");
  expect(await gist(third)).toBe("ESCALATE rule");

  await gate.supervisor.review(third, "approve");
  await gate.dismiss(gate.supervisor);
  expect(await gist(pay(500, "any"))).toBe("ESCALATE rule");
});

it("waits for an escalation that is no longer needed only if it is named, and spends one that was approved", async () => {
  const { gate, pay } = await start();
  const [waiting, approved] = [await pay(500), await pay(600)];
  await gate.supervisor.review(approved, "approve");
  await gate.publish(policy({ large: 800 }));
  expect(await gist(pay(500, waiting))).toBe("ESCALATE approvalPending");
  expect(await gist(pay(500, "any"))).toBe("ALLOW allowed");
  expect(await gist(pay(600, "any"))).toBe("ALLOW approved");
  expect(await gist(pay(600, approved))).toBe("DENY approvalSpent");
});

it("takes an escalation out of the queue when its grounds end", async () => {
  const { gate, agent, pay, waiting } = await start();
  const other = await gate.agent();
  const helper = await gate.delegateOf(other);
  const ended = [await pay(500), await pay(500, undefined, helper)];
  const kept = await pay(500, undefined, other);
  await gate.supervisor.revoke(agent, "Ended.");
  await other.client.withdraw(helper.delegation);
  expect(await waiting()).toEqual([kept.decisionId]);
  expect((await gate.supervisor.overview()).waiting).toBe(1);
  for (const escalated of ended) await refused(gate.supervisor.review(escalated, "approve"), code("lapsed"));

  await gate.agent(agent.client);
  await refused(gate.supervisor.review(ended[0], "approve"), code("lapsed"));
  expect(await gist(pay(500, (await pay(500)).decisionId))).toBe("ESCALATE approvalPending");

  gate.advance(30 * DAY - HOUR);
  const expiring = await pay(700, undefined, other);
  gate.advance(HOUR);
  await refused(gate.supervisor.review(expiring, "approve"), code("lapsed"));
  await expectSoundLedger(gate);
});

it("has nobody wait for an escalation whose delegation has ended", async () => {
  const { gate, agent, pay, waiting } = await start();
  const helper = await gate.delegateOf(agent);
  const ended = await pay(500, undefined, helper);
  await agent.client.withdraw(helper.delegation);
  const renewed = await gate.delegateOf(agent, ["*"], helper.client);

  expect(await gist(pay(500, ended, renewed))).toBe("DENY escalationLapsed");
  const anew = await pay(500, "any", renewed);
  expect(await waiting()).toEqual([anew.decisionId]);
});

it("lets no supervisor review an action of its delegates", async () => {
  const { gate, agent, pay } = await start();
  const middle = await gate.delegateOf(agent);
  const escalated = await pay(500, undefined, await gate.delegateOf(middle));
  gate.writeSettings({ supervisors: [{ did: agent.agent }, { did: middle.agent }] });
  await gate.running.reload();
  for (const { client } of [agent, middle]) {
    const supervisor = new SupervisorClient(gate.connect(client.connection.signer));
    await refused(supervisor.review(escalated, "approve"), code("supervisorIsAgent"));
  }
});

it("serves an approval only under the root and the policy that it was given for", async () => {
  const { gate, agent, pay } = await start();
  const helper = await gate.delegateOf(agent);
  const underOther = await gate.delegateOf(await gate.agent(), ["*"], helper.client);
  const escalated = await pay(500, undefined, helper);
  expect((await pay(500, undefined, underOther)).decisionId).not.toBe(escalated.decisionId);
  expect((await gate.supervisor.list()).items).toHaveLength(2);
  await gate.supervisor.review(escalated, "approve");
  expect(await gist(pay(500, escalated, underOther))).toBe("DENY approvalMismatch");

  gate.writePolicy({ id: "second" });
  await gate.running.reload();
  await gate.admit({ agent: agent.client, policy: "second" });
  const release = (options) => agent.ask("payment.release", { amount: 6000 }, options);
  const underSecond = await release({ policy: "second" });
  await gate.supervisor.review(underSecond, "approve");
  expect(await gist(release({ policy: "treasury", approval: underSecond.decisionId }))).toBe("DENY approvalMismatch");
});

it("keeps a supervisor and a relying party to their policies", async () => {
  const { gate, agent, pay } = await start();
  const outsider = signerFromSeed();
  const [escalated, granted, helper] = [await pay(500), await pay(1), await gate.delegateOf(agent)];
  await gate.redeem(granted);
  gate.writeSettings({
    supervisors: [{ did: outsider.did, policies: ["elsewhere"] }],
    relyingParties: [{ did: gate.relyingParty.did, policies: ["elsewhere"] }],
  });
  await gate.running.reload();
  const supervisor = new SupervisorClient(gate.connect(outsider));
  for (const attempt of [
    () => supervisor.review(escalated, "approve"),
    () => supervisor.withdrawDelegation(helper.delegation),
    () => supervisor.suspend({ policy: "treasury" }, "No."),
    () => supervisor.resume({ policy: "treasury" }, "No."),
    () => gate.report(granted, "failed"),
  ])
    await refused(attempt(), "permissionDenied");
});
