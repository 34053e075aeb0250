import { describe, expect, test } from "vitest";
import { noticeExpiring } from "../../../src/admission/expiring.js";
import { verifyProof } from "../../../src/crypto/proof.js";
import { DAY, HOUR, MINUTE } from "../../../src/crypto/time.js";
import { reportFault } from "../../../src/server/failures.js";
import { TestGate } from "../../support/gate.js";
import { deliverAll, owedBy, receiver } from "../../support/hooks.js";

async function gateWith(hook, policy) {
  const heard = await receiver();
  const gate = await TestGate.start({ policy, settings: { webhooks: [{ name: "a", url: heard.url, ...hook }] } });
  return { gate, heard };
}

test("each hook hears the events that it chose, with a link to the item, under the gate's proof", async () => {
  const [all, some] = [await receiver(), await receiver()];
  const webhooks = [
    { name: "all", url: all.url },
    { name: "some", url: some.url, events: ["revoked", "suspended"], format: "brief" },
  ];
  const gate = await TestGate.start({ settings: { webhooks } });
  const admitted = await gate.admit();
  const { agent, applicationId, credentialId } = admitted;
  const action = { operation: "payment.release", target: "8274", params: { amount: 7000 } };
  const { decisionId } = await admitted.client.decide(action);
  const send = (task, more) => gate.supervisor.connection.send(task, { policy: "treasury", reason: "Why.", ...more });
  const suspended = await send("suspend", { agent });
  await send("suspend", { agent });
  const resumed = await send("resume", { agent });
  const stopped = await send("suspend");
  await gate.supervisor.revoke(admitted, "Its key leaked.");
  await deliverAll(gate);

  const page = `${gate.url}/console/`;
  const common = { policy: "treasury", at: expect.any(String), console: page, proof: expect.any(Object) };
  const ofAgent = { ...common, agent, link: `${page}#/agent/${encodeURIComponent(agent)}` };
  const expected = [
    { ...ofAgent, event: "applicationWaiting", id: applicationId, link: `${page}#/application/${applicationId}` },
    {
      ...ofAgent,
      ...{ event: "escalationWaiting", id: decisionId, operation: "payment.release", target: "8274" },
      link: `${page}#/escalation/${decisionId}`,
    },
    { ...ofAgent, event: "suspended", id: suspended.evidenceDigest },
    { ...ofAgent, event: "resumed", id: resumed.evidenceDigest },
    { ...common, event: "suspended", id: stopped.evidenceDigest, link: `${page}#/agents?policy=treasury` },
    { ...ofAgent, event: "revoked", id: credentialId, cause: "revoked" },
  ];
  expect(all.bodies()).toHaveLength(expected.length);
  expect(all.bodies()).toEqual(expect.arrayContaining(expected));
  expect(all.events().indexOf("resumed")).toBeGreaterThan(
    all.bodies().findIndex(({ id }) => id === suspended.evidenceDigest),
  );
  expect(some.events().sort()).toEqual(["revoked", "suspended", "suspended"]);
  expect(some.bodies()).toContainEqual({ ...common, event: "revoked", id: credentialId });
  for (const body of all.bodies()) {
    const signer = { signer: gate.did, now: gate.clock() };
    expect(await verifyProof(body, body.proof, signer, gate.inner.verifier)).toEqual({ state: "valid" });
  }
});

test("a renewal is no revocation, and an adverse verdict is one", async () => {
  const { gate, heard } = await gateWith({ events: ["revoked"] }, { maxAttempts: 100 });
  const { client: agent } = await gate.admit();
  const { credentialId } = await gate.admit({ agent });
  await gate.blocked({ agent });
  await deliverAll(gate);
  expect(heard.bodies()).toMatchObject([{ id: credentialId, cause: "adverseVerdict" }]);
});

