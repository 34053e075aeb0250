import { describe, expect, test, vi } from "vitest";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { addressBehind } from "../../src/server/limits/address.js";
import { Budget, MAX_CALLERS } from "../../src/server/limits/budget.js";
import { Capacity, MAX_IN_HAND, MAX_OF_ONE_TASK } from "../../src/server/limits/capacity.js";
import { MAX_CLAIM_BYTES, MAX_CLAIMS_WAITING } from "../../src/server/limits/claims.js";
import { unlistedRole } from "../../src/server/limits/roles.js";
import { refused, TestGate } from "../support/gate.js";

// A budget lasts a minute, which must not end because the machine is slow.
const start = async (options) => (await TestGate.start(options)).stopClock();
const times = (count, make) => Promise.all(Array.from({ length: count }, make));
const from = (address) => ({ "x-forwarded-for": address });
const delegationTo = (gate, { did }) => ({
  delegate: did,
  policy: "treasury",
  scope: ["invoice.read"],
  expiresAt: new Date(gate.clock() + 3_600_000).toISOString(),
});
const ask = (gate, signer = signerFromSeed()) => gate.document(signer, "discover", {});
const forge = async (gate, victim) => ({ ...(await ask(gate, victim)), id: `urn:uuid:${crypto.randomUUID()}` });

async function statuses(gate, count, make, headers) {
  const seen = [];
  for (let i = 0; i < count; i++) seen.push((await gate.post(await make(), headers)).status);
  return seen;
}

async function flood(gate) {
  while ((await gate.post("{")).status !== 429);
}

describe("by address", () => {
  test("a request over the limit gets a retryable Trust Task error, until the time that it names", async () => {
    const gate = await start({ settings: { rateLimit: { perAddress: 3 } } });
    expect(await statuses(gate, 4, () => ask(gate))).toEqual([200, 200, 200, 429]);
    const { reply, headers } = await gate.post(await ask(gate));
    expect(reply.type).toMatch(/trust-task-error/);
    expect(reply.payload).toMatchObject({ code: "unavailable", retryable: true });
    expect(Number(headers.get("retry-after"))).toBeGreaterThan(50);
    gate.advance(Date.parse(reply.payload.retryAfter) - gate.clock());
    expect((await gate.post(await ask(gate))).status).toBe(200);
  });

  test("reads count too, but probes and the gate's name do not", async () => {
    const gate = await start({ settings: { rateLimit: { perAddress: 1 } } });
    const get = (path) => fetch(gate.url + path);
    expect((await get("/ledger/checkpoint")).status).toBe(200);
    const limited = await get("/ledger/checkpoint");
    expect([limited.status, limited.headers.has("retry-after")]).toEqual([429, true]);
    for (const path of ["/healthz", "/readyz", "/.well-known/admission-gate"])
      expect((await get(path)).status).toBe(200);
  });

  test("X-Forwarded-For counts only once the proxy is named, and only the part that it wrote", async () => {
    const gate = await start({ settings: { rateLimit: { perAddress: 1 } } });
    const statusFrom = async (address) => (await gate.post("{", from(address))).status;
    expect([await statusFrom("192.0.2.1"), await statusFrom("192.0.2.2")]).toEqual([400, 429]);
    gate.writeSettings({ trustProxy: ["127.0.0.0/8"] });
    await gate.running.reload();
    expect([await statusFrom("192.0.2.1"), await statusFrom("192.0.2.2")]).toEqual([400, 400]);
    expect(await statusFrom("192.0.2.99, 192.0.2.2")).toBe(429);
  });

  test.each([
    ["2001:db8:0:1::1", "2001:DB8:0:ff:1:2:3:4", true],
    ["2001:db8:0:1::1", "2001:db8:0:100::1", false],
    ["::ffff:192.0.2.1", "192.0.2.1", true],
    ["::ffff:192.0.2.1", "::ffff:192.0.2.2", false],
    ["192.0.2.1:5000", "192.0.2.1", true],
    ["[2001:db8::1]:5000", "2001:db8::2", true],
    ["192.0.2.1, 10.0.0.7", "192.0.2.1", true],
    ["unknown", "other nonsense", true],
  ])("%s and %s share a budget: %s", (one, other, shared) => {
    const addressOf = (address) =>
      addressBehind(["10.0.0.0/8"])({ socket: { remoteAddress: "::ffff:10.0.0.1" }, headers: from(address) });
    expect(addressOf(one) === addressOf(other)).toBe(shared);
  });

  test("a budget forgets after a minute or a clock set back, and holds a bounded number of callers", () => {
    const budget = new Budget();
    const take = (now, caller = "a") => budget.take(caller, 1, now);
    expect([take(1e6), take(1e6 + 59_999), take(1e6 + 60_000), take(0), take(0)]).toEqual([
      true,
      false,
      true,
      true,
      false,
    ]);
    for (let caller = 0; caller < MAX_CALLERS; caller++) take(0, caller);
    expect([take(0, "late"), take(0, "late"), take(0)]).toEqual([true, true, false]);
  });
});

