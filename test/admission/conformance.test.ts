import { readdirSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { beforeAll, expect, it, vi } from "vitest";
import { HOUR, timestamp } from "../../src/crypto/time.js";
import { OFFER, TASKS } from "../../src/protocol/catalogue.js";
import { ERROR_TYPE } from "../../src/protocol/errors.js";
import { payloadCheck } from "../../src/protocol/schemas.js";
import { DESK, sit } from "../support/desk.js";
import { TestGate } from "../support/gate.js";
import { describeShared, sharedJson, sharedPath } from "../support/shared.js";
import { standIn } from "../support/stand-in.js";

/** Every document that crossed the wire, in either direction, while each task was used. */
const documents = [];

beforeAll(async () => {
  const anchor = await standIn(() => ({ ref: "mark" }));
  const gate = await TestGate.start({
    settings: { anchors: [{ namespace: "com.example.registry", url: anchor.url }] },
  });
  const realFetch = fetch;
  const tap = vi.spyOn(globalThis, "fetch").mockImplementation(async (url, init) => {
    const response = await realFetch(url, init);
    const texts = String(url).endsWith("/trust-tasks") ? [init.body, await response.clone().text()] : [];
    documents.push(...texts.filter(Boolean).map((text) => JSON.parse(text)));
    return response;
  });

  const { client, ...admitted } = await gate.admit();
  const waiting = await gate.answered();
  await waiting.client.collect(waiting.applicationId).catch(() => {});
  const action = { agent: client.did, operation: "payment.release", params: { amount: 6000 } };
  const escalated = await client.decide(action);
  await client.connection.send("scope", { agent: client.did, operations: [action.operation] });
  await client.connection.send("poll", { decisionId: escalated.decisionId });
  await gate.supervisor.review(escalated, "approve");
  const allowed = await gate.relyingParty.decide(action, { approval: escalated.decisionId });
  await gate.relyingParty.redeem(allowed.grant, action, { reportWithin: 30 });
  await gate.relyingParty.report(allowed.decisionId, "execution", "succeeded");
  await gate.relyingParty.authorize(action, { reportWithin: 30 });
  const { delegationId } = await client.delegate({
    delegate: waiting.agent,
    scope: ["invoice.read"],
    expiresAt: timestamp(Date.now() + HOUR),
  });
  await gate.supervisor.suspend({ policy: "treasury" }, "An incident.");
  await gate.supervisor.resume({ policy: "treasury" }, "Over.");
  await client.withdraw(delegationId);
  await client.connection.send("discover", {});
  await gate.supervisor.connection.send("openSession", {});
  await gate.relyingParty.status(admitted);
  await gate.supervisor.revoke(admitted, "Done.");
  await gate.relyingParty.status(admitted);
  const desk = await TestGate.start({ policy: DESK });
  await sit(desk);
  await client.apply("none/1", {}).catch(() => {});
  documents.push(...documents.flatMap(({ payload }) => payload.offer ?? []));
  tap.mockRestore();
});

const payloadsOf = (type) => {
  const payloads = documents.filter((document) => document.type === type).map(({ payload }) => payload);
  expect(payloads, type).not.toEqual([]);
  return payloads;
};

it("sends only payloads that our own schemas allow", () => {
  for (const { type, schema } of Object.values({ ...TASKS, counterSign: OFFER })) {
    for (const part of ["", "#response"]) payloadsOf(type + part).forEach(payloadCheck(schema + part));
  }
});

describeShared("vectors", "by their authors' schemas", () => {
  const ajv = formats(new Ajv2020({ strict: false }));
  const expectValid = (type, schema) => {
    for (const payload of payloadsOf(type)) expect(ajv.validate(schema, payload) || ajv.errors, type).toBe(true);
  };

  it("the admission payloads are valid", () => {
    // Their references are relative to the files, so each file goes by its place on disk.
    const root = sharedPath("vectors/agent-admission/specs");
    for (const file of readdirSync(root, { recursive: true }).filter((name) => name.endsWith(".json"))) {
      ajv.addSchema({
        ...JSON.parse(readFileSync(`${root}/${file}`, "utf8")),
        $id: pathToFileURL(`${root}/${file}`).href,
      });
    }
    for (const task of ["apply", "respond", "approve", "issue", "revoke", "status"]) {
      const schema = pathToFileURL(`${root}/agent-admission/${task}/0.1/payload.schema.json`).href;
      const type = `https://trusttasks.org/spec/agent-admission/${task}/0.1`;
      expectValid(type, schema);
      expectValid(`${type}#response`, `${schema}#/$defs/Response`);
    }
  });

  it("errors and discovery are valid", () => {
    expectValid(ERROR_TYPE, sharedJson("vectors/trust-tasks/schemas/trust-task-error-0.6.schema.json"));
    ajv.addSchema(sharedJson("vectors/trust-tasks/schemas/trust-task-discovery-0.4.schema.json"));
    expectValid(`${TASKS.discover.type}#response`, `${TASKS.discover.type}#/$defs/Response`);
  });
});
