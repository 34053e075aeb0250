import { beforeAll, expect, it } from "vitest";
import { parse } from "yaml";
import { SupervisorClient } from "../../src/client/supervisor.js";
import { HOUR, MINUTE, timestamp } from "../../src/crypto/time.js";
import { gist, pay } from "../support/actions.js";
import { refused, TestGate } from "../support/gate.js";

const code = (name) => `action/review:${name}`;
let gate;
let admitted;
let large;
beforeAll(async () => {
  gate = await TestGate.start();
  admitted = await gate.admit();
  large = pay(admitted, 8000);
});

const escalate = () => gate.relyingParty.decide(large);
const withApproval = ({ decisionId }, action = large) => gate.relyingParty.decide(action, { approval: decisionId });

async function reviewed(decision) {
  const escalated = await escalate();
  await gate.supervisor.review(escalated, decision);
  return escalated;
}

it("waits, then serves the exact action once", async () => {
  const escalated = await escalate();
  const pending = await withApproval(escalated);
  expect(await gist(pending)).toBe("ESCALATE approvalPending");
  await gate.supervisor.review(escalated, "approve");
  expect(await gist(withApproval(escalated, pay(admitted, 8001)))).toBe("DENY approvalMismatch");

  const decisions = await Promise.all([withApproval(escalated), withApproval(pending)]);
  expect((await Promise.all(decisions.map(gist))).sort()).toEqual(["ALLOW approved", "DENY approvalSpent"]);
  expect(await gist(gate.relyingParty.redeem(decisions.find(({ grant }) => grant).grant, large))).toBe(
    "ALLOW approved",
  );
});

it("denies after a denial, a withdrawal, half an hour, or four hours unreviewed", async () => {
  const [denied, withdrawn, expiring, ignored] = [
    await reviewed("deny"),
    await reviewed("approve"),
    await reviewed("approve"),
    await escalate(),
  ];
  const { grant } = await withApproval(withdrawn);
  await gate.supervisor.review(withdrawn, "withdraw");
  expect(await gist(gate.relyingParty.redeem(grant, large))).toBe("DENY approvalWithdrawn");
  expect(await gist(withApproval(denied))).toBe("DENY approvalDenied");
  gate.advance(30 * MINUTE);
  expect(await gist(withApproval(expiring))).toBe("DENY approvalExpired");
  gate.advance(3.5 * HOUR);
  expect(await gist(withApproval(ignored))).toBe("DENY escalationLapsed");
  await refused(gate.supervisor.review(ignored, "approve"), code("lapsed"));
});

it("refuses a review that is not of this escalation as it stands", async () => {
  const escalated = await escalate();
  await refused(
    new SupervisorClient(gate.connect(gate.relyingPartySigner)).review(escalated, "approve"),
    "permissionDenied",
  );
  await refused(
    gate.supervisor.review(await gate.relyingParty.decide(pay(admitted, 20000)), "approve"),
    code("unknownDecision"),
  );
  await refused(
    gate.supervisor.review({ ...escalated, actionDigest: "0".repeat(64) }, "approve"),
    code("actionMismatch"),
  );
  await refused(gate.supervisor.review(escalated, "withdraw"), code("notApproved"));
  await gate.supervisor.review(escalated, "deny");
  await refused(gate.supervisor.review(escalated, "approve"), code("alreadyReviewed"));
});

it("refuses an approval that names no escalation, or whose agent has been revoked", async () => {
  expect(await gist(withApproval({ decisionId: "dec-none" }))).toBe("DENY approvalMismatch");
  const agent = await gate.admit();
  const escalated = await agent.client.decide(pay(agent, 8000));
  await gate.supervisor.review(escalated, "approve");
  await gate.supervisor.revoke(agent, "Ended.");
  expect(await gist(withApproval(escalated, pay(agent, 8000)))).toBe("DENY revoked");
});

it("holds a hundred waiting escalations for an agent, and no more", async () => {
  const busy = await gate.admit();
  const decisions = await Promise.all(
    Array.from({ length: 101 }, (_, i) => gate.relyingParty.decide(pay(busy, 6000 + i))),
  );
  expect(decisions.filter(({ outcome }) => outcome !== "ESCALATE")).toMatchObject([
    { outcome: "DENY", reason: "tooManyEscalations" },
  ]);
  expect((await escalate()).outcome).toBe("ESCALATE");
  await gate.supervisor.review(
    decisions.find(({ outcome }) => outcome === "ESCALATE"),
    "deny",
  );
  expect((await gate.relyingParty.decide(pay(busy, 7000))).outcome).toBe("ESCALATE");
});