describe("by key", () => {
  const settings = { rateLimit: { perKey: 2, perSupervisor: 3, perRelyingParty: 4 }, trustProxy: ["127.0.0.1"] };

  test("each role has its limit, from whatever address", async () => {
    const gate = await start({ settings });
    for (const [signer, limit] of [
      [signerFromSeed(), 2],
      [gate.supervisorSigner, 3],
      [gate.relyingPartySigner, 4],
    ]) {
      expect(await statuses(gate, limit, () => ask(gate, signer))).toEqual(Array(limit).fill(200));
      const { status, reply } = await gate.post(await ask(gate, signer), from("192.0.2.1"));
      expect([status, reply.recipient, reply.proof.type]).toEqual([429, signer.did, "DataIntegrityProof"]);
    }
  });

  test("neither forgeries nor replays spend it", async () => {
    const gate = await start({ settings });
    for (const victim of [signerFromSeed(), gate.supervisorSigner]) {
      const seen = await ask(gate, victim);
      expect(await statuses(gate, 5, () => forge(gate, victim))).toEqual(Array(5).fill(422));
      await statuses(gate, 5, () => seen);
      expect((await gate.post(await ask(gate, victim))).status).toBe(200);
    }
  });
});

describe("in a flood from their own address", () => {
  const settings = { rateLimit: { perAddress: 20 } };

  test("a supervisor opens a session, reads, approves and revokes, and a relying party is answered", async () => {
    const gate = await start({ settings });
    const [admitted, waiting] = [await gate.admit(), await gate.answered()];
    await flood(gate);
    const forgeries = times(40, async () => gate.post(await forge(gate, gate.supervisorSigner)));

    const { token } = await gate.supervisor.connection.send("openSession", {});
    const queue = await fetch(`${gate.url}/supervisor/queue`, { headers: { authorization: `Bearer ${token}` } });
    expect(await queue.text()).toContain(waiting.applicationId);
    await gate.supervisor.approve(waiting);
    await gate.supervisor.revoke(admitted, "No longer needed.");
    expect((await gate.relyingParty.status({ agent: admitted.agent })).standing).toBe("revoked");
    expect(new Set((await forgeries).map(({ status }) => status))).toEqual(new Set([429]));
    await refused(gate.apply(), "unavailable");
  });

  test("a gateway with a fixed token is answered, on its own budget", async () => {
    const token = "t".repeat(32);
    vi.stubEnv("GATEWAY_TOKEN", token);
    const relyingParties = [{ did: signerFromSeed().did, tokenEnv: "GATEWAY_TOKEN" }];
    const gate = await start({
      settings: { relyingParties, rateLimit: { perAddress: 2, perRelyingParty: 1 } },
    });
    await flood(gate);
    const entity = { type: "agent", id: gate.did };
    const body = JSON.stringify({ subject: entity, action: { name: "invoice.read" }, resource: entity });
    const evaluate = async (bearer) => {
      const headers = { "content-type": "application/json", authorization: `Bearer ${bearer}` };
      return (await fetch(`${gate.url}/access/v1/evaluation`, { method: "POST", headers, body })).status;
    };
    expect([await evaluate("guess"), await evaluate(token), await evaluate(token)]).toEqual([429, 200, 429]);
  });

  test("claims to one kind of key are checked one at a time, and hold up no other kind", async () => {
    const gate = await start({ settings });
    const { client } = await gate.admit();
    await flood(gate);
    const { claims } = gate.inner;
    let release;
    claims.join("agents", () => new Promise((resolve) => (release = resolve)));
    const order = [];
    const agent = claims.awaitTurn(client.did).then(() => order.push("agent"));
    await claims.awaitTurn(gate.supervisorSigner.did);
    await claims.awaitTurn(gate.supervisorSigner.did);
    order.push("released");
    release();
    await agent;
    expect(order).toEqual(["released", "agent"]);
  });

  test("an admitted agent and its delegate are answered, until the credential is revoked", async () => {
    const gate = await start({ settings });
    const admitted = await gate.admit();
    const delegate = signerFromSeed();
    await admitted.client.delegate(delegationTo(gate, delegate));
    await flood(gate);
    const answers = () =>
      Promise.all(
        [admitted.client.connection.signer, delegate].map(
          async (key) => (await gate.post(await ask(gate, key))).status,
        ),
      );
    expect(await answers()).toEqual([200, 200]);
    await gate.supervisor.revoke(admitted, "No longer needed.");
    expect(await answers()).toEqual([429, 429]);
  });

  test("a delegate is a stranger once its delegation is withdrawn or has expired", async () => {
    const gate = await start({ settings });
    const { client } = await gate.admit();
    const [withdrawn, expired] = [signerFromSeed(), signerFromSeed()];
    await client.delegate(delegationTo(gate, expired));
    await client.withdraw((await client.delegate(delegationTo(gate, withdrawn))).delegationId);
    const roles = () => Promise.all([withdrawn, expired].map(({ did }) => unlistedRole(gate.inner, did)));
    expect(await roles()).toEqual(["stranger", "agent"]);
    gate.advance(3_600_000);
    expect(await roles()).toEqual(["stranger", "stranger"]);
  });

  test("the agents at one address have a limit of their own", async () => {
    const gate = await start({ settings });
    const { signer } = (await gate.admit()).client.connection;
    gate.advance(60_000);
    expect((await statuses(gate, 21, () => ask(gate, signer))).indexOf(429)).toBe(20);
    expect((await gate.post(await ask(gate))).status).toBe(200);
  });

  test("listed parties leave the address's budget to others", async () => {
    const gate = await start({ settings });
    await statuses(gate, 25, () => ask(gate, gate.relyingPartySigner));
    expect((await gate.post(await ask(gate))).status).toBe(200);
  });

  test("no signature is checked for a stranger or a large document, and claims to be listed take turns", async () => {
    const gate = await start({ settings });
    await flood(gate);
    const checks = vi.spyOn(gate.inner.verifier, "verifySignature");
    const large = await gate.document(gate.supervisorSigner, "discover", {}, { padding: "x".repeat(MAX_CLAIM_BYTES) });
    expect([(await gate.post(await ask(gate))).status, (await gate.post(large)).status]).toEqual([429, 429]);
    expect(checks).not.toHaveBeenCalled();

    // The line is held still, so it stays full however long the next request takes.
    const never = new Promise(() => {});
    for (let i = 0; i <= MAX_CLAIMS_WAITING; i++) gate.inner.claims.join("listed", () => never);
    expect((await gate.post(await forge(gate, gate.supervisorSigner))).status).toBe(429);
    expect(checks).not.toHaveBeenCalled();

    const { token } = await gate.inner.sessions.open(gate.supervisorSigner.did);
    const inSession = await gate.post(await ask(gate, gate.supervisorSigner), { authorization: `Bearer ${token}` });
    expect(inSession.status).toBe(200);
  });
});

