import { cpSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { createKeyFile } from "../../src/crypto/key-file.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { ourExt } from "../../src/protocol/catalogue.js";
import { expectCleanAudit } from "../support/audit.js";
import { describePostgres, newPostgresDatabase } from "../support/database.js";
import { TestGate } from "../support/gate.js";
import { applyPayload } from "../support/requests.js";
import { scratch } from "../support/scratch.js";
import { standIn } from "../support/stand-in.js";
import { admit, largePayment } from "./career.js";
import { Load } from "./load.js";
import { checkpointOf, post, publicUrl, serve, until } from "./processes.js";

const timeout = 180_000;

function copyOf({ home }) {
  const copy = scratch();
  cpSync(home, copy, { recursive: true });
  return { home: copy };
}

/** Two processes, each with its own copy of one home, started together on an empty database. */
async function twoGates(settings, policy) {
  const database = await newPostgresDatabase();
  const gate = await TestGate.prepare({ settings: { publicUrl, database, ...settings }, policy });
  await createKeyFile(join(gate.home, "keys/gate.json"));
  const servers = await Promise.all([serve(gate), serve(copyOf(gate))]);
  gate.attach(servers[0].url, servers[0].did);
  const senderTo = (server) => async (signer, task, payload) =>
    (await post(server, await gate.document(signer, task, payload))).payload;
  return { gate, servers, senders: servers.map(senderTo) };
}

const tenOnEach = (pair, attempt) => Promise.all(Array.from({ length: 20 }, (_, i) => attempt(pair[i % 2])));
const sizeOf = async (server) => Number((await checkpointOf(server)).split("\n")[1]);
const reasonsOf = (decisions) => decisions.map(({ reason }) => reason).sort();

describePostgres("two gates on one PostgreSQL", () => {
  it("keep one unbroken ledger under load, and one goes on when the other is killed", { timeout }, async () => {
    const { gate, servers } = await twoGates();
    const load = new Load(gate, ...servers);
    await load.progress(300);
    expect(load.setbacks).toEqual([]);
    await load.saveCheckpoint();

    await servers[0].signal("SIGKILL");
    load.servers = [servers[1]];
    await load.expectNothingLost();
  });

  it("act as one gate", { timeout }, async () => {
    const { gate, servers, senders } = await twoGates();
    const [first, second] = senders;
    const { supervisorSigner: supervisor, relyingPartySigner: relyingParty } = gate;

    // The policy and the two roles were recorded once, and both commit to one salt and draw by it.
    expect(await sizeOf(servers[0])).toBe(3);
    const terms = await Promise.all(
      servers.map(async ({ url }) => (await fetch(`${url}/policies/treasury/1.0`)).json()),
    );
    expect(terms[0].examCommitment).toEqual(expect.any(String));
    expect(terms[1]).toEqual(terms[0]);
    const signer = signerFromSeed();
    const application = applyPayload(signer.did);
    const drawBy = async (send) =>
      (await send(signer, "apply", application)).witnessDraw.criteria.map(({ criterionId }) => criterionId);
    expect(await drawBy(second)).toEqual(await drawBy(first));

    // Twenty copies of one document have one effect and one reply.
    const { agent, credentialId } = await admit(gate, first, signer);
    const action = largePayment(agent);
    const size = await sizeOf(servers[0]);
    const document = await gate.document(signer, "decide", { action });
    const copies = await tenOnEach(servers, (server) => post(server, document));
    expect(new Set(copies.map(({ text }) => text)).size).toBe(1);
    expect(await sizeOf(servers[1])).toBe(size + 1);

    // An approval serves once, and so does its grant.
    const { decisionId: approval, actionDigest } = copies[0].payload;
    await second(supervisor, "review", { decisionId: approval, actionDigest, decision: "approve" });
    const decisions = await tenOnEach(senders, (send) => send(signer, "decide", { action, approval }));
    expect(reasonsOf(decisions)).toEqual([...Array(19).fill("approvalSpent"), "approved"]);
    const { grant } = decisions.find(({ outcome }) => outcome === "ALLOW");
    const redemptions = await tenOnEach(senders, (send) => send(relyingParty, "redeem", { grant, action }));
    expect(reasonsOf(redemptions)).toEqual(["approved", ...Array(19).fill("grantUsed")]);

    // A revocation on one binds the very next request to the other.
    const read = { agent, operation: "invoice.read" };
    const allowed = await second(signer, "decide", { action: read });
    expect(ourExt(await second(relyingParty, "status", { agent })).standing).toBe("admitted");
    await first(supervisor, "revoke", { agent, credentialId, reason: "Left its scope." });
    const [status, ...refusals] = await Promise.all([
      second(relyingParty, "status", { agent }),
      second(signer, "decide", { action: read }),
      second(relyingParty, "redeem", { grant: allowed.grant, action: read }),
    ]);
    expect(ourExt(status).standing).toBe("revoked");
    expect(reasonsOf(refusals)).toEqual(["revoked", "revoked"]);
    await expectCleanAudit(gate);
  });

  it("hold one cap, and one suspension", { timeout }, async () => {
    const cap = parse("{ id: cap, action: payment.cash, when: history.paid + params.amount > 1000, then: DENY }");
    const { gate, senders } = await twoGates({}, ({ actions, rules }) => ({
      actions: { ...actions, "payment.cash": { params: { amount: "number" } } },
      history: { paid: { of: "payment.cash", sum: "params.amount", within: "24h" } },
      rules: [...rules, cap],
    }));
    const { signer, agent } = await admit(gate, senders[0]);
    const pay = (send) => send(signer, "decide", { action: { agent, operation: cap.action, params: { amount: 80 } } });

    expect(reasonsOf(await tenOnEach(senders, pay))).toEqual([...Array(12).fill("allowed"), ...Array(8).fill("rule")]);
    await senders[0](gate.supervisorSigner, "suspend", { policy: "treasury", reason: "Incident." });
    expect((await pay(senders[1])).reason).toBe("suspended");
    await expectCleanAudit(gate);
  });

  it("share one outbox, so that one delivers what the other owed when it died", { timeout }, async () => {
    const anchor = await standIn(() => undefined);
    const { gate, servers, senders } = await twoGates({ anchors: [{ namespace: "com.example", url: anchor.url }] });
    const { agent, credentialId } = await admit(gate, senders[0]);
    const { code } = await senders[0](gate.supervisorSigner, "revoke", { agent, credentialId, reason: "Left." });
    expect(code).toBe("agent-admission/revoke:mirrorFailed");

    await servers[0].signal("SIGKILL");
    anchor.answer = ({ event }) => ({ ref: event });
    await until(() => anchor.received.some(({ event }) => event === "revoked"));

    expect([...new Set(anchor.received.map(({ event }) => event))]).toEqual(["issued", "revoked"]);
    expect(anchor.received.every((mark) => mark.credentialId === credentialId)).toBe(true);
    await expectCleanAudit(gate);
  });

  it("go on when one freezes while it holds the ledger's head", { timeout }, async () => {
    const { gate, servers } = await twoGates();
    const [frozen, healthy] = servers;
    const load = new Load(gate, frozen);
    const watcher = new pg.Client(gate.settings.database);
    await watcher.connect();
    await until(async () => {
      frozen.signal("SIGSTOP");
      const { rowCount } = await watcher.query("select from head for update skip locked");
      if (rowCount > 0) frozen.signal("SIGCONT");
      return rowCount === 0;
    }).finally(() => watcher.end());

    const signer = signerFromSeed();
    const document = await gate.document(signer, "apply", applyPayload(signer.did));
    await until(async () => (await post(healthy, document)).status === 200);
    load.acknowledged.push({ document, text: (await post(healthy, document)).text });

    frozen.signal("SIGCONT");
    load.servers = servers;
    await load.expectNothingLost();
  });

  it("refuse to share an empty database when their keys differ, and leave the ledger sound", { timeout }, async () => {
    const settings = { publicUrl, database: await newPostgresDatabase() };
    const gates = await Promise.all([TestGate.prepare({ settings }), TestGate.prepare({ settings })]);
    // In one process the two starts run in step, so that each finds the ledger without an owner.
    const starts = await Promise.allSettled(gates.map((gate) => gate.serve()));

    const refusals = starts.filter(({ reason }) => reason);
    expect(refusals.map(({ reason }) => reason.message)).toEqual([expect.stringContaining("the ledger belongs to")]);
    const { value: owner } = starts.find(({ value }) => value);
    await owner.admit();
    await expectCleanAudit(owner);
  });
});

describe("two servers started on one SQLite home", () => {
  it("keep one unbroken ledger for sixteen clients at once", { timeout }, async () => {
    const gate = await TestGate.prepare({ settings: { publicUrl } });
    const starts = await Promise.allSettled([serve(gate), serve(gate)]);
    // Of two first starts at the same moment one may be refused. It is then started again.
    const servers = await Promise.all(starts.map(({ value }) => value ?? serve(gate)));
    expect(servers[1].did).toBe(servers[0].did);

    const load = new Load(gate, ...servers);
    await load.progress(200);
    await load.expectNothingLost();
  });
});
