import { request as httpRequest } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import express from "express";
import fc from "fast-check";
import { beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { signerFromSeed } from "../../../src/crypto/sodium.js";
import { guard, signedFetch } from "../../../src/enforce/express/index.js";
import { bodyDigestOf, proveRequest, readStatement } from "../../../src/enforce/express/request-proof.js";
import { answerOf, expectReports, lastAttempt, postJson, review, serveApp } from "../../support/enforcement.js";
import { TestGate } from "../../support/gate.js";
import { rotate } from "../../support/rotation.js";

let gate, calm, signer, send, url, ran, errors, handle;

/** `POST /<operation>`, with the body as its parameters. */
function service({ before = [], ...options } = {}) {
  return serveApp((audience) => {
    const guarded = guard({
      ...gate.connect(gate.relyingPartySigner),
      ...{ audience, policy: "treasury", onError: (error) => errors.push(error) },
      ...options,
    });
    const describe = ({ params, body }) => ({
      operation: params.operation,
      params: Buffer.isBuffer(body) ? { text: body.toString() } : body,
    });
    return express()
      .set("env", "test")
      .all("/:operation", ...before, guarded(describe), (request, response) => {
        ran.push(response.locals.admitted.action);
        return handle(request, response);
      });
  });
}

const release = (amount, more, at = url) => answerOf(send(`${at}/payment.release`, postJson({ amount }, more)));

/** A signed request as someone on the wire would see it. */
async function captured({ at = url, path = "/payment.release", body = '{"amount":10}', by = signer, age = 0 } = {}) {
  const contentType = "application/json";
  const claims = {
    method: "POST",
    url: at + path,
    contentType,
    bodyDigest: bodyDigestOf(contentType, Buffer.from(body)),
  };
  const authorization = await proveRequest(claims, by, gate.clock() - age);
  return { method: "POST", body, headers: { "content-type": contentType, authorization } };
}

beforeAll(async () => {
  gate = await TestGate.start();
  calm = gate.risk.answer;
});

beforeEach(async () => {
  [ran, errors, gate.risk.answer] = [[], [], calm];
  handle = (_request, response) => response.json({ done: true });
  signer = (await gate.admit()).client.connection.signer;
  send = signedFetch(signer, { clock: gate.clock });
  url = await service();
});

describe("decisions", () => {
  test("ALLOW runs the handler once, after the grant is redeemed, and is reported in two stages", async () => {
    handle = async (_request, response) => response.json({ redeemed: await lastAttempt(gate, signer.did) });
    const { status, attempt, redeemed } = await release(10);
    expect([status, redeemed]).toEqual([200, attempt]);
    expect(ran).toEqual([{ agent: signer.did, operation: "payment.release", params: { amount: 10 } }]);
    await expectReports(gate, attempt, { enforcement: "succeeded", execution: "succeeded" });
  });

  test("DENY is 403, is reported as enforced, and shows the agent no inputs", async () => {
    const refusal = await release(20_000);
    expect(refusal).toMatchObject({ status: 403, code: "denied", outcome: "DENY", retryable: false });
    expect(JSON.stringify(refusal)).not.toMatch(/inputs|asOf|grant/);
    await expectReports(gate, refusal.decisionId, { enforcement: "succeeded" });
    expect(ran).toEqual([]);
  });

  test("ESCALATE passes on the id that opens the way once it is approved", async () => {
    const { decisionId: approval, ...refusal } = await release(6000);
    expect(refusal).toMatchObject({ status: 428, code: "approvalRequired" });
    expect(await release(6000, { approval })).toMatchObject({ status: 428, reason: "approvalPending" });
    expect(ran).toEqual([]);
    await review(gate, approval);
    expect((await release(6000, { approval })).status).toBe(200);
  });

  test("DEGRADE passes on its permit: 403 for a known risk, 503 for an unknown one", async () => {
    const wire = () => answerOf(send(`${url}/wire.send`, { method: "POST" }));
    gate.risk.answer = () => ({ ...calm(), value: 0.9 });
    expect(await wire()).toMatchObject({ status: 403, code: "degraded", permit: ["invoice.read"], retryable: false });
    gate.risk.answer = () => undefined;
    expect(await wire()).toMatchObject({ status: 503, code: "evaluationIncomplete", permit: ["invoice.read"] });
    expect(ran).toEqual([]);
  });

  test("a risk that has risen since the last request stops the handler", async () => {
    const readings = [0.1, 0.9];
    gate.risk.answer = () => ({ ...calm(), value: readings.shift() });
    expect((await send(`${url}/wire.send`, { method: "POST" })).status).toBe(200);
    expect(await answerOf(send(`${url}/wire.send`, { method: "POST" }))).toMatchObject({ outcome: "DEGRADE" });
    expect([readings, ran.length]).toEqual([[], 1]);
  });

  test("a stranger is denied, and the ledger does not grow", async () => {
    send = signedFetch(signerFromSeed());
    const { decisionId, ...refusal } = await release(10);
    expect(refusal).toMatchObject({ status: 403, reason: "notAdmitted" });
    expect(await gate.db.selectFrom("decisions").selectAll().where("id", "=", decisionId).execute()).toEqual([]);
    expect([ran, errors]).toEqual([[], []]);
  });

  test.each([
    ["drops the connection", async () => ({ url: await serveApp(() => (request) => request.destroy()) })],
    ["is too slow", async () => ({ url: await serveApp(() => () => {}), timeout: 100 })],
    ["is another gate", () => ({ gate: signerFromSeed().did })],
    ["does not list the service", () => ({ signer: signerFromSeed() })],
  ])("a gate that %s gives 503, and the operator the cause", async (_, options) => {
    const answer = await release(10, {}, await service(await options()));
    expect(answer).toMatchObject({ status: 503, code: "gateUnavailable", retryable: true });
    expect([ran.length, errors.length]).toEqual([0, 1]);
  });

  test("an ALLOW that the gate did not sign is not believed", async () => {
    const forger = express().use(express.json(), ({ body: { type, threadId, issuer, recipient } }, response) => {
      const addressing = { threadId, issuer: recipient, recipient: issuer, issuedAt: new Date() };
      response.json({ id: "1", type: `${type}#response`, ...addressing, payload: { outcome: "ALLOW" } });
    });
    expect((await release(10, {}, await service({ url: await serveApp(() => forger) }))).status).toBe(503);
    expect([ran, errors]).toMatchObject([[], [{ code: "replyUntrusted" }]]);
  });
});

describe("the same costly action twice at once", () => {
  test("runs one after the other", async () => {
    const events = [];
    handle = async (_request, response) => {
      events.push("start");
      await sleep(200);
      events.push("end");
      response.json({});
    };
    const answers = await Promise.all([release(10), release(10)]);
    expect(answers.map(({ status }) => status)).toEqual([200, 200]);
    expect(events).toEqual(["start", "end", "start", "end"]);
  });

  test("is refused as retryable when the other outlasts the time limit", async () => {
    const started = new Promise((resolve) => {
      handle = (_request, response) => resolve(response);
    });
    const first = release(10);
    const running = await started;
    const second = await release(10, {}, await service({ timeLimit: 200 }));
    expect(second).toMatchObject({ status: 409, code: "attemptInProgress", retryable: true });
    running.json({});
    expect([(await first).status, ran.length]).toEqual([200, 1]);
  });
});

describe("proof of possession", () => {
  const deliver = (request, to = `${url}/payment.release`) => answerOf(fetch(to, request));

  test("a request serves once across instances, at the same moment, and after the gate restarts", async () => {
    const instances = [url, await service({ audience: url })];
    const request = await captured({ path: "/invoice.read" });
    const copies = [...instances, ...instances, ...instances].map((at) => deliver(request, `${at}/invoice.read`));
    const answers = await Promise.all(copies);
    expect(answers.map(({ code }) => code ?? "ran").sort()).toEqual([...Array(5).fill("proofUsed"), "ran"]);

    await expectReports(gate, await lastAttempt(gate, signer.did), {
      enforcement: "succeeded",
      execution: "succeeded",
    });
    await gate.restart();
    const late = await deliver(request, `${await service({ audience: url })}/invoice.read`);
    expect(late).toMatchObject({ status: 401, code: "proofUsed" });
    expect(ran).toHaveLength(1);
  });

  test("a refused request cannot be replayed once it would succeed", async () => {
    const request = await captured({ path: "/wire.send" });
    gate.risk.answer = () => undefined;
    expect((await deliver(request, `${url}/wire.send`)).status).toBe(503);
    gate.risk.answer = calm;
    expect((await deliver(request, `${url}/wire.send`)).code).toBe("proofUsed");
  });

  const restated = (request, changes) => {
    const statement = JSON.stringify({ ...readStatement(request.headers.authorization), ...changes });
    const authorization = `Agent ${Buffer.from(statement).toString("base64url")}`;
    return { ...request, headers: { ...request.headers, authorization } };
  };

  test.each([
    ["another body", async () => ({ ...(await captured()), body: '{"amount":11}' })],
    ["another method", async () => ({ ...(await captured()), method: "PUT" })],
    ["another path", () => captured({ path: "/payment.refund" })],
    ["another query", () => captured({ path: "/payment.release?dry=1" })],
    ["another service", () => captured({ at: "https://other.example" })],
    ["a time over a minute ago", () => captured({ age: 61_000 })],
    ["a time far ahead", () => captured({ age: -120_000 })],
    ["another agent", async () => restated(await captured({ by: signerFromSeed() }), { agent: signer.did })],
    ["another id", async () => restated(await captured(), { id: crypto.randomUUID() })],
    ["no approval", async () => restated(await captured(), { approval: "dec_1" })],
  ])("a proof that was made for %s is refused", async (_, make) => {
    expect(await deliver(await make())).toMatchObject({ status: 401, code: "proofInvalid" });
    expect(ran).toEqual([]);
  });

  /** Sends the headers, and leaves the body to the caller. */
  function opened({ method, headers }, more) {
    const request = httpRequest(`${url}/payment.release`, { method, headers: { ...headers, ...more } });
    request.flushHeaders();
    return { request, status: new Promise((resolve) => request.on("response", (r) => resolve(r.resume().statusCode))) };
  }

  test("the Host header does not choose the audience", async () => {
    const proven = await captured({ at: "http://other.example" });
    const { request, status } = opened(proven, { host: "other.example" });
    request.end(proven.body);
    expect(await status).toBe(401);
  });

  test("a slow body does not keep a proof fresh", async () => {
    let lateBy = 0;
    const arrived = vi.fn((_request, _response, next) => next());
    url = await service({ clock: () => gate.clock() + lateBy, before: [arrived] });
    const proven = await captured();
    const { request, status } = opened(proven);
    await expect.poll(() => arrived.mock.calls.length).toBe(1);
    lateBy = 61_000;
    request.end(proven.body);
    expect(await status).toBe(401);
  });

  test("no proof is 401, with a challenge", async () => {
    const response = await fetch(`${url}/invoice.read`);
    expect([response.status, response.headers.get("www-authenticate")]).toEqual([401, "Agent"]);
  });

  test("any other header is refused with a code", () => {
    const encoded = fc.json().map((json) => Buffer.from(json).toString("base64url"));
    const refusal = expect.objectContaining({ code: expect.stringMatching(/^proof(Required|Invalid)$/) });
    fc.assert(
      fc.property(fc.oneof(fc.string(), encoded), (text) => {
        expect(() => readStatement(`Agent ${text}`)).toThrow(refusal);
      }),
      { seed: 5 },
    );
  });

  test("signedFetch does not carry a proof through a redirect", async () => {
    const moved = await serveApp(() => express().use((_, response) => response.redirect(307, `${url}/invoice.read`)));
    expect((await send(moved)).status).toBe(307);
  });
});

describe("bodies", () => {
  const withBody = (body, type, at = url) =>
    answerOf(send(`${at}/invoice.read`, { method: "POST", body, headers: { "content-type": type } }));

  test("a proof still binds the body after express.json() has read it", async () => {
    url = await service({ before: [express.json()] });
    const request = await captured({ body: '{ "b": null, "amount": 1e1 }' });
    for (const body of ['{"b":null,"amount":11}', '{"b":1e999,"amount":10}']) {
      expect((await fetch(`${url}/payment.release`, { ...request, body })).ok).toBe(false);
    }
    expect((await fetch(`${url}/payment.release`, request)).status).toBe(200);
    expect((await withBody("", "application/json")).status).toBe(200);
  });

  test("other types are bound byte for byte, unless a parser got there first", async () => {
    await withBody("héllo", "text/plain");
    expect(ran).toMatchObject([{ params: { text: "héllo" } }]);
    const parsing = await service({ before: [express.urlencoded()] });
    expect((await withBody("a=1", "application/x-www-form-urlencoded", parsing)).status).toBe(415);
  });

  test("what cannot be read, or put to the gate, is the caller's fault and no outage", async () => {
    const twice = { ...(await captured()), body: '{"amount":99999,"amount":10}' };
    expect(await answerOf(fetch(`${url}/payment.release`, twice))).toMatchObject({
      status: 400,
      message: expect.stringMatching(/repeats/),
    });
    expect((await withBody("x".repeat(110_000), "text/plain")).status).toBe(413);
    expect(await withBody("[1]", "application/json")).toMatchObject({ status: 400, code: "invalidRequest" });
    expect([ran, errors]).toEqual([[], []]);
  });
});

describe("outcomes", () => {
  const crash = () => {
    throw new Error("The handler crashed.");
  };

  test.each([
    ["a 422", "failed", (_, response) => response.sendStatus(422)],
    ["a 202", "unknown", (_, response) => response.sendStatus(202)],
    ["a 502", "unknown", (_, response) => response.sendStatus(502)],
    ["a crash", "unknown", crash],
    ["a crash half-way through a 200", "unknown", (_, response) => response.write("{") && crash()],
    ["a dropped connection", "unknown", (request) => request.socket.destroy()],
  ])("%s is reported as %s", async (_, execution, handler) => {
    handle = handler;
    await release(10).catch(() => {});
    await expectReports(gate, await lastAttempt(gate, signer.did), { enforcement: "succeeded", execution });
  });

  test("an answer after the time limit does not turn unknown into success", async () => {
    const unknown = { enforcement: "succeeded", execution: "unknown" };
    handle = async (_, response) => {
      await expectReports(gate, response.locals.admitted.decisionId, unknown);
      response.json({});
    };
    const { status } = await release(10, {}, await service({ timeLimit: 50 }));
    expect([status, (await release(10)).reason, errors]).toEqual([200, "outcomeUnknown", []]);
  });

  /** The gate, behind a relay that first awaits `onReport` for each report of execution. */
  const gateBehind = (onReport) =>
    serveApp(() =>
      express()
        .use(express.json(), async ({ body }, response) => {
          if (body.payload.stage === "execution") await onReport();
          const { status, reply } = await gate.post(body);
          response.status(status).json(reply);
        })
        .set("env", "test"),
    );

  test("a retry at another instance does not overtake a slow report", async () => {
    const slow = await gateBehind(() => new Promise((resolve) => setTimeout(resolve, 300)));
    handle = crash;
    expect((await release(10, {}, await service({ url: slow }))).status).toBe(500);
    expect((await release(10)).reason).toBe("outcomeUnknown");
    expect(ran).toHaveLength(1);
  });

  test("while an unknown outcome cannot be reported, its action is not run again", async () => {
    let down = true;
    url = await service({ url: await gateBehind(() => down && crash()) });
    handle = crash;
    const { attempt } = await release(10);
    expect((await release(10)).code).toBe("gateUnavailable");
    expect([ran.length, errors[0].code]).toEqual([1, "reportFailed"]);
    down = false;
    await expectReports(gate, attempt, { enforcement: "succeeded", execution: "unknown" });
    expect((await release(10)).reason).toBe("outcomeUnknown");
  });

  test("an agent that hangs up while the gate decides runs nothing", async () => {
    const hangUp = new AbortController();
    gate.risk.answer = async () => {
      hangUp.abort();
      await new Promise((resolve) => setTimeout(resolve, 100));
      return calm();
    };
    await expect(send(`${url}/wire.send`, { method: "POST", signal: hangUp.signal })).rejects.toThrow();
    const attempt = await vi.waitFor(() => lastAttempt(gate, signer.did), 10_000);
    await expectReports(gate, attempt, { enforcement: "succeeded", execution: "failed" });
    expect(ran).toEqual([]);
  });
});

test("a guard with no audience or policy fails at once", () => {
  const options = { ...gate.connect(), policy: "treasury", audience: "https://payments.example" };
  expect(() => guard({ ...options, audience: "payments.example" })).toThrow(/audience/);
  expect(() => guard({ ...options, policy: undefined })).toThrow(/policy/);
});

test("a guard that is running follows the gate to its new key", async () => {
  const { attempt } = await release(10);
  await expectReports(gate, attempt, { enforcement: "succeeded", execution: "succeeded" });
  await rotate(gate);
  expect(await release(20)).toMatchObject({ status: 200, done: true });
});