test("the limits are on by default, with room for a thousand ceremonies a minute", async () => {
  const gate = await start({ settings: { rateLimit: undefined } });
  const arrive = () => gate.inner.rateLimits.arrive({ socket: { remoteAddress: "127.0.0.1" } }).over;
  expect(Array.from({ length: 6001 }, arrive).indexOf(true)).toBe(6000);
  expect((await gate.post(await ask(gate))).status).toBe(429);
});

describe("overload", () => {
  test("requests that wait on a slow authority are bounded, and hold up nobody else", async () => {
    const gate = await start();
    const { client, agent } = await gate.admit();
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const { signals } = gate.inner;
    gate.inner.signals = { resolve: (...asked) => held.then(() => signals.resolve(...asked)) };
    const action = { agent, operation: "wire.send" };
    const decide = async () => gate.post(await gate.document(client.connection.signer, "decide", { action }));

    const waiting = times(MAX_OF_ONE_TASK, decide);
    await vi.waitFor(() => expect(gate.inner.capacity.inHand("agent")).toBe(MAX_OF_ONE_TASK), { timeout: 30_000 });
    const { status, reply, headers } = await decide();
    expect([status, reply.payload.retryable, headers.has("retry-after")]).toEqual([503, true, true]);
    await gate.admit();
    expect((await gate.relyingParty.decide({ agent, operation: "invoice.read" })).outcome).toBe("ALLOW");

    release();
    expect(new Set((await waiting).map(({ status }) => status))).toEqual(new Set([200]));
    expect((await decide()).status).toBe(200);
  });

  test("strangers cannot take an admitted agent's places", async () => {
    const gate = await start();
    const { client } = await gate.admit();
    gate.inner.capacity.enter("stranger", "discover", MAX_OF_ONE_TASK);
    expect((await gate.post(await ask(gate))).status).toBe(503);
    expect((await gate.post(await ask(gate, client.connection.signer))).status).toBe(200);
  });

  test("a role's room is bounded across tasks", () => {
    const capacity = new Capacity();
    const entered = Array.from({ length: MAX_IN_HAND + 1 }, (_, i) => capacity.enter("stranger", `task ${i % 3}`));
    expect([entered.indexOf(false), capacity.enter("supervisor", "task 0")]).toEqual([MAX_IN_HAND, true]);
  });

  test("a bearer's request takes a place in its role's room, and gives it back", async () => {
    const gate = await start();
    const { capacity, sessions } = gate.inner;
    const headers = { authorization: `Bearer ${(await sessions.open(gate.supervisorSigner.did)).token}` };
    const read = async () => (await fetch(`${gate.url}/supervisor/queue`, { headers })).status;
    for (let i = 1; i < MAX_OF_ONE_TASK; i++) capacity.enter("supervisor", "http");
    expect([await read(), await read()]).toEqual([200, 200]);
    capacity.enter("supervisor", "http");
    expect(await read()).toBe(503);
  });
});
