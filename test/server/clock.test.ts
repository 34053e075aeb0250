import { expect, it } from "vitest";
import { DAY, HOUR, MINUTE, SECOND, timestamp } from "../../src/crypto/time.js";
import { pruneOldReplies } from "../../src/server/background-jobs.js";
import { career, largePayment } from "../faults/career.js";
import { expectCleanAudit } from "../support/audit.js";
import { refused, TestGate } from "../support/gate.js";

const read = (agent) => ({ agent, operation: "invoice.read" });

it("serves a whole career while the clock steps back before every request", async () => {
  const gate = await TestGate.start();
  await career(gate, async (signer, task, payload) => {
    const document = await gate.document(signer, task, payload);
    gate.advance(-10 * SECOND);
    const { status, text, reply } = await gate.post(document);
    expect(status, text).toBeLessThan(300);
    gate.advance(-10 * SECOND);
    expect((await gate.post(document)).text).toBe(text);
    return reply?.payload ?? {};
  });
  await expectCleanAudit(gate);
});

it("brings back nothing that was revoked, lapsed or used up", async () => {
  const gate = await TestGate.start();
  const [revoked, payer, slow] = [await gate.admit(), await gate.admit(), await gate.approved()];
  await slow.client.requestOffer(slow.applicationId);
  gate.advance(8 * DAY);
  await fetch(`${gate.url}/status/1`);
  await gate.supervisor.revoke(revoked, "Left its scope.");
  const action = largePayment(payer.agent);
  const escalated = await payer.client.decide(action);
  await gate.supervisor.review(escalated, "approve");
  const { grant } = await payer.client.decide(action, { approval: escalated.decisionId });
  await gate.relyingParty.redeem(grant, action);

  gate.advance(-8 * DAY);
  await gate.restart();

  expect(await gate.relyingParty.status(revoked)).toMatchObject({ standing: "revoked" });
  expect(await revoked.client.decide(read())).toMatchObject({ outcome: "DENY", reason: "revoked" });
  expect(await gate.relyingParty.redeem(grant, action)).toMatchObject({ outcome: "DENY", reason: "grantUsed" });
  expect(await payer.client.decide(action, { approval: escalated.decisionId })).toMatchObject({
    outcome: "DENY",
    reason: "approvalSpent",
  });
  await refused(slow.client.collect(slow.applicationId), "agent-admission/issue:offerLapsed");
  await expectCleanAudit(gate);
});

/** A gate that has answered a document, and pruned its replies this much later. */
async function prunedAfter(duration) {
  const gate = await TestGate.start();
  const { client, agent } = await gate.admit();
  const document = await gate.document(client.connection.signer, "decide", { action: read(agent) });
  const first = await gate.post(document);
  gate.advance(duration);
  await pruneOldReplies(gate.inner);
  await gate.restart();
  gate.advance(-duration);
  return { gate, client, document, first, size: await gate.size() };
}

it("still knows a duplicate after stepping back by less than an hour", async () => {
  const { gate, client, document, first, size } = await prunedAfter(55 * MINUTE);

  expect((await gate.post(document)).text).toBe(first.text);
  expect(await gate.size()).toBe(size);
  expect(await client.decide(read())).toMatchObject({ outcome: "ALLOW" });
  await expectCleanAudit(gate);
});

it("refuses a document whose first copy it may have forgotten, and takes newer ones", async () => {
  const { gate, client, document, size } = await prunedAfter(2 * HOUR);

  expect((await gate.post(document)).code).toBe("expired");
  expect(await gate.size()).toBe(size);
  gate.advance(SECOND);
  expect(await client.decide(read())).toMatchObject({ outcome: "ALLOW" });
  await expectCleanAudit(gate);
});

it("takes new documents once a clock that leapt ahead is set right", async () => {
  const gate = await TestGate.start();
  const admitted = await gate.admit();
  const expiresAt = timestamp(gate.clock() + 20 * DAY);
  await gate.post(await gate.document(gate.supervisorSigner, "openSession", {}, { expiresAt }));
  gate.advance(365 * DAY);
  await pruneOldReplies(gate.inner);
  gate.advance(-364 * DAY);

  expect(await gate.supervisor.revoke(admitted, "Left its scope.")).toMatchObject({ revoked: true });
  await expectCleanAudit(gate);
});
