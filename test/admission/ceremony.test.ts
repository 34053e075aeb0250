import { expect, it } from "vitest";
import { TestGate } from "../support/gate.js";

it("admits an agent, proves both gates to a relying party, and revokes", async () => {
  const gate = await TestGate.start();
  const application = await gate.approved();
  const { gates, ledgerHead, tierGrant } = (await application.client.requestOffer(application.applicationId)).payload;
  const { credentialId, credential } = await application.client.collect(application.applicationId);

  expect(credential.credentialSubject).toMatchObject({ id: application.agent, verdict: "validated", tier: 2 });
  expect((await (await fetch(tierGrant.scopeFunction)).json()).tiers[2].scope).toEqual(
    credential.credentialSubject.scope,
  );
  const [exam, approval] = await Promise.all(
    gates.map(({ evidenceDigest }) => gate.relyingParty.entry(evidenceDigest)),
  );
  expect(exam).toMatchObject({ kind: "understandingGate", agent: application.agent, passed: true, score: 1 });
  expect(approval).toMatchObject({
    kind: "supervisorGate",
    supervisor: gate.supervisor.did,
    understanding: gates[0].evidenceDigest,
  });
  expect((await gate.relyingParty.entry(ledgerHead)).index).toBeGreaterThan(approval.index);
  expect(await gate.relyingParty.status(application)).toMatchObject({
    credentialId,
    standing: "admitted",
    revoked: false,
  });

  await gate.supervisor.revoke({ ...application, credentialId }, "Left its scope.");
  await gate.restart();
  expect(await gate.relyingParty.status(application)).toMatchObject({
    credentialId,
    standing: "revoked",
    revoked: true,
  });
});
