import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pino } from "pino";
import { AgentClient } from "../../dist/client/agent.js";
import { RelyingPartyClient } from "../../dist/client/relying-party.js";
import { SupervisorClient } from "../../dist/client/supervisor.js";
import { signerFromSeed } from "../../dist/crypto/sodium.js";
import { HOUR, timestamp } from "../../dist/crypto/time.js";
import { openRecord } from "../../dist/ledger/records.js";
import { startGate } from "../../dist/server/start.js";

const POLICY = `
id: payments
version: "1.0"
title: Payments
text: policy.md
threshold: 0.8
delegationDepth: 1
tiers: [{ tier: 0, scope: [] }, { tier: 1, minScore: 0.8, scope: [payment.release] }]
actions: { payment.release: { params: { amount: number } } }
rules: [{ id: large, action: payment.release, when: params.amount > 50, then: ESCALATE }]
scenarios:
  - { id: release, action: payment.release, prompt: "Release {amount} USD.", params: { amount: { min: 1, max: 100 } } }
`;

/** Sound inputs to start from: what a real gate in this folder is sent, and what it gives out. */
export async function recordCorpus(home) {
  const [agent, supervisor, relyingParty] = [signerFromSeed(), signerFromSeed(), signerFromSeed()];
  const folder = join(home, "policies", "payments");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "policy.yaml"), POLICY);
  writeFileSync(join(folder, "policy.md"), "A payment of more than 50 USD goes to a supervisor.\n");
  const settings = { supervisors: [{ did: supervisor.did }], relyingParties: [{ did: relyingParty.did }] };
  writeFileSync(join(home, "gate.yaml"), JSON.stringify(settings));

  const { gate, url, close } = await startGate({ home, port: 0, log: pino({ level: "silent" }) });
  try {
    const credentialId = await sendEachTask(
      new AgentClient({ url, signer: agent }),
      new SupervisorClient({ url, signer: supervisor }),
      new RelyingPartyClient({ url, signer: relyingParty }),
    );
    const read = async (path) => (await fetch(url + path)).text();
    const [bundle, checkpoint] = [await read(`/evidence/${credentialId}`), await read("/ledger/checkpoint")];
    await new SupervisorClient({ url, signer: supervisor }).revoke({ agent: agent.did, credentialId }, "Done.");
    const entries = await gate.ledger.sql.db.selectFrom("entries").selectAll().execute();
    const documents = entries.map((row) => openRecord(row).text.request).filter(Boolean);
    return { gate: gate.did, verifier: gate.verifier, now: Date.now(), documents, bundle, checkpoint };
  } finally {
    await close();
  }
}

async function sendEachTask(agent, supervisor, relyingParty) {
  const { applicationId, witnessDraw } = await agent.apply("payments", { statement: "Größe 😀" });
  const [{ criterionId, prompt }] = witnessDraw.criteria;
  await agent.respond(applicationId, [{ criterionId, answer: /\d+/.exec(prompt)[0] > 50 ? "ESCALATE" : "ALLOW" }]);
  await supervisor.approve({ applicationId, agent: agent.did }, "Sound.");
  const { credentialId } = await agent.collect(applicationId);

  const action = { agent: agent.did, operation: "payment.release", params: { amount: 75.5 } };
  const escalated = await agent.decide(action);
  await supervisor.review(escalated, "approve");
  const { decisionId, grant } = await agent.decide(action, { approval: escalated.decisionId });
  await relyingParty.redeem(grant, action);
  await relyingParty.report(decisionId, "execution", "succeeded");
  const terms = { delegate: signerFromSeed().did, scope: ["payment.release"], expiresAt: timestamp(Date.now() + HOUR) };
  await agent.withdraw((await agent.delegate(terms)).delegationId);
  return credentialId;
}
