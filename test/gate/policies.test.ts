import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { refused, TestGate } from "../support/gate.js";

it("publishes the terms, and nothing of the exam", async () => {
  const gate = await TestGate.start();
  const { policies } = await gate.newAgent().connection.about();
  const published = await (await fetch(policies[0].ref)).text();
  const { salt } = await gate.db.selectFrom("policies").select("salt").executeTakeFirst();
  expect(JSON.parse(published)).toMatchObject({
    threshold: 0.8,
    marking: { itemPassMark: 0.8 },
    examCommitment: expect.any(String),
  });
  for (const secret of [salt, "params.", "percent off", "over-limit"]) expect(published).not.toContain(secret);
});

it("refuses a changed file under a published version", async () => {
  const gate = await TestGate.start();
  gate.writePolicy({ threshold: 0.7 });
  await expect(gate.restart()).rejects.toThrow(/policy\.yaml:2: treasury 1\.0 .* raise the version/);
});

it("lets a superseded version finish its applications, and decides by the new rules", async () => {
  const gate = await TestGate.start();
  const open = await gate.apply();
  const tiers = [
    { tier: 0, scope: [] },
    { tier: 2, minScore: 0.8, scope: ["payment.*", "data.*", "price.cut", "wire.send"] },
  ];
  gate.writePolicy({ version: "1.1", tiers });
  await gate.restart();

  await refused(gate.apply({ policy: "treasury/1.0" }), "agent-admission/apply:policyUnknown");
  expect((await gate.apply()).criteria[0].criterionId).toMatch(/^treasury\/1\.1#/);
  expect((await fetch(`${gate.url}/policies/treasury/1.0`)).status).toBe(200);
  await gate.respond(open);
  await gate.supervisor.approve(open);
  expect((await open.client.collect(open.applicationId)).credential.credentialSubject.policyVersion).toBe("1.0");
  expect(await open.client.decide({ operation: "invoice.read" })).toMatchObject({
    outcome: "DENY",
    reason: "outOfScope",
  });

  gate.writePolicy();
  await expect(gate.restart()).rejects.toThrow(/1\.0 is superseded by 1\.1/);
});

it("cannot evaluate, rather than denies, under a policy whose folder is gone", async () => {
  const gate = await TestGate.start();
  const { client } = await gate.admit();
  rmSync(join(gate.home, "policies/treasury"), { recursive: true });
  await gate.restart();

  const decision = await client.decide({ operation: "invoice.read" });
  expect(decision).toMatchObject({ outcome: "DENY", evaluation: "incomplete", retryable: true });
  expect(await gate.inputsOf(decision)).toMatchObject({
    policy: { state: "not-established", reason: "profile-not-held", profile: "treasury", component: "invoice.read" },
  });
});
