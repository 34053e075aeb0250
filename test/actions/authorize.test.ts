import { beforeAll, beforeEach, describe, expect, it } from "vitest";
import { redecide } from "../../src/actions/redecide/index.js";
import { RelyingPartyClient } from "../../src/client/relying-party.js";
import { digest } from "../../src/crypto/digest.js";
import { canonicalJson } from "../../src/crypto/json.js";
import { createProof } from "../../src/crypto/proof.js";
import { sha256Hex } from "../../src/crypto/sha256.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { MINUTE, timestamp } from "../../src/crypto/time.js";
import { auditLedger } from "../../src/ledger/audit.js";
import { readRecord } from "../../src/ledger/records.js";
import { compilePolicy } from "../../src/policy/policy.js";
import { agentQuestion, decisionIdOf } from "../../src/protocol/authorization.js";
import { newStamp } from "../../src/protocol/document.js";
import { LEDGER_RULES } from "../../src/server/ledger-rules.js";
import { gist, wire } from "../support/actions.js";
import { backOffice, expectSoundLedger } from "../support/back-office.js";
import { expectReports, lastAttempt } from "../support/enforcement.js";
import { refused, TestGate } from "../support/gate.js";
import { rotate } from "../support/rotation.js";

const POLICY = `
actions: { pay: { params: { amount: number } }, read: { reversible: true } }
tiers: [{ tier: 0, scope: [] }, { tier: 1, scope: [ping, pay, read] }]
history: { paid: { of: pay, sum: params.amount } }
rules:
  - { id: large, action: pay, when: params.amount > 500, then: ESCALATE }
  - { id: cap, action: pay, when: history.paid + params.amount > 1000, then: DENY }`;

let gate, agent;
beforeAll(async () => {
  gate = await backOffice(POLICY);
});
beforeEach(async () => {
  agent = await gate.agent();
});

const payment = (amount, by = agent) => ({ agent: by.agent, operation: "pay", params: { amount } });
const pay = (amount, options) => gate.relyingParty.authorize(payment(amount), options);

/** A relying party's request, with a proof of the question by `signer`. */
async function broughtFor(signer, payload, on = gate, signed = payload) {
  const stamp = newStamp(on.clock());
  const decisionId = decisionIdOf({ ...stamp, issuer: on.relyingParty.did, recipient: on.did });
  const question = agentQuestion(signed, { decisionId, actionDigest: digest(signed.action) });
  const agentProof = await createProof(question, signer, { proofPurpose: "authentication" });
  return on.document(on.relyingPartySigner, "authorize", { ...payload, agentProof }, stamp);
}

it("makes one entry, and leaves no grant that could be used", async () => {
  const before = await gate.size();
  const decision = await pay(10);
  expect([decision.outcome, decision.grant, await gate.size()]).toEqual(["ALLOW", undefined, before + 1]);
  expect(await gate.relyingParty.entry(decision.evidenceDigest)).toMatchObject({ redeemed: true });
  const grant = await gate.inner.grants.sign({ ...decision, agent: agent.agent, issuedAt: gate.clock() });
  expect(await gist(gate.relyingParty.redeem(grant, payment(10)))).toBe("DENY grantUsed");
});

it("is only for a relying party of the policy, and never for an action of its own or of its delegates", async () => {
  const [elsewhere, own] = [gate.connect(), gate.connect(agent.client.connection.signer)];
  const helper = await gate.delegateOf(agent, ["pay"]);
  const ask = (as, ...question) => refused(new RelyingPartyClient(as).authorize(...question), "permissionDenied");
  await ask(own, payment(1));
  const listed = [{ did: elsewhere.signer.did, policies: ["another"] }, { did: agent.agent }];
  gate.writeSettings({ relyingParties: [...gate.settings.relyingParties, ...listed] });
  await gate.running.reload();
  await ask(elsewhere, payment(1));
  await ask(own, payment(1));
  await ask(own, payment(1, helper), { delegation: helper.delegation });
});

it("holds a repeat until the promised report, and then for a supervisor", async () => {
  const decisions = await Promise.all([1, 2, 3].map(() => pay(10, { reportWithin: 30 })));
  expect(decisions.map(({ reason }) => reason).sort()).toEqual(["allowed", "attemptInProgress", "attemptInProgress"]);
  await gate.report(
    decisions.find(({ outcome }) => outcome === "ALLOW"),
    "succeeded",
  );
  expect(await gist(pay(10, { reportWithin: 30 }))).toBe("ALLOW allowed");
  gate.advance(MINUTE);
  expect(await gist(pay(10))).toBe("ESCALATE outcomeUnknown");
});

it("counts an action once, for longer than a grant lasts, and until it fails", async () => {
  const decisions = await Promise.all([400, 400, 400].map((amount) => pay(amount)));
  const allowed = decisions.filter(({ outcome }) => outcome === "ALLOW");
  expect(allowed).toHaveLength(2);
  gate.advance(2 * MINUTE);
  expect(await gist(pay(201))).toBe("DENY rule");
  await gate.report(allowed[0], "failed");
  expect(await gist(pay(500))).toBe("ALLOW allowed");
});

