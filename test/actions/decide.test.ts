import { rmSync } from "node:fs";
import { join } from "node:path";
import { createRemoteJWKSet, jwtVerify } from "jose";
import { beforeAll, describe, expect, it } from "vitest";
import { RelyingPartyClient } from "../../src/client/relying-party.js";
import { digest } from "../../src/crypto/digest.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { DAY, HOUR, timestamp } from "../../src/crypto/time.js";
import { NS } from "../../src/protocol/catalogue.js";
import { gist, pay, read, wire } from "../support/actions.js";
import { backOffice } from "../support/back-office.js";
import { refused, TestGate } from "../support/gate.js";
import { HELD_OUT, wrongOn } from "../support/treasury.js";

const limited = signerFromSeed();
let gate;
let admitted;
beforeAll(async () => {
  gate = await TestGate.prepare({ policy: { maxAttempts: 100 } });
  gate.writePolicy({ id: "second" });
  gate.writeSettings({ relyingParties: [...gate.settings.relyingParties, { did: limited.did, policies: ["second"] }] });
  await gate.serve();
  admitted = await gate.admit();
});

const ask = (action, options) => gate.relyingParty.decide(action, options);

it("lets scope grant and rules restrict", async () => {
  const lower = await gate.admit({ answer: wrongOn("refund") });
  const sandboxed = await gate.admit({ answer: wrongOn(HELD_OUT) });
  const actions = [
    pay(admitted, 5000),
    pay(admitted, 5000.5),
    pay(admitted, 10001),
    pay(lower, 1),
    read(sandboxed),
    { agent: sandboxed.agent, operation: "sandbox.run" },
  ];
  expect(await Promise.all(actions.map((action) => gist(ask(action))))).toEqual([
    "ALLOW allowed",
    "ESCALATE rule",
    "DENY rule",
    "DENY outOfScope",
    "DENY outOfScope",
    "ALLOW allowed",
  ]);
});

it.each([undefined, "100", null])("blames the caller, finally, for an amount of %j", async (amount) => {
  expect(await ask(pay(admitted, amount))).toMatchObject({
    outcome: "DENY",
    reason: "invalidParams",
    ext: { [NS]: { detail: expect.stringContaining("amount") } },
    evaluation: "complete",
    retryable: false,
  });
});

it("grants a JWT for a minute that the JWKS verifies, and the same one to a duplicate", async () => {
  const action = pay(admitted, 10);
  const document = await gate.document(admitted.client.connection.signer, "decide", { action });
  const { reply, text } = await gate.post(document);
  const { payload } = await jwtVerify(
    reply.payload.grant,
    createRemoteJWKSet(new URL(`${gate.url}/.well-known/jwks.json`)),
    { issuer: gate.did },
  );
  expect(payload).toMatchObject({
    sub: admitted.agent,
    jti: reply.payload.decisionId,
    actionDigest: digest(action),
    exp: payload.iat + 60,
  });
  expect((await gate.post(document)).text).toBe(text);
  expect(JSON.stringify(await gate.relyingParty.entry(reply.payload.evidenceDigest))).not.toMatch(/payment|invoice-1/);
});

it("denies a stranger without letting the ledger grow, whoever asks", async () => {
  const [stranger, size] = [gate.newAgent(), await gate.size()];
  const decisions = [
    await stranger.decide({ operation: "wire.send" }),
    await stranger.decide({ operation: "wire.send" }, { policy: "none", approval: "x", delegation: "y" }),
    await ask(read({ agent: stranger.did })),
    await gate.relyingParty.redeem("forged", read({ agent: stranger.did })),
  ];
  expect(decisions.map(({ outcome, evidenceDigest }) => [outcome, evidenceDigest])).toEqual(
    Array(4).fill(["DENY", undefined]),
  );
  expect(await gate.size()).toBe(size);
  expect(gate.risk.received).toEqual([]);
});

it("answers only the agent and the policy's relying parties", async () => {
  for (const signer of [signerFromSeed(), gate.supervisorSigner, limited]) {
    await refused(new RelyingPartyClient(gate.connect(signer)).decide(read(admitted)), "permissionDenied");
  }
});

it("needs the policy named when the agent holds several", async () => {
  const both = await gate.admit();
  await gate.admit({ agent: both.client, policy: "second" });
  expect(await gist(ask(read(both)))).toBe("DENY policyRequired");
  expect(await gist(ask(read(both), { policy: "second" }))).toBe("ALLOW allowed");
  expect(await gist(new RelyingPartyClient(gate.connect(limited)).decide(read(both)))).toBe("ALLOW allowed");
  expect(await gist(ask(read(admitted), { policy: "second" }))).toBe("DENY notAdmitted");
  expect(await ask(read(both), { policy: "unheard-of" })).toMatchObject({ outcome: "DENY", evaluation: "incomplete" });
});

it("needs no policy named when only one of the agent's credentials is in force", async () => {
  const both = await gate.admit();
  await gate.supervisor.revoke(await gate.admit({ agent: both.client, policy: "second" }), "Ended.");
  expect(await gist(ask(read(both)))).toBe("ALLOW allowed");
});

