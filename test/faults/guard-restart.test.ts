import express from "express";
import { expect, it } from "vitest";
import { guard, signedFetch } from "../../src/enforce/express/index.js";
import { readLedger } from "../../src/server/home.js";
import { answerOf, postJson, serveApp } from "../support/enforcement.js";
import { TestGate } from "../support/gate.js";
import { publicUrl, serve } from "./processes.js";

const PAYMENTS = 40;

const isRedeem = ({ type }) => type.includes(":authorize:");

/** A guarded service, whose gate is a process behind a load balancer. `route` may do other than forward a document. */
async function deployment(route, options) {
  const gate = await TestGate.prepare({ settings: { publicUrl } });
  const self = { gate, ran: [], errors: [] };
  self.start = async () => {
    self.server = await serve(gate);
    gate.attach(self.server.url, self.server.did);
  };
  await self.start();
  const balancer = await serveApp(() =>
    express().use(express.json(), async (request, response) => {
      const answer = await route(request.body, () => gate.post(request.body), self).catch(() => undefined);
      if (answer) response.status(answer.status).json(answer.reply);
      else request.socket.destroy();
    }),
  );
  const service = await serveApp((audience) => {
    const guarded = guard({
      ...gate.connect(gate.relyingPartySigner),
      ...{ url: balancer, audience, policy: "treasury", onError: (error) => self.errors.push(error), ...options },
    });
    const describe = ({ body }) => ({ operation: "payment.release", params: body });
    return express().use(guarded(describe), (_request, response) => {
      self.ran.push(response.locals.admitted.decisionId);
      response.json({});
    });
  });
  const send = signedFetch((await gate.admit()).client.connection.signer);
  self.pay = (amount) => answerOf(send(service, postJson({ amount })));
  return self;
}

/** For each redeemed grant, whether it ran and what was reported of it. */
function attemptsOf({ gate, ran }) {
  return readLedger(gate.home, async (sql) => {
    const redeemed = await sql.list("decisions", { redeemer: gate.relyingPartySigner.did });
    const reports = await sql.list("reports", { stage: "execution" });
    const resultOf = (id) => reports.find(({ decision_id }) => decision_id === id)?.result;
    return redeemed.map(({ id }) => `${ran.includes(id) ? "ran" : "never ran"}, ${resultOf(id)}`).sort();
  });
}

it("reports every redeemed grant when the gate is killed among 40 payments", async () => {
  let redemptions = 0;
  const service = await deployment(async (document, forward, { server }) => {
    const answer = await forward();
    if (!isRedeem(document) || ++redemptions !== 10) return answer;
    await server.signal("SIGKILL");
  });
  const amounts = Array.from({ length: PAYMENTS }, (_, i) => i + 1);
  const answers = await Promise.all(amounts.map(service.pay));
  expect(new Set(answers.map(({ status }) => status))).toEqual(new Set([200, 503]));
  await service.start();

  const refused = amounts.filter((_, i) => answers[i].status === 503);
  for (const amount of refused) expect((await service.pay(amount)).status).toBe(200);
  expect(service.ran).toHaveLength(PAYMENTS);
  const kinds = async () => [...new Set(await attemptsOf(service))];
  await expect.poll(kinds, { timeout: 20_000 }).toEqual(["never ran, failed", "ran, succeeded"]);
});

it("reports a grant whose reply was lost, when the gate answers the second try that it is stopping", async () => {
  let redemptions = 0;
  const stopping = { type: "https://trusttasks.org/spec/trust-task-error/0.1" };
  const service = await deployment(async (document, forward) => {
    if (!isRedeem(document) || ++redemptions > 2) return forward();
    if (redemptions === 1) return void (await forward());
    const payload = { code: "unavailable", message: "The gate is stopping.", retryable: true };
    return { status: 503, reply: { ...stopping, payload } };
  });
  expect(await service.pay(10)).toMatchObject({ status: 503, code: "gateUnavailable" });
  expect(service.errors).toMatchObject([{ code: "unavailable" }]);
  await expect.poll(() => attemptsOf(service), { timeout: 20_000 }).toEqual(["never ran, failed"]);
});

it("reports a grant that is redeemed only after the guard has given up on it", async () => {
  let release;
  const reported = new Promise((resolve) => {
    release = resolve;
  });
  const route = async (document, forward) => {
    if (isRedeem(document)) await reported;
    const answer = await forward();
    if (document.payload.stage === "execution") release();
    return answer;
  };
  const service = await deployment(route, { timeout: 3000 });
  expect((await service.pay(10)).status).toBe(503);
  await expect.poll(() => attemptsOf(service), { timeout: 20_000 }).toEqual(["never ran, failed"]);
  expect(service.errors).toMatchObject([{ code: "gateUnreachable" }]);
});
