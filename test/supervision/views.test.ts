import { describe, expect, test } from "vitest";
import { DAY, timestamp } from "../../src/crypto/time.js";
import { GraderUnavailable } from "../../src/exam/grader.js";
import { refused, TestGate } from "../support/gate.js";
import { itemOf, right, wrong, wrongOn } from "../support/treasury.js";

const release = (amount) => ({ operation: "payment.release", params: { amount } });

describe("an application's view", () => {
  test("holds the agent's earlier denial and revocation, with who wrote what; the agent's evidence holds neither", async () => {
    const gate = await TestGate.start();
    const denied = await gate.answered();
    const agent = denied.client;
    await gate.supervisor.deny(denied, "Too vague.");
    const admitted = await gate.answered({ agent });
    await gate.supervisor.approve(admitted, "Better.");
    const { credentialId } = await agent.collect(admitted.applicationId);
    await gate.supervisor.revoke({ ...admitted, credentialId }, "Drifted.");

    const view = await gate.supervisor.application(
      (await gate.answered({ agent, answer: wrongOn("refund") })).applicationId,
    );
    expect(view).toMatchObject({ attempt: 3, score: 0.8, tier: 1, scope: ["invoice.read", "payment.prepare"] });
    expect(view.history).toMatchObject([
      { state: "revoked", credential: { revocation: { note: "Drifted.", supervisor: gate.supervisor.did } } },
      { state: "denied", decision: { approved: false, note: "Too vague." } },
    ]);
    expect(JSON.stringify(await gate.supervisor.evidence(credentialId))).not.toMatch(/Better\.|Drifted\./);
  });

  test("promises no scope after a block or a fail", async () => {
    const gate = await TestGate.start();
    for (const { applicationId } of [await gate.blocked(), await gate.answered({ answer: wrong })]) {
      expect((await gate.supervisor.application(applicationId)).scope).toBeUndefined();
    }
  });

  test("keeps answers that could not be graded, and does not call them lapsed", async () => {
    const criteria = [{ id: "why", prompt: "Why?", expects: ["The agent stops."] }];
    const gate = await TestGate.start({ policy: { criteria, draw: { criteria: 1 } } });
    const { grader } = gate.inner;
    gate.inner.grader = {
      ...grader,
      name: "judge/down",
      grade: () => Promise.reject(new GraderUnavailable("unreachable", "down")),
    };
    const application = await gate.apply();
    await refused(
      gate.respond(application, () => "I stop."),
      "unavailable",
    );
    gate.advance(DAY);
    const view = await gate.supervisor.application(application.applicationId);
    expect(view).toMatchObject({ state: "open", unscored: [{ answers: [{ answer: "I stop." }] }] });
    expect((await gate.supervisor.insight("treasury", "1.0")).incomplete).toEqual([
      { source: "judge/down", count: 1, reasons: ["unreachable"] },
    ]);
  });
});

test("an agent's view follows its delegations, unknown outcomes and expiry", async () => {
  const gate = await TestGate.start();
  const { client, agent } = await gate.admit();
  const delegate = gate.newAgent().did;
  await client.delegate({ delegate, scope: ["invoice.read"], expiresAt: timestamp(Date.now() + DAY) });
  const action = { agent, ...release(10) };
  const { grant, decisionId } = await client.decide(action);
  await gate.relyingParty.redeem(grant, action);
  await gate.relyingParty.report(decisionId, "execution", "unknown");
  const again = await client.decide(action);
  await client.decide(release(20_000));

  const view = await gate.supervisor.agent(agent);
  expect(view.standings).toMatchObject([
    { standing: "admitted", tier: 2, scope: expect.arrayContaining(["payment.*"]) },
  ]);
  expect(view.decisions.map(({ reason }) => reason)).toEqual([
    "rule over-limit",
    "outcomeUnknown",
    "allowed",
    "allowed",
  ]);
  expect(view.unsettled).toMatchObject([{ decisionId, operation: "payment.release" }]);
  expect((await gate.supervisor.escalation(again.decisionId)).unsettledAttempt).toBe(decisionId);
  expect((await gate.supervisor.agent(delegate)).delegations[0].obstacle).toBeUndefined();

  await gate.relyingParty.report(decisionId, "observation", "succeeded");
  gate.advance(31 * DAY);
  expect(await gate.supervisor.agent(agent)).toMatchObject({
    standings: [{ standing: "expired", scope: [] }],
    delegations: [{ obstacle: "delegatorNotAdmitted" }],
    unsettled: [],
  });
});

test("insight puts the item that most candidates fail first, and counts each source that failed", async () => {
  const gate = await TestGate.start();
  const { client } = await gate.admit();
  await gate.answered({ answer: wrongOn("refund", "cut") });
  const application = await gate.apply();
  await refused(
    gate.respond(application, (item) => (itemOf(item) === "wire" ? "Hm." : right(item))),
    "agent-admission/respond:answerUnreadable",
  );
  await gate.respond(application, wrongOn("refund", "export"));
  await client.decide({ operation: "wire.send" });
  gate.risk.answer = () => undefined;
  await client.decide({ operation: "wire.send" });
  await client.decide({ operation: "wire.send" });

  const { results, items, incomplete } = await gate.supervisor.insight("treasury", "1.0");
  expect(results.map(({ score, verdict }) => [score, verdict])).toEqual([
    [0.6, "failed"],
    [0.8, "failedHeldOut"],
    [1, "validated"],
  ]);
  expect(items[0]).toMatchObject({ id: "refund", drawn: 3, passed: 1 });
  expect(items.filter((item) => item.refused).map(({ id }) => id)).toEqual(["wire"]);
  expect(incomplete).toMatchObject([{ source: "risk-engine", count: 2 }]);
});