describe("a signal", () => {
  const aged = (value, seconds) => () => ({ value, asOf: timestamp(gate.clock() - seconds * 1000) });

  it.each([
    ["low", aged(0.1, 5), "ALLOW", "complete", "established-positive"],
    ["high", aged(0.9, 5), "DEGRADE", "complete", "established-negative"],
    ["stale", aged(0.1, 61), "DEGRADE", "incomplete", "stale"],
    ["from the future", aged(0.1, -HOUR), "DEGRADE", "incomplete", "not-established"],
    ["of the wrong type", aged("low", 0), "DEGRADE", "incomplete", "not-established"],
    ["declared unknown", () => ({ state: "not-established" }), "DEGRADE", "incomplete", "not-established"],
    ["from a source that fails", () => undefined, "DEGRADE", "incomplete", "not-established"],
  ])("that is %s", async (_, answer, outcome, evaluation, state) => {
    gate.risk.answer = answer;
    const decision = await admitted.client.decide(wire(admitted));
    expect(decision).toMatchObject({ outcome, evaluation, retryable: evaluation === "incomplete" });
    expect(decision.permit).toEqual(outcome === "DEGRADE" ? ["invoice.read"] : undefined);
    expect((await gate.inputsOf(decision))["signal:risk"].state).toBe(state);
    expect(JSON.stringify(decision)).not.toMatch(/risk|signal|stale/);
  });

  it("is shown to a relying party with its time and bound, and not its source or value", async () => {
    const asOf = timestamp(gate.clock() - 120_000);
    gate.risk.answer = () => ({ value: 0.25, asOf });
    const { ext } = await ask(wire(admitted));
    expect(ext[NS].inputs).toContainEqual({ name: "signal:risk", state: "stale", asOf, boundSeconds: 60 });
  });

  it("leaves an earlier record as it was when it is later established", async () => {
    gate.risk.answer = () => undefined;
    const first = await ask(wire(admitted));
    const recorded = await gate.inputsOf(first);
    gate.risk.answer = aged(0.1, 0);
    expect(await gist(ask(wire(admitted)))).toBe("ALLOW allowed");
    expect(await gate.inputsOf(first)).toEqual(recorded);
  });
});

it("records every input, accepted ones too", async () => {
  const inputs = await gate.inputsOf(await ask(pay(admitted, 1)));
  expect(Object.fromEntries(Object.values(inputs).map(({ name, state }) => [name, state]))).toEqual({
    ...Object.fromEntries(
      ["key", "suspension", "ledger", "policy", "credential", "last-attempt", "action"].map((name) => [
        name,
        "established-positive",
      ]),
    ),
    ...Object.fromEntries(["delegation", "approval", "consumption"].map((name) => [name, "not-required"])),
  });
  expect(inputs.action.provenance).toBe("asserted");
});

it("records why an action did not fit, and needs no signal for it", async () => {
  const sandboxed = await gate.admit({ answer: wrongOn(HELD_OUT) });
  const negative = (reason) => ({ state: "established-negative", reason });
  const asked = gate.risk.received.length;
  expect(await gate.inputsOf(await ask(wire(sandboxed)))).toMatchObject({
    action: negative("outOfScope"),
    "signal:risk": { state: "not-required" },
  });
  expect(gate.risk.received).toHaveLength(asked);
  expect((await gate.inputsOf(await ask(pay(admitted, "100")))).action).toMatchObject(negative("invalidParams"));
});

it("asks no authority about unfit parameters or a used grant", async () => {
  const office = await backOffice(`
actions: { pay: { params: { amount: number } } }
rules: [{ id: risky, action: pay, when: signals.risk > 0.7, then: DENY }]`);
  const agent = await office.agent();
  const used = await office.execute(await agent.ask("pay", { amount: 1 }));
  office.risk.received.length = 0;
  expect(await gist(agent.ask("pay", { amount: "much" }))).toBe("DENY invalidParams");
  expect(await gist(office.redeem(used))).toBe("DENY grantUsed");
  expect(office.risk.received).toEqual([]);
});

it("cannot tell once it no longer holds the policy, except that the revoked stay out", async () => {
  const office = await backOffice("actions: { read: { reversible: true } }");
  const [agent, revoked] = [await office.agent(), await office.agent()];
  const granted = await agent.ask("read");
  await office.supervisor.revoke(revoked, "Ended.");
  office.writePolicy({ id: "second" });
  rmSync(join(office.home, "policies/treasury"), { recursive: true });
  await office.restart();
  const undecided = { outcome: "DENY", evaluation: "incomplete", retryable: true };
  expect([await agent.ask("read"), await office.redeem(granted)]).toMatchObject([undecided, undecided]);
  expect(await revoked.ask("read")).toMatchObject({ outcome: "DENY", reason: "revoked", retryable: false });
  await refused(office.delegateOf(agent), "unavailable");
});

it("denies the revoked, the blocked and the expired, each finally", async () => {
  const [revoked, blocked] = [await gate.admit(), await gate.blocked()];
  await gate.supervisor.revoke(revoked, "Ended.");
  await refused(blocked.client.collect(blocked.applicationId), "agent-admission/issue:blockedNoIssuance");
  gate.advance(30 * DAY);
  const decisions = await Promise.all([revoked, blocked, admitted].map((who) => ask(read(who))));
  expect(await Promise.all(decisions.map(gist))).toEqual(["DENY revoked", "DENY blocked", "DENY credentialExpired"]);
  expect(decisions.map(({ evaluation, retryable }) => [evaluation, retryable])).toEqual(
    Array(3).fill(["complete", false]),
  );
});