it("does not stretch an approval over what became unknown after it", async () => {
  const rules = parse(`
    - { id: large, action: payment.release, when: params.amount > 5000, then: ESCALATE }
    - { id: risky, action: payment.release, when: signals.risk > 0.7, then: DENY, whenUnknown: ESCALATE }`);
  const cautious = await TestGate.start();
  const action = pay(await cautious.admit(), 8000);
  const scenarios = [
    {
      id: "only",
      action: "payment.release",
      prompt: "{amount} at {risk}",
      params: { amount: [1, 6000] },
      signals: { risk: [0.1, 0.9] },
    },
  ];
  cautious.writePolicy({ version: "2", rules, scenarios, draw: { scenarios: 1 } });
  await cautious.restart();
  const approveAndRetry = async (escalated, risk) => {
    await cautious.supervisor.review(escalated, "approve");
    cautious.risk.answer = () => risk && { value: risk, asOf: timestamp(cautious.clock()) };
    return cautious.relyingParty.decide(action, { approval: escalated.decisionId });
  };

  const unknown = await approveAndRetry(await cautious.relyingParty.decide(action), undefined);
  expect(unknown).toMatchObject({ outcome: "ESCALATE", evaluation: "incomplete" });
  expect(await approveAndRetry(unknown, undefined)).toMatchObject({
    outcome: "ALLOW",
    evaluation: "incomplete",
    retryable: false,
  });
  expect(await gist(approveAndRetry(await cautious.relyingParty.decide(action), 0.9))).toBe("DENY rule");
});

it("counts a delegate's escalations against its root", async () => {
  const [root, helper] = [await gate.admit(), gate.newAgent()];
  await Promise.all(Array.from({ length: 100 }, (_, i) => gate.relyingParty.decide(pay(root, 6000 + i))));
  const terms = { delegate: helper.did, scope: ["payment.*"], expiresAt: timestamp(gate.clock() + HOUR) };
  const { delegationId: delegation } = await root.client.delegate(terms);
  expect(await gist(helper.decide(pay({ agent: helper.did }, 6000), { delegation }))).toBe("DENY tooManyEscalations");
});

it("gives a revoked agent's waiting escalations back to its allowance", async () => {
  const agent = await gate.admit();
  await Promise.all(Array.from({ length: 100 }, (_, i) => gate.relyingParty.decide(pay(agent, 6000 + i))));
  await gate.supervisor.revoke(agent, "Ended.");
  await gate.admit({ agent: agent.client });
  expect(await gist(gate.relyingParty.decide(pay(agent, 7000)))).toBe("ESCALATE rule");
});

it("keeps an escalation waiting when only its agent's next offer is withdrawn", async () => {
  const agent = await gate.admit();
  const escalated = await agent.client.decide(pay(agent, 8000));
  const { applicationId } = await gate.approved({ agent: agent.client });
  await agent.client.requestOffer(applicationId);
  await gate.supervisor.revoke({ agent: agent.agent, credentialId: applicationId }, "Approved by mistake.");
  expect(await gist(withApproval(escalated, pay(agent, 8000)))).toBe("ESCALATE approvalPending");
});

it("does not revive an approval or a grant when a revoked agent is admitted again", async () => {
  const agent = await gate.admit();
  const [escalated, { grant }] = [
    await agent.client.decide(pay(agent, 8000)),
    await agent.client.decide(pay(agent, 1)),
  ];
  await gate.supervisor.review(escalated, "approve");
  await gate.supervisor.revoke(agent, "Ended.");
  await gate.admit({ agent: agent.client });
  expect(await gist(withApproval(escalated, pay(agent, 8000)))).toBe("DENY approvalExpired");
  expect(await gist(gate.relyingParty.redeem(grant, pay(agent, 1)))).toBe("DENY grantExpired");
});

it("ends a removed supervisor's approvals, spent or not", async () => {
  const [unspent, spent] = [await reviewed("approve"), await reviewed("approve")];
  const { grant } = await withApproval(spent);
  gate.writeSettings({ supervisors: [] });
  await gate.restart();
  const decision = await withApproval(unspent);
  expect([await gist(decision), await gist(gate.relyingParty.redeem(grant, large))]).toEqual(
    Array(2).fill("DENY approverRemoved"),
  );
  expect((await gate.inputsOf(decision)).supervisor.state).toBe("established-negative");
});

it("keeps an agent that has become a supervisor from reviewing itself", async () => {
  const escalated = await escalate();
  gate.writeSettings({ supervisors: [{ did: admitted.agent }] });
  await gate.restart();
  await refused(
    new SupervisorClient(gate.connect(admitted.client.connection.signer)).review(escalated, "approve"),
    code("supervisorIsAgent"),
  );
});