test("a revocation does not wait for a hook", async () => {
  const { gate, heard } = await gateWith({ events: ["revoked"] });
  heard.status = 503;
  const admitted = await gate.admit();
  await gate.supervisor.revoke(admitted, "Its key leaked.");
  expect(await owedBy(gate)).toHaveLength(1);
  expect(await gate.inner.relay.deliver(admitted.credentialId)).toEqual([]);
});

describe("a credential near its end", () => {
  async function toldAfter(gate, heard, wait) {
    gate.advance(wait);
    await noticeExpiring(gate.inner);
    await deliverAll(gate);
    return heard.bodies().map(({ id }) => id);
  }

  test("is told once, across a restart, unless it has ended or was never signed", async () => {
    const { gate, heard } = await gateWith({ events: ["expiring"] }, { credentialLifetime: "10d" });
    const { credentialId, credential, agent } = await gate.admit();
    await gate.supervisor.revoke(await gate.admit(), "Gone.");
    expect(await toldAfter(gate, heard, 7 * DAY - HOUR)).toEqual([]);
    expect(await toldAfter(gate, heard, 2 * HOUR)).toEqual([credentialId]);
    expect(heard.bodies()).toMatchObject([{ event: "expiring", agent, validUntil: credential.validUntil }]);
    await gate.restart();
    expect(await toldAfter(gate, heard, HOUR)).toEqual([credentialId]);
  });

  test("is not told in the first half of a short life, nor after it, and is told again of an earlier end", async () => {
    const { gate, heard } = await gateWith({ events: ["expiring"] }, { credentialLifetime: "10h" });
    await gate.admit();
    gate.advance(11 * HOUR);
    const { credentialId } = await gate.admit();
    const unsigned = await gate.approved();
    await unsigned.client.requestOffer(unsigned.applicationId);
    expect(await toldAfter(gate, heard, 4 * HOUR)).toEqual([]);
    expect(await toldAfter(gate, heard, 2 * HOUR)).toEqual([credentialId]);
    gate.writePolicy({ version: "2.0", reexamineWithin: "1h" });
    await gate.running.reload();
    expect(await toldAfter(gate, heard, MINUTE)).toEqual([credentialId, credentialId]);
  });

  test("is found by the gate itself, as early as the hook asks", async () => {
    const { gate, heard } = await gateWith({ events: ["expiring"], expiringWithin: "14d" });
    await gate.admit();
    gate.advance(17 * DAY);
    await gate.restart();
    await expect.poll(heard.events, { timeout: 20_000 }).toEqual(["expiring"]);
  });
});

test("a ledger fault is told once while it lasts, and again when it returns, with no use of the outbox", async () => {
  const { gate, heard } = await gateWith({ events: ["ledgerFault"] });
  await expect.poll(() => gate.inner.metrics.audits.get().then(({ values }) => values[0].value)).toBeGreaterThan(0);
  const look = () => gate.inner.faultNotices.deliverDue(gate.url);
  heard.status = 503;
  await reportFault(gate.inner, "entry 3: it is missing");
  await expect.poll(() => heard.requests.length, { timeout: 20_000 }).toBeGreaterThan(0);
  heard.status = 200;
  const taken = () => heard.requests.filter(({ status }) => status === 200);
  await expect.poll(() => taken().length, { timeout: 20_000 }).toBe(1);
  expect(taken()[0].body).toMatchObject({ fault: "entry 3: it is missing", link: `${gate.url}/console/#/ledger` });
  expect(taken()[0].headers["webhook-id"]).toBe(heard.requests[0].headers["webhook-id"]);
  await expect.poll(() => gate.inner.metrics.text()).toContain('result="delivered"} 1');
  gate.advance(HOUR);
  await look();
  expect([taken().length, await owedBy(gate)]).toEqual([1, []]);

  await gate.inner.ledger.setFault(null);
  await look();
  await reportFault(gate.inner, "entry 3: it is missing");
  await expect.poll(() => taken().length, { timeout: 20_000 }).toBe(2);
  expect(taken()[1].headers["webhook-id"]).not.toBe(taken()[0].headers["webhook-id"]);
});