it("counts in the totals of a proposed policy too", async () => {
  const since = gate.clock();
  await pay(400);
  gate.advance(2 * MINUTE);
  await pay(401);
  const { sql } = gate.inner.ledger;
  const { definition } = await sql.find("policies", { id: "treasury" });
  const outcomes = [];
  for await (const each of redecide(sql, compilePolicy(JSON.parse(definition.replace("> 1000", "> 800"))), since))
    if (each.action.agent === agent.agent) outcomes.push(each.after.outcome);
  expect(outcomes).toEqual(["ALLOW", "DENY"]);
});

it("spends an approval once, and shows supervisors one action that was redeemed", async () => {
  const escalated = await pay(501);
  await gate.supervisor.review(escalated, "approve");
  const allowed = await pay(501, { approval: escalated.decisionId });
  expect((await gate.supervisor.activity({ agent: agent.agent })).items).toMatchObject([
    { outcome: "ALLOW", result: "notReported" },
  ]);
  await gate.report(allowed, "failed");
  expect(await gist(pay(501, { approval: escalated.decisionId }))).toBe("DENY approvalSpent");
  const { timeline } = await gate.supervisor.escalation(escalated.decisionId);
  expect(timeline.map(({ step }) => step)).toEqual(["escalated", "approved", "granted", "redeemed", "reported"]);
});

it("asks a costly action's signal afresh each time", async () => {
  const treasury = await TestGate.start();
  const action = wire(await treasury.admit());
  expect(await gist(treasury.relyingParty.authorize(action))).toBe("ALLOW allowed");
  treasury.risk.answer = () => ({ value: 0.9, asOf: timestamp(treasury.clock()) });
  expect(await gist(treasury.relyingParty.authorize(action))).toBe("DEGRADE rule");
});

it("gives the id that the specification says, and the same reply to a copy", async () => {
  const document = await gate.document(gate.relyingPartySigner, "authorize", { action: payment(1) });
  const { issuer, recipient, id, issuedAt } = document;
  const hash = sha256Hex(JSON.stringify([issuer, recipient, id, null, issuedAt, null]));
  const first = await gate.post(document);
  expect(first.reply.payload.decisionId).toBe(`dec-${Date.parse(issuedAt).toString(36)}${hash.slice(0, 20)}`);
  expect((await gate.post(document)).text).toBe(first.text);
  await gate.db.deleteFrom("replies").execute();
  expect((await gate.post(document)).code).toBe("idConflict");
});

it("records enforcement with the execution, once", async () => {
  const { connection } = gate.relyingParty;
  const { decisionId } = await pay(1);
  await connection.send("report", { decisionId, stage: "execution", result: "unknown", enforced: true });
  await connection.send("report", { decisionId, stage: "observation", result: "failed", enforced: true });
  const { steps } = await gate.supervisor.action(decisionId);
  expect(steps.slice(1).map(({ stage, result }) => `${stage} ${result}`)).toEqual([
    "enforcement succeeded",
    "execution unknown",
    "observation failed",
  ]);
});

it("records enforcement with an execution that was already reported", async () => {
  const { decisionId } = await pay(1);
  const first = await gate.report({ decisionId }, "succeeded");
  const again = { decisionId, stage: "execution", result: "succeeded", enforced: true };
  expect(await gate.relyingParty.connection.send("report", again)).toEqual(first);
  await expectReports(gate, decisionId, { enforcement: "succeeded", execution: "succeeded" });
});

describe("a failure", () => {
  const forward = async (url, request) => {
    const response = await fetch(url, request);
    return { status: response.status, bytes: new Uint8Array(await response.arrayBuffer()) };
  };
  const notListening = () => Promise.reject(Object.assign(new Error("refused"), { code: "ECONNREFUSED" }));
  const through = (transport, on = gate) => new RelyingPartyClient({ ...on.connect(on.relyingPartySigner), transport });

  it("names the decision to report on, if the request may have taken effect", async () => {
    const losing = through((...request) => forward(...request).then(() => Promise.reject(new Error("reset"))));
    const { decisionId } = await refused(losing.authorize(payment(500), { reportWithin: 60 }), "gateUnreachable");
    expect(await gist(pay(500))).toBe("DENY attemptInProgress");
    await gate.report({ decisionId }, "failed");
    expect(await gist(pay(500))).toBe("ALLOW allowed");
  });

  it("names none otherwise", async () => {
    const errors = [
      await refused(through(notListening).authorize(payment(1)), "gateUnreachable"),
      await refused(pay(1, { reportWithin: 0 }), "malformedRequest"),
      await refused(pay(1, { termsDigest: digest(null) }), "action/authorize:termsChanged"),
    ];
    expect(errors.filter((error) => "decisionId" in error)).toEqual([]);
  });

  it("to fetch the gate's new key does not pass for a request that was never sent", async () => {
    const other = await backOffice();
    const action = { agent: (await other.agent()).agent, operation: "ping" };
    const client = through((url, request) => (request.body ? forward(url, request) : notListening()), other);
    await rotate(other);
    const error = await refused(client.authorize(action), "gateUnreachable");
    expect([error.wasNeverSent, error.decisionId]).toEqual([false, await lastAttempt(other, action.agent)]);
  });
});

