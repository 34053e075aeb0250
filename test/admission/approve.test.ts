import { beforeAll, expect, it } from "vitest";
import { SupervisorClient } from "../../src/client/supervisor.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { HOUR } from "../../src/crypto/time.js";
import { refused, TestGate } from "../support/gate.js";
import { wrong } from "../support/treasury.js";

const code = (name) => `agent-admission/approve:${name}`;
const elsewhere = signerFromSeed();
let gate;
beforeAll(async () => {
  gate = await TestGate.prepare();
  gate.writeSettings({ supervisors: [...gate.settings.supervisors, { did: elsewhere.did, policies: ["another"] }] });
  await gate.serve();
});

it("records nothing for anyone but a supervisor of the policy", async () => {
  const application = await gate.answered();
  const size = await gate.size();
  for (const signer of [signerFromSeed(), elsewhere, gate.relyingPartySigner, application.client.connection.signer]) {
    await refused(new SupervisorClient(gate.connect(signer)).approve(application), "permissionDenied");
  }
  expect(await gate.size()).toBe(size);
});

it("refuses a supervisor's own application, and one that is another agent's, replaced or lapsed", async () => {
  const application = await gate.answered();
  await refused(gate.supervisor.approve({ ...application, agent: gate.supervisor.did }), code("supervisorIsAgent"));
  await refused(gate.supervisor.approve({ ...application, agent: elsewhere.did }), code("unknownApplication"));
  const unanswered = await gate.apply({ agent: application.client });
  await refused(gate.supervisor.approve(application), code("unknownApplication"));
  gate.advance(HOUR);
  await refused(gate.supervisor.approve(unanswered), code("unknownApplication"));
});

it("needs a scored response to approve, but not to deny, and a denial is the end", async () => {
  const application = await gate.apply();
  expect((await refused(gate.supervisor.approve(application), code("notAnswered"))).retryable).toBe(true);
  const { supervisorGate } = await gate.supervisor.deny(application, "A private note.");
  expect(supervisorGate.passed).toBe(false);
  expect(JSON.stringify(await gate.relyingParty.entry(supervisorGate.evidenceDigest))).not.toContain("private");
  const { request } = await gate.db
    .selectFrom("entries")
    .select("request")
    .where("digest", "=", supervisorGate.evidenceDigest)
    .executeTakeFirst();
  expect(JSON.parse(request)).toMatchObject({ issuer: gate.supervisor.did, payload: { note: "A private note." } });

  await refused(gate.respond(application), "agent-admission/respond:unknownApplication");
  await refused(gate.supervisor.approve(application), code("alreadyDecided"));
});

it("takes one of two decisions that race", async () => {
  const application = await gate.answered();
  const results = await Promise.allSettled([gate.supervisor.approve(application), gate.supervisor.deny(application)]);
  expect(results.map(({ reason }) => reason?.code).sort()).toEqual([code("alreadyDecided"), undefined]);
});

it("points to the offer only after it approves an exam that was passed", async () => {
  const replies = [
    await gate.supervisor.approve(await gate.answered()),
    await gate.supervisor.approve(await gate.answered({ answer: wrong })),
    await gate.supervisor.deny(await gate.answered(), "No."),
  ];
  expect(replies.map(({ ext }) => JSON.stringify(ext).includes("Nothing will be issued"))).toEqual([false, true, true]);
});
