import { afterEach, beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { MINUTE } from "../../src/crypto/time.js";
import { cli } from "../support/cli.js";
import { answerOf, expectReports, lastAttempt, review } from "../support/enforcement.js";
import { TestGate } from "../support/gate.js";

const FIXED = "0123456789abcdef".repeat(2);
const [gateway, outsider] = [signerFromSeed().did, signerFromSeed().did];
let gate, calm, agent;

function post(path, body, { token = FIXED, headers } = {}) {
  return fetch(`${gate.url}/access/v1/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }), ...headers },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
}

const ask = (body, options) => answerOf(post("evaluation", body, options));
const doing = (name, properties, context) => ({
  subject: { type: "agent", id: agent },
  action: { name, properties },
  resource: { type: "invoice", id: "8274" },
  context,
});
const release = (amount, context) => doing("payment.release", { amount }, context);
const sessionOf = async (client) => (await client.connection.send("openSession", {})).token;

beforeAll(async () => {
  gate = await TestGate.prepare();
  gate.writeSettings({
    relyingParties: [
      ...gate.settings.relyingParties,
      { did: gateway, tokenEnv: "GATEWAY_TOKEN" },
      { did: outsider, tokenEnv: "OUTSIDER_TOKEN", policies: ["another"] },
    ],
  });
  await gate.serve();
  calm = gate.risk.answer;
});

beforeEach(async () => {
  vi.stubEnv("GATEWAY_TOKEN", FIXED);
  gate.risk.answer = calm;
  ({ agent } = await gate.admit());
});

afterEach(() => vi.unstubAllEnvs());

test("the configuration leads to the endpoint, which echoes X-Request-ID and ignores unknown members", async () => {
  expect(await (await fetch(`${gate.url}/.well-known/authzen-configuration`)).json()).toMatchObject({
    policy_decision_point: gate.url,
    access_evaluation_endpoint: `${gate.url}/access/v1/evaluation`,
  });
  const body = { ...doing("invoice.read", undefined, { time: "now", redemption: {}, caller: "x" }), more: 1 };
  const response = await post("evaluation", body, { headers: { "x-request-id": "r-1" } });
  expect([response.headers.get("x-request-id"), (await response.json()).decision]).toEqual(["r-1", true]);
});

describe("decisions", () => {
  test("only ALLOW is true, and every outcome is a 200", async () => {
    gate.risk.answer = () => undefined;
    const answers = await Promise.all(
      [release(10), release(6000), release(20_000), doing("wire.send")].map((b) => ask(b)),
    );
    expect(answers).toMatchObject([
      { status: 200, decision: true, context: { outcome: "ALLOW" } },
      { status: 200, decision: false, context: { outcome: "ESCALATE" } },
      { status: 200, decision: false, context: { outcome: "DENY", evaluation: "complete", retryable: false } },
      {
        status: 200,
        decision: false,
        context: { evaluation: "incomplete", retryable: true, permit: ["invoice.read"] },
      },
    ]);
  });

  test("a costly action is redeemed by the entry that allows it, which says that a token was used", async () => {
    const { context } = await ask(release(10));
    expect(context.grant).toBeUndefined();
    expect(await lastAttempt(gate, agent)).toBe(context.decisionId);
    const { entry, detail, text } = await gate.recordOf(context);
    expect([entry.redeemed, text.request, detail.request]).toEqual([true, null, null]);
    expect(detail.evaluation.inputs[0]).toMatchObject({ name: "key", source: gateway, reason: "bearer-token" });
    expect((await cli(["audit", "--home", gate.home])).status).toBe(0);
  });

  test("a gateway that was once admitted may not redeem a costly action of its own", async () => {
    const own = await gate.admit();
    gate.writeSettings({ relyingParties: [...gate.settings.relyingParties, { did: own.agent }] });
    await gate.running.reload();
    const token = await sessionOf(own.client);
    agent = own.agent;
    expect((await post("evaluation", release(10), { token })).status).toBe(403);
    expect((await ask(doing("invoice.read"), { token })).decision).toBe(true);
  });

  test("the path may have a query, a trailing slash or capitals", async () => {
    for (const path of ["evaluation?via=gateway", "evaluation/", "Evaluation"]) {
      expect((await answerOf(post(path, doing("invoice.read")))).decision).toBe(true);
      expect(await (await post(path, {}, { token: null })).json()).toMatchObject({ code: "unauthenticated" });
    }
    const options = await fetch(`${gate.url}/access/v1/evaluation`, { method: "OPTIONS" });
    expect([options.status, options.headers.get("allow")]).toEqual([200, "POST"]);
  });

  test("an approval serves once", async () => {
    const { decisionId: approval } = (await ask(release(6000))).context;
    await review(gate, approval);
    const answers = await Promise.all([1, 2, 3].map(() => ask(release(6000, { approval }))));
    expect(answers.map(({ context }) => context.reason).sort()).toEqual(["approvalSpent", "approvalSpent", "approved"]);
  });

  test("an approval is found with no id, and serves only that type of resource with those properties", async () => {
    const on = (type, invoice) => ({ ...release(6000), resource: { type, id: "/pay", properties: { invoice } } });
    await review(gate, (await ask(on("invoice", 1))).context.decisionId);
    const answers = [];
    for (const body of [on("payroll-run", 1), on("invoice", 999), on("invoice", 1), on("invoice", 1)])
      answers.push((await ask(body)).context.outcome);
    expect(answers).toEqual(["ESCALATE", "ESCALATE", "ALLOW", "ESCALATE"]);
  });

  test("a route's approval serves only the id in its properties, as Envoy's gateway sends them", async () => {
    const on = (id) => ({
      ...release(6000, {}),
      resource: { type: "route", id: "/invoices/{id}", properties: { path: `/invoices/${id}`, params: { id } } },
    });
    await review(gate, (await ask(on("1"))).context.decisionId);
    expect([(await ask(on("999"))).decision, (await ask(on("1"))).decision]).toEqual([false, true]);
  });

  test("an approval that names no resource serves only a request that names it", async () => {
    const action = { agent, operation: "payment.release", target: "8274", params: { amount: 6000 } };
    const { decisionId: approval } = await gate.relyingParty.decide(action);
    await review(gate, approval);
    expect((await ask(release(6000))).decision).toBe(false);
    expect((await ask(release(6000, { approval }))).decision).toBe(true);
  });

  test("a hold that names no resource covers any, until an approved attempt takes its place", async () => {
    const action = { agent, operation: "payment.release", target: "8274", params: { amount: 10 } };
    const { grant, decisionId } = await gate.relyingParty.decide(action);
    await gate.relyingParty.redeem(grant, action);
    await gate.relyingParty.report(decisionId, "execution", "unknown");
    const held = (await ask(release(10))).context;
    expect(held.reason).toBe("outcomeUnknown");
    await review(gate, held.decisionId);
    const approved = (await ask(release(10))).context;
    await post("report", { decisionId: approved.decisionId, stage: "execution", result: "succeeded" });
    expect((await ask(release(10))).context.reason).toBe("allowed");
  });

  test("a stranger is refused without an entry", async () => {
    agent = signerFromSeed().did;
    const size = await gate.size();
    expect(await ask(release(10))).toMatchObject({ decision: false, context: { reason: "notAdmitted" } });
    expect(await gate.size()).toBe(size);
  });
});

describe("batches", () => {
  const batch = (amounts, semantic) =>
    answerOf(
      post("evaluations", {
        ...release(1),
        evaluations: amounts.map((amount) => ({ action: release(amount).action })),
        options: { evaluations_semantic: semantic },
      }),
    );

  test.each([
    [undefined, [10, 20_000, 30], [true, false, true]],
    ["deny_on_first_deny", [10, 20_000, 30], [true, false]],
    ["permit_on_first_permit", [20_000, 10, 30], [false, true]],
  ])("under %s, %j gives %j, and redeems nothing after it stops", async (semantic, amounts, expected) => {
    expect((await batch(amounts, semantic)).evaluations.map(({ decision }) => decision)).toEqual(expected);
    const redeemed = gate.db
      .selectFrom("decisions")
      .selectAll()
      .where("agent", "=", agent)
      .where("redeemer", "=", gateway);
    expect(await redeemed.execute()).toHaveLength(expected.filter(Boolean).length);
  });

  test("an empty batch is one evaluation", async () => {
    expect((await batch([])).decision).toBe(true);
  });

  test("an incomplete item is false, with its cause, and the others are decided", async () => {
    const evaluations = [release(1), { ...release(1), subject: undefined }];
    const error = { status: 400, message: expect.stringMatching(/evaluations\.1\.subject/) };
    expect(await answerOf(post("evaluations", { evaluations }))).toMatchObject({
      status: 200,
      evaluations: [{ decision: true }, { decision: false, context: { error } }],
    });
  });

  test("too many items, an unknown semantic, or defaults that swell decide nothing", async () => {
    const size = await gate.size();
    const answers = await Promise.all([
      batch(Array(51).fill(1)),
      batch([1], "sometimes"),
      answerOf(
        post("evaluations", { ...doing("invoice.read", { a: "x".repeat(100_000) }), evaluations: [{}, {}, {}] }),
      ),
    ]);
    const causes = [/at most 50/, /evaluations_semantic/, /defaults/];
    expect(answers).toMatchObject(causes.map((cause) => ({ status: 400, message: expect.stringMatching(cause) })));
    expect(await gate.size()).toBe(size);
  });
});

describe("callers", () => {
  test("a relying party's session serves until it expires, and a supervisor's never", async () => {
    const token = await sessionOf(gate.relyingParty);
    expect((await ask(release(10), { token })).decision).toBe(true);
    expect((await ask(release(10), { token: await sessionOf(gate.supervisor) })).status).toBe(403);
    gate.advance(16 * MINUTE);
    expect((await ask(release(10), { token })).status).toBe(401);
  });

  test("a token that is absent, wrong, short or shared is 401", async () => {
    const absent = await post("evaluation", release(10), { token: null });
    expect([absent.status, absent.headers.get("www-authenticate")]).toEqual([401, "Bearer"]);
    expect((await ask(release(10), { token: `${FIXED}0` })).status).toBe(401);
    vi.stubEnv("OUTSIDER_TOKEN", FIXED);
    expect((await ask(release(10))).status).toBe(401);
    vi.stubEnv("GATEWAY_TOKEN", "short-secret");
    expect((await ask(release(10), { token: "short-secret" })).status).toBe(401);
    expect(gate.logs).toContainEqual(expect.objectContaining({ why: "it is under 32 characters" }));
    expect(JSON.stringify(gate.logs)).not.toMatch(new RegExp(`short-secret|${FIXED}`));
  });

  test("a relying party of another policy learns nothing, alone or in a batch", async () => {
    const token = "x".repeat(32);
    vi.stubEnv("OUTSIDER_TOKEN", token);
    expect((await ask(release(10), { token })).status).toBe(403);
    const { evaluations } = await answerOf(post("evaluations", { evaluations: [release(10)] }, { token }));
    expect(evaluations).toMatchObject([{ decision: false, context: { error: { status: 403 } } }]);
  });
});

test.each([
  ["a missing member", () => ({ ...release(1), resource: { type: "invoice" } }), 400, /resource\.id/],
  [
    "a repeated member",
    () => JSON.stringify(release(1)).replace('"amount"', '"amount":99999,"amount"'),
    400,
    /repeats/,
  ],
  ["a NUL in an id", () => ({ ...release(1), subject: { type: "agent", id: "\0" } }), 400, /agent/],
  ["an array", () => [], 400, /one JSON object/],
  ["deep nesting", () => `${"[".repeat(100)}${"]".repeat(100)}`, 400, /nested/],
  ["a large body", () => doing("invoice.read", { a: "x".repeat(300_000) }), 413, /over/],
])("%s is refused by name", async (_, body, status, cause) => {
  expect(await ask(body())).toMatchObject({ status, message: expect.stringMatching(cause) });
});

describe("reports", () => {
  const report = (decisionId, stage, result, options) =>
    answerOf(post("report", { decisionId, stage, result }, options));

  test("an unknown outcome holds the action until the gateway observes it", async () => {
    const { decisionId } = (await ask(release(10))).context;
    const token = await sessionOf(gate.relyingParty);
    expect((await report(decisionId, "execution", "succeeded", { token })).status).toBe(403);
    expect((await report(decisionId, "execution", "maybe")).status).toBe(400);

    await report(decisionId, "execution", "unknown");
    expect((await ask(release(10))).context.reason).toBe("outcomeUnknown");
    const { evidenceDigest } = await report(decisionId, "observation", "failed");
    await expectReports(gate, decisionId, { execution: "unknown", observation: "failed" });
    expect((await ask(release(10))).decision).toBe(true);

    const { detail } = await gate.recordOf({ evidenceDigest });
    expect(detail.evaluation.inputs).toMatchObject([{ name: "key", reason: "bearer-token" }]);
    expect(await cli(["audit", "--home", gate.home])).toMatchObject({ status: 0 });
  });

  test("a reversible action is reported without being redeemed", async () => {
    const { decisionId } = (await ask(doing("invoice.read"))).context;
    expect((await report(decisionId, "execution", "succeeded")).status).toBe(200);
    await expect(lastAttempt(gate, agent)).rejects.toThrow();
  });
});
