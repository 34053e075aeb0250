import { randomBytes } from "node:crypto";
import { Webhook } from "standardwebhooks";
import { afterEach, describe, expect, test, vi } from "vitest";
import { examineHome } from "../../../src/cli/doctor/examine.js";
import { HOUR, MINUTE } from "../../../src/crypto/time.js";
import { TestGate } from "../../support/gate.js";
import { deliverAll, owedBy, receiver, tryOwed } from "../../support/hooks.js";

const SECRET = `whsec_${randomBytes(32).toString("base64")}`;

afterEach(() => vi.unstubAllEnvs());

async function gateWith(more, status = 200) {
  const heard = Object.assign(await receiver(), { status });
  const gate = await TestGate.start({ settings: { webhooks: [{ name: "chat", url: heard.url, ...more }] } });
  return { gate, heard };
}

const metricsOf = async ({ url }) => (await fetch(`${url}/metrics`)).text();
const doctorOn = async ({ home }) => (await examineHome(home, Date.now())).map(({ message }) => message).join("\n");

describe("Standard Webhooks", () => {
  test("the stock verifier accepts every try, under one id for each notice, and refuses another secret", async () => {
    vi.stubEnv("HOOK_SECRET", `${SECRET}\n`);
    const { gate, heard } = await gateWith({ secretEnv: "HOOK_SECRET" }, 500);
    const { client } = await gate.admit();
    await client.decide({ operation: "payment.release", target: "Müller 😀", params: { amount: 7000 } });
    await tryOwed(gate);
    heard.status = 204;
    await deliverAll(gate);

    expect(heard.requests.length).toBeGreaterThanOrEqual(4);
    const another = new Webhook(randomBytes(32).toString("base64"));
    for (const { text, headers, body } of heard.requests) {
      expect(new Webhook(SECRET).verify(text, headers)).toEqual(body);
      expect(() => another.verify(text, headers)).toThrow(/signature/);
    }
    expect(new Set(heard.requests.map(({ headers }) => headers["webhook-id"])).size).toBe(2);
    expect(new Set(heard.requests.map(({ headers, body }) => headers["webhook-id"] + body.id)).size).toBe(2);
  });

  test("the one `webhook` is signed too, and what version 0.1 queued for it is sent as it was", async () => {
    vi.stubEnv("HOOK_SECRET", SECRET);
    const heard = await receiver();
    const gate = await TestGate.start({ settings: { webhook: { url: heard.url, secretEnv: "HOOK_SECRET" } } });
    const queued = { event: "applicationWaiting", id: "app-1", policy: "p", at: "2026-01-05T09:30:00Z", console: "c" };
    const row = { subject: "app-1", destination: "webhook", position: 1, attempts: 0, due_at: 0 };
    await gate.inner.ledger.write(({ sql }) => sql.insert("outbox", { ...row, body: JSON.stringify(queued) }));
    await gate.supervisor.connection.send("suspend", { policy: "treasury", reason: "Not one of its events." });
    await deliverAll(gate);
    const verified = heard.requests.map(({ text, headers }) => new Webhook(SECRET).verify(text, headers));
    expect(verified).toEqual([{ ...queued, proof: expect.any(Object) }]);
  });

  test("nothing is sent until the environment holds a usable URL and secret, and neither is logged", async () => {
    const { gate, heard } = await gateWith({ url: undefined, urlEnv: "HOOK_URL", secretEnv: "HOOK_SECRET" });
    await gate.answered();
    for (const [url, secret, problem] of [
      ["", SECRET, "HOOK_URL is not set"],
      ["hooks.example", SECRET, "HOOK_URL must hold an http"],
      [heard.url.replace("//", "//user:hunter2@"), SECRET, "no user name or password"],
      [heard.url, "", "HOOK_SECRET is not set"],
      [heard.url, "hunter22", "HOOK_SECRET must hold 24 bytes"],
    ]) {
      vi.stubEnv("HOOK_URL", url).stubEnv("HOOK_SECRET", secret);
      await tryOwed(gate);
      expect(gate.logs).toContainEqual(expect.objectContaining({ problem: expect.stringContaining(problem) }));
      expect(await doctorOn(gate)).toContain(problem);
    }
    expect(heard.requests).toEqual([]);
    vi.stubEnv("HOOK_SECRET", SECRET);
    await deliverAll(gate);
    expect(heard.events()).toEqual(["applicationWaiting"]);
    for (const secret of [SECRET, "hunter2", heard.url]) expect(JSON.stringify(gate.logs)).not.toContain(secret);
  });
});

describe("a hook that refuses", () => {
  async function tries(gate, count) {
    for (let i = 0; i < count; i++) await tryOwed(gate);
  }

  test("is given up after half an hour, in the log, the metrics and doctor, until it takes a notice", async () => {
    const { gate, heard } = await gateWith({}, 404);
    await gate.answered();
    await tries(gate, 6);
    gate.advance(29 * MINUTE);
    await tries(gate, 1);
    expect(await owedBy(gate)).toHaveLength(1);
    expect(await metricsOf(gate)).toContain('admission_gate_hook_given_up{hook="webhook:chat"} 0');
    expect(await doctorOn(gate)).not.toContain("given up");

    gate.advance(MINUTE);
    await deliverAll(gate);
    const line = { level: 50, destination: "webhook:chat", status: 404, msg: expect.stringContaining("given up") };
    expect(gate.logs).toContainEqual(expect.objectContaining(line));
    expect(await metricsOf(gate)).toContain('admission_gate_notices_total{hook="webhook:chat",result="dropped"} 1');
    await gate.restart();
    expect(await metricsOf(gate)).toContain('admission_gate_hook_given_up{hook="webhook:chat"} 1');

    const before = heard.requests.length;
    await gate.answered();
    await deliverAll(gate);
    expect(heard.requests).toHaveLength(before + 1);
    expect(await doctorOn(gate)).toMatch(/webhook:chat is given up.*HTTP 404.*dropped: 2/);

    heard.status = 200;
    await gate.answered();
    await deliverAll(gate);
    expect(await metricsOf(gate)).toContain('admission_gate_hook_given_up{hook="webhook:chat"} 0');
    expect(await doctorOn(gate)).not.toContain("given up");
  });

  test("is not given up for two refusals, however far apart, nor for any number of other failures", async () => {
    const { gate, heard } = await gateWith({}, 404);
    gate.stopClock();
    await gate.answered();
    await tries(gate, 1);
    for (const status of [408, 429, 500, 301]) {
      heard.status = status;
      gate.advance(HOUR);
      await tries(gate, 5);
    }
    heard.status = 404;
    await tries(gate, 1);
    expect(await owedBy(gate)).toHaveLength(1);
  });
});

test("a long page in answer counts as delivery, and a hook is not owed an event that it no longer lists", async () => {
  const { gate, heard } = await gateWith({});
  heard.page = "x".repeat(20_000);
  await gate.answered();
  await deliverAll(gate);
  expect(heard.requests).toHaveLength(1);

  heard.status = 500;
  await gate.answered();
  gate.writeSettings({ webhooks: gate.settings.webhooks.map((hook) => ({ ...hook, events: ["ledgerFault"] })) });
  await gate.running.reload();
  await deliverAll(gate);
  expect(gate.logs).toContainEqual(expect.objectContaining({ msg: expect.stringContaining("no longer listed") }));
});