it.each(["authorize", "decide"])("%s on terms that do not hold records and spends nothing", async (task) => {
  const { connection } = gate.relyingParty;
  const { covered } = await connection.send("scope", { agent: agent.agent, operations: ["pay"] });
  const ask = (terms, action = payment(501)) =>
    connection.send(task, { action, approval: "any", termsDigest: digest(terms) });
  await gate.supervisor.review(await ask(covered[0]), "approve");
  const before = await gate.size();
  for (const stale of [null, { ...covered[0], reversible: true }, { ...covered[0], params: {} }])
    await refused(ask(stale), `action/${task}:termsChanged`);
  expect(await gate.size()).toBe(before);
  expect(await gist(ask(covered[0]))).toBe("ALLOW approved");
  expect(await gist(ask(null, { agent: agent.agent, operation: "other" }))).toBe("DENY outOfScope");
});

describe("the agent's proof", () => {
  it("is recorded, and serves for no other key, question or request", async () => {
    const { signer } = agent.client.connection;
    const payload = { action: payment(1) };
    const document = await broughtFor(signer, payload);
    const { inputs } = (await gate.supervisor.action((await gate.post(document)).reply.payload.decisionId)).steps[0];
    expect(inputs).toContainEqual(expect.objectContaining({ name: "agent-key", source: agent.agent }));
    for (const wrong of [
      broughtFor(signerFromSeed(), payload),
      broughtFor(signer, { action: payment(2) }, gate, payload),
      broughtFor(signer, { ...payload, taskId: "another" }, gate, payload),
      gate.document(gate.relyingPartySigner, "authorize", document.payload),
    ])
      expect((await gate.post(await wrong)).code).toBe("proofInvalid");
  });
});

describe("an audit", () => {
  it("passes all of the above", () => expectSoundLedger(gate));

  const signedAs = (task) => (on, payload) => on.document(on.relyingPartySigner, task, payload);
  it.each([
    ["a redemption that only `decide` asked for", signedAs("decide"), {}, "of another task"],
    ["an agent's proof that is not there", signedAs("authorize"), {}, "something else"],
    ["another key's proof", (on, payload) => broughtFor(signerFromSeed(), payload, on), {}, "something else"],
    ["a grant that nobody asked for", undefined, { redeemed: undefined }, "something else"],
  ])("names %s", async (what, request, changes, problem) => {
    const other = await backOffice();
    const { client, agent } = await other.agent();
    const payload = { action: { agent, operation: "ping" } };
    const honest = what.includes("proof")
      ? (await other.post(await broughtFor(client.connection.signer, payload, other))).reply.payload
      : await other.relyingParty.authorize(payload.action);
    const { ledger } = other.inner;
    const { entry, detail } = await readRecord(ledger.sql, "actionDecided", { digest: honest.evidenceDigest });
    const text = canonicalJson(await (request ?? signedAs("authorize"))(other, payload));
    const { index, previous, commitment, ...fields } = entry;
    const forged = { ...fields, decisionId: "dec-forged", ...changes };
    Object.assign(detail, { request: sha256Hex(text) });
    await ledger.write((tx) => tx.record("actionDecided", forged, detail), { text, digest: sha256Hex(text) });
    expect((await auditLedger(ledger.sql, { gate: other.did, rules: LEDGER_RULES })).problem).toContain(problem);
  });

  it("names an agent that redeemed its own action", async () => {
    const other = await backOffice();
    const { client, agent } = await other.agent();
    const action = { agent, operation: "ping" };
    const { ledger } = other.inner;
    const { evidenceDigest } = await client.decide(action);
    const { entry, detail } = await readRecord(ledger.sql, "actionDecided", { digest: evidenceDigest });
    const text = canonicalJson(await other.document(client.connection.signer, "authorize", { action }));
    const { index, previous, commitment, ...fields } = entry;
    const forged = { ...fields, decisionId: "dec-forged", redeemed: true };
    Object.assign(detail, { request: sha256Hex(text) });
    await ledger.write((tx) => tx.record("actionDecided", forged, detail), { text, digest: sha256Hex(text) });
    const { problem } = await auditLedger(ledger.sql, { gate: other.did, rules: LEDGER_RULES });
    expect(problem).toContain("redeemed by its own agent");
  });

  it("names an enforcement that nobody reported", async () => {
    const { decisionId } = await pay(1);
    const report = { decisionId, stage: "execution", result: "succeeded" };
    const text = canonicalJson(await signedAs("report")(gate, report));
    const { ledger } = gate.inner;
    const forged = { ...report, stage: "enforcement", reporter: gate.relyingParty.did };
    await ledger.write((tx) => tx.record("actionReported", forged, {}), { text, digest: sha256Hex(text) });
    const { problem } = await auditLedger(ledger.sql, { gate: gate.did, rules: LEDGER_RULES });
    expect(problem).toContain("something else");
  });
});
