import { expect, it } from "vitest";
import { NS } from "../../src/protocol/catalogue.js";
import { gist, read } from "../support/actions.js";
import { refused, TestGate } from "../support/gate.js";
import { HELD_OUT, wrongOn } from "../support/treasury.js";

const TOO_MANY = "agent-admission/apply:tooManyAttempts";

it("gives each admission in force one application that uses no daily attempt", async () => {
  const gate = await TestGate.start({ policy: { maxAttempts: 2 } });
  const admitted = await gate.admit({ submission: { name: "Payer" } });
  const { client, agent } = admitted;
  const { applicationId, witnessDraw, ext } = await client.renew();
  expect(ext[NS].renews).toBe(admitted.credentialId);
  expect(await gist(gate.relyingParty.decide(read(admitted)))).toBe("ALLOW allowed");
  await gate.respond({ client, applicationId, criteria: witnessDraw.criteria });
  await gate.supervisor.approve({ agent, applicationId });
  const { credentialId } = await client.collect(applicationId);
  expect((await gate.supervisor.agents()).items).toMatchObject([{ name: "Payer", credentialId }]);

  expect((await client.renew()).ext[NS].renews).toBe(credentialId);
  expect((await client.renew()).ext[NS].renews).toBeUndefined();
  await refused(client.renew(), TOO_MANY);
});

it("gives none for a credential that is revoked or only for the sandbox", async () => {
  const gate = await TestGate.start({ policy: { maxAttempts: 1 } });
  const [revoked, sandboxed] = [await gate.admit(), await gate.admit({ answer: wrongOn(HELD_OUT) })];
  await gate.supervisor.revoke(revoked, "Ended.");
  for (const { client } of [revoked, sandboxed]) await refused(client.renew(), TOO_MANY);
});

it("lets replicas apply at once with the same statement", async () => {
  const gate = await TestGate.start();
  const replicas = Array.from({ length: 20 }, () => gate.newAgent());
  const opened = await Promise.all(replicas.map((client) => client.apply("treasury", { statement: "The same." })));
  expect(new Set(opened.map(({ witnessDraw }) => witnessDraw.submissionDigest)).size).toBe(20);
});
