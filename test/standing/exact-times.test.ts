import { beforeAll, expect, it, vi } from "vitest";
import { DAY, HOUR, MINUTE, timestamp } from "../../src/crypto/time.js";
import { gist, read } from "../support/actions.js";
import { backOffice } from "../support/back-office.js";
import { refused, TestGate } from "../support/gate.js";
import { HELD_OUT, wrongOn } from "../support/treasury.js";

// The clock stands still, so that each limit is tried in its last millisecond and in the one after.

let gate;
beforeAll(async () => {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date("2030-01-01") });
  gate = await backOffice(`
history: { sent: { of: send } }
rules:
  - { id: ask, action: pay, then: ESCALATE }
  - { id: few, action: send, when: history.sent > 9, then: DENY }`);
});

async function around(limit, look, on = gate) {
  on.advance(limit - 1);
  const before = await look();
  on.advance(1);
  return [before, await look()];
}

it("ends a delegation at its expiry", async () => {
  const helper = await gate.delegateOf(await gate.agent());
  expect(await around(2 * HOUR, () => gist(helper.ask("ping")))).toEqual(["ALLOW allowed", "DENY delegationExpired"]);
});

it("ends a credential at its expiry", async () => {
  const agent = await gate.agent();
  const look = async () => [await gist(agent.ask("ping")), (await gate.relyingParty.status(agent)).standing];
  expect(await around(30 * DAY, look)).toEqual([
    ["ALLOW allowed", "admitted"],
    ["DENY credentialExpired", "expired"],
  ]);
});

it("ends an admission a day after an adverse verdict, and not after a good one", async () => {
  const treasury = await TestGate.start();
  const agents = [await treasury.admit(), await treasury.admit()];
  await treasury.answered({ agent: agents[0].client, answer: wrongOn(HELD_OUT) });
  await treasury.answered({ agent: agents[1].client });
  const look = () => Promise.all(agents.map((agent) => gist(agent.client.decide(read(agent)))));
  expect(await around(DAY, look, treasury)).toEqual([
    ["ALLOW allowed", "ALLOW allowed"],
    ["DENY notAdmitted", "ALLOW allowed"],
  ]);
});

it.each([true, false])("ends an approval after seven days (offer fetched: %s)", async (fetched) => {
  const { client, applicationId } = await gate.approved({ answer: () => "ALLOW" });
  if (fetched) await client.requestOffer(applicationId);
  const inTime = await gate.approved({ answer: () => "ALLOW" });
  gate.advance(7 * DAY - 1);
  await inTime.client.collect(inTime.applicationId);
  gate.advance(1);
  await refused(client.requestOffer(applicationId), "agent-admission/issue:offerLapsed");
});

it("ends a grant after a minute", async () => {
  const agent = await gate.agent();
  const grants = [await agent.ask("ping"), await agent.ask("ping")];
  expect(await around(MINUTE, () => gist(gate.redeem(grants.pop())))).toEqual(["ALLOW allowed", "DENY grantExpired"]);
});

it("keeps a grant's share of a total until the grant ends", async () => {
  const agent = await gate.agent();
  const first = await agent.ask("send");
  gate.advance(MINUTE - 1);
  await agent.ask("send");
  expect(await gist(gate.redeem(first))).toBe("ALLOW allowed");
  gate.advance(1);
});

it("offers no credential once a newer version's re-examination is due", async () => {
  const office = await backOffice();
  const { client, applicationId } = await office.approved({ answer: () => "ALLOW" });
  await office.publish("reexamineWithin: 2d");
  office.advance(2 * DAY);
  await refused(client.requestOffer(applicationId), "agent-admission/issue:offerLapsed");
});

it.each([
  [MINUTE, undefined, undefined],
  [MINUTE + 1, undefined, "malformedRequest"],
  [1 - 6 * MINUTE, undefined, undefined],
  [-6 * MINUTE, undefined, "expired"],
  [-HOUR, 1, undefined],
  [-HOUR, 0, "expired"],
  [1, 1, "malformedRequest"],
  [1 - 30 * DAY - MINUTE, DAY, undefined],
  [-30 * DAY - MINUTE, DAY, "expired"],
])("answers a request issued at %d ms that expires at %s with the error %s", async (issued, expires, code) => {
  const at = (offset) => (offset === undefined ? undefined : new Date(gate.clock() + offset).toISOString());
  const times = { issuedAt: at(issued), expiresAt: at(expires) };
  const document = await gate.document(gate.relyingPartySigner, "openSession", {}, times);
  expect((await gate.post(document)).code).toBe(code);
});

it("refuses a read that says it is too old", async () => {
  const { agent } = await gate.agent();
  const document = await gate.document(gate.relyingPartySigner, "status", { agent });
  const look = async () => (await gate.post(document)).code;
  expect(await around(6 * MINUTE, look)).toEqual([undefined, "expired"]);
});

it("ends an escalation after four hours", async () => {
  const agent = await gate.agent();
  const escalated = await agent.ask("pay");
  const look = () => gist(agent.ask("pay", undefined, { approval: escalated.decisionId }));
  expect(await around(4 * HOUR, look)).toEqual(["ESCALATE approvalPending", "DENY escalationLapsed"]);
  await refused(gate.supervisor.review(escalated, "approve"), "action/review:lapsed");
});

it("takes a delegation that ends from the next millisecond until its parent does", async () => {
  const { client } = await gate.agent();
  const until = (expiresAt) => client.delegate({ delegate: gate.newAgent().did, scope: ["ping"], expiresAt });
  const lasting = (duration) => until(timestamp(gate.clock() + duration));
  await refused(lasting(0), "authority/delegate:alreadyExpired");
  await Promise.all([lasting(1), lasting(30 * DAY)]);
  await refused(lasting(30 * DAY + 1), "authority/delegate:outlastsParent");
  for (const unreal of ["2031-02-30T00:00:00Z", "2030-12-31T23:59:60Z"])
    await refused(until(unreal), "malformedRequest");
});
