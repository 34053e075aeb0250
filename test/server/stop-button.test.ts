import { describe, expect, test, vi } from "vitest";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { MAX_OF_ONE_TASK } from "../../src/server/limits/capacity.js";
import { MAX_WAITING } from "../../src/store/writer.js";
import { cli } from "../support/cli.js";
import { applyPayload, refused, TestGate } from "../support/gate.js";

const MIB = 1024 * 1024;
const start = async (settings) => (await TestGate.start({ settings })).stopClock();
const padding = (kib) => crypto.randomUUID().padEnd(kib * 1024, "x");

async function batch(gate, agent, items, properties) {
  const { token } = await gate.inner.sessions.open(gate.relyingPartySigner.did);
  const entity = { type: "agent", id: agent };
  const action = { name: "invoice.read", properties };
  const response = await fetch(`${gate.url}/access/v1/evaluations`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${token}` },
    body: JSON.stringify({ subject: entity, resource: entity, action, evaluations: Array(items).fill({}) }),
  });
  await response.arrayBuffer();
  return response.status;
}

/** Sends until the first refusal, and says how many went through. */
async function accepted(send) {
  for (let count = 0; count < 100; count++) {
    const status = await send();
    if (status !== 200) return { count, status };
  }
}

describe("a supervisor's write", () => {
  test.each(["a supervisor", "a relying party too"])("goes before a full queue, when the key is %s", async (kind) => {
    const gate = await start();
    const { agent, credentialId } = await gate.admit();
    const { did } = gate.supervisorSigner;
    if (kind !== "a supervisor") gate.inner.settings = { ...gate.inner.settings, relyingParties: [{ did }] };
    const { ledger, store } = gate.inner;

    const transact = store.transact;
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const spy = vi.spyOn(store, "transact").mockImplementationOnce((run) => held.then(() => transact(run)));
    const writes = [ledger.write(async () => {})];
    await vi.waitUntil(() => spy.mock.calls.length > 0, { timeout: 30_000 });
    const stateOf = async ({ sql }) => (await sql.find("standings", { agent })).state;
    while (ledger.waitingWrites < MAX_WAITING) writes.push(ledger.write(stateOf));

    const revoked = gate.post(
      await gate.document(gate.supervisorSigner, "revoke", { agent, credentialId, reason: "Stop." }),
    );
    await Promise.race([revoked, vi.waitUntil(() => ledger.waitingWrites > MAX_WAITING, { timeout: 30_000 })]);
    release();
    expect((await revoked).status).toBe(200);
    expect(new Set((await Promise.all(writes)).slice(1))).toEqual(new Set(["revoked"]));
  });
});

test("a supervisor who is also a relying party can use the commands when that budget is spent", async () => {
  const gate = await TestGate.prepare({ settings: { rateLimit: { perRelyingParty: 1 } } });
  gate.writeSettings({ relyingParties: gate.settings.supervisors });
  const { agent } = await (await gate.serve()).stopClock().admit();
  const status = async () => (await gate.post(await gate.document(gate.supervisorSigner, "status", { agent }))).status;
  expect(await accepted(status)).toEqual({ count: 1, status: 429 });
  const asSupervisor = ["--reason", "Stop.", "--url", gate.url, "--key", gate.supervisorKey];
  expect(await cli(["suspend", "--all", ...asSupervisor])).toMatchObject({ status: 0 });
  expect(await cli(["revoke", agent, ...asSupervisor])).toMatchObject({ status: 0 });
});

test("a gate whose published policy is damaged still starts, allows nothing, and takes a suspension and a revocation", async () => {
  const gate = await start();
  const admitted = await gate.admit();
  await gate.db.updateTable("entries").set({ detail: "{}" }).where("position", "=", 0).execute();
  await gate.restart();
  expect(gate.inner.ledger.fault).toMatch(/^entry 0/);
  await refused(admitted.client.decide({ operation: "invoice.read" }), "unavailable");
  await gate.supervisor.suspend({ policy: "treasury" }, "Stop.");
  expect(await gate.supervisor.revoke(admitted, "Stop.")).toMatchObject({ revoked: true });
});

describe("an AuthZEN batch", () => {
  test("spends one request for each item", async () => {
    const gate = await start({ rateLimit: { perRelyingParty: 25 } });
    expect(await accepted(() => batch(gate, gate.did, 10))).toEqual({ count: 2, status: 429 });
  });

  test("that is larger than the limit takes a whole minute", async () => {
    const gate = await start({ rateLimit: { perRelyingParty: 5 } });
    expect(await accepted(() => batch(gate, gate.did, 10))).toEqual({ count: 1, status: 429 });
  });

  test("takes one place for each item, and gives them back", async () => {
    const gate = await start();
    const { capacity } = gate.inner;
    capacity.enter("relyingParty", "http", MAX_OF_ONE_TASK - 10);
    for (const [items, status] of [
      [11, 503],
      [10, 200],
      [10, 200],
    ]) {
      expect(await batch(gate, gate.did, items)).toBe(status);
      await vi.waitUntil(() => capacity.inHand("relyingParty") === MAX_OF_ONE_TASK - 10, { timeout: 30_000 });
    }
  });

  test("spends the bytes of its items with their defaults filled in", async () => {
    const gate = await start({ rateLimit: { bytesPerRelyingParty: MIB } });
    expect(await accepted(() => batch(gate, gate.did, 20, { note: padding(10) }))).toEqual({ count: 5, status: 429 });
  });
});

describe("bytes", () => {
  test("from one address are limited, however many keys send them, and a refusal stores nothing", async () => {
    const gate = await start({ rateLimit: { bytesPerAddress: MIB } });
    const apply = async () => {
      const signer = signerFromSeed();
      return gate.post(await gate.document(signer, "apply", applyPayload(signer, { statement: padding(100) })));
    };
    expect(await accepted(async () => (await apply()).status)).toEqual({ count: 10, status: 429 });
    const size = await gate.size();
    expect((await apply()).reply.payload.message).toMatch(/^Too much data has come from this address/);
    expect(await gate.size()).toBe(size);
    gate.advance(60_000);
    expect((await apply()).status).toBe(200);
  });

  test.each([
    ["admitted", "bytesPerKey"],
    ["admitted", "bytesPerAddress"],
    ["revoked", "bytesPerKey"],
  ])("from an agent that is %s are held to %s", async (standing, limit) => {
    const gate = await start({ rateLimit: { perKey: 7, bytesPerKey: 9 * MIB, [limit]: MIB } });
    const admitted = await gate.admit();
    if (standing === "revoked") await gate.supervisor.revoke(admitted, "Stop.");
    gate.advance(60_000);
    const decide = async (kib) => {
      const action = { agent: admitted.agent, operation: "invoice.read", params: { note: padding(kib) } };
      return (await gate.post(await gate.document(admitted.client.connection.signer, "decide", { action }))).status;
    };
    expect(await accepted(() => decide(200))).toEqual({ count: 5, status: 429 });
    // The refused request was not counted, so two are left.
    expect(await accepted(() => decide(1))).toEqual({ count: 2, status: 429 });
  });
});
