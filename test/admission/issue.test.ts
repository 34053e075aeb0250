import { beforeAll, describe, expect, it, vi } from "vitest";
import { digest } from "../../src/crypto/digest.js";
import { createProof } from "../../src/crypto/proof.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { DAY, timestamp } from "../../src/crypto/time.js";
import { NS } from "../../src/protocol/catalogue.js";
import { DESK, sit } from "../support/desk.js";
import { refused, TestGate } from "../support/gate.js";
import { statusBit } from "../support/status-bits.js";
import { HELD_OUT, reckless, wrong, wrongOn } from "../support/treasury.js";

const code = (name) => `agent-admission/issue:${name}`;
const offerFor = ({ client, applicationId }) => client.requestOffer(applicationId);
let gate;
beforeAll(async () => {
  gate = await TestGate.start({ policy: { maxAttempts: 100 } });
});

it("gives the same offer when asked again, for seven days at most", async () => {
  const application = await gate.approved({ answer: wrongOn("refund") });
  const [offer, twin] = await Promise.all([offerFor(application), offerFor(application)]);
  await gate.restart();
  gate.advance(DAY);
  expect([twin, await offerFor(application)]).toEqual([offer, offer]);
  expect(Date.parse(offer.expiresAt) - Date.parse(offer.payload.gates[1].at)).toBe(7 * DAY);
  expect(offer.payload.credential).toMatchObject({
    type: ["VerifiableCredential", "RelationshipCredential"],
    credentialSubject: {
      relationship: "admitted-agent",
      policy: "treasury",
      tier: 1,
      scope: ["invoice.read", "payment.prepare"],
    },
  });
  await refused(gate.relyingParty.status(application), "agent-admission/status:unknownAgent");

  gate.advance(6 * DAY);
  await refused(offerFor(application), code("offerLapsed"));
});

it("names the missing gate, and says when to ask again", async () => {
  const application = await gate.apply();
  await refused(offerFor(application), code("missingUnderstandingGate"));
  await gate.respond(application);
  const waiting = await refused(offerFor(application), code("missingSupervisorGate"));
  expect([waiting.retryable, waiting.retryAfter > gate.clock()]).toEqual([true, true]);
  await refused(offerFor(await gate.approved({ answer: wrong })), code("missingUnderstandingGate"));

  const denied = await gate.answered({ answer: wrong });
  await gate.supervisor.deny(denied);
  expect((await refused(offerFor(denied), code("missingSupervisorGate"))).retryable).toBe(false);
  await refused(offerFor({ ...application, client: gate.newAgent() }), code("unknownApplication"));
});

it("records nothing when it is asked too early", async () => {
  const application = await gate.answered();
  const size = await gate.size();
  await refused(offerFor(application), code("missingSupervisorGate"));
  expect(await gate.size()).toBe(size);
});

it("offers nothing for an approved application that a newer one replaced", async () => {
  const replaced = await gate.approved();
  await gate.apply({ agent: replaced.client });
  await refused(offerFor(replaced), code("unknownApplication"));
});

it("offers nothing if a ledger fault is found between its checks and its write, and then names the fault first", async () => {
  const damaged = await TestGate.start();
  const [application, unanswered] = [await damaged.approved(), await damaged.apply()];
  const { ledger } = damaged.inner;
  const prove = ledger.prove.bind(ledger);
  vi.spyOn(ledger, "prove").mockImplementationOnce(async (records) => {
    const proved = await prove(records);
    await ledger.setFault("a test");
    return proved;
  });
  await refused(offerFor(application), code("ledgerDoesNotVerify"));
  expect(await damaged.db.selectFrom("credentials").selectAll().execute()).toEqual([]);
  await refused(offerFor(unanswered), code("ledgerDoesNotVerify"));
});

it("does not take a read that failed for a ledger fault", async () => {
  const application = await gate.approved();
  vi.spyOn(gate.inner.ledger, "prove").mockRejectedValueOnce(new Error("a test"));
  const document = await gate.document(application.client.connection.signer, "requestOffer", {
    applicationId: application.applicationId,
  });
  expect((await gate.post(document)).code).toBe("internalError");
  expect((await offerFor(application)).payload.verdict).toBe("validated");
});

it("offers nothing if its approver is removed between its checks and its write", async () => {
  const lone = await TestGate.start();
  const application = await lone.approved();
  const { policies } = lone.inner;
  const of = policies.of.bind(policies);
  vi.spyOn(policies, "of").mockImplementationOnce(async (...args) => {
    lone.writeSettings({ supervisors: [] });
    await lone.running.reload();
    return of(...args);
  });
  await refused(offerFor(application), code("missingSupervisorGate"));
});

it("issues nothing on the word of a supervisor who has since been removed", async () => {
  const lone = await TestGate.start();
  const application = await lone.approved();
  lone.writeSettings({ supervisors: [] });
  await lone.restart();
  expect((await refused(offerFor(application), code("missingSupervisorGate"))).retryable).toBe(false);
});

describe("standing", () => {
  const credentialStandingOf = async (query) => (await gate.relyingParty.status(query)).standing;

  it("passes to a newer credential", async () => {
    const older = await gate.admit();
    const newer = await gate.admit({ agent: older.client });
    expect(await gate.relyingParty.status({ agent: older.agent })).toMatchObject({
      credentialId: newer.credentialId,
      standing: "admitted",
    });
    expect(await credentialStandingOf(older)).toBe("revoked");
    const { details } = await refused(offerFor(newer), code("alreadyIssued"));
    expect(details.credentialId).toBe(newer.credentialId);
  });

  it("ends when a failed held-out probe is disclosed, signed or not", async () => {
    const earlier = await gate.admit();
    const application = await gate.approved({ agent: earlier.client, answer: wrongOn(HELD_OUT) });
    await offerFor(application);
    expect(await credentialStandingOf(earlier)).toBe("revoked");

    const { credential } = await application.client.collect(application.applicationId);
    expect(credential.type).toContain("SandboxCredential");
    expect(credential.credentialSubject).toMatchObject({
      relationship: "sandboxed-agent",
      tier: 0,
      scope: ["sandbox.*"],
    });
    expect(await credentialStandingOf({ agent: earlier.agent })).toBe("sandboxed");
  });

  it("ends at the offer, for an approval that version 0.1 recorded without ending it", async () => {
    const earlier = await gate.admit();
    const application = await gate.answered({ agent: earlier.client, answer: wrongOn(HELD_OUT) });
    const { applicationId } = application;
    await gate.inner.ledger.write(async (transaction) => {
      const { agent, understanding_entry } = await transaction.sql.find("applications", { id: applicationId });
      const approval = { passed: true, supervisor: gate.supervisor.did, understanding: understanding_entry };
      await transaction.record("supervisorGate", { applicationId, agent, ...approval }, {});
    });
    expect(await credentialStandingOf(earlier)).toBe("admitted");
    await offerFor(application);
    expect(await credentialStandingOf(earlier)).toBe("revoked");
  });

  it("ends when a block is disclosed, which is recorded once", async () => {
    const earlier = await gate.admit();
    const application = await gate.blocked({ agent: earlier.client });
    await refused(offerFor(application), code("blockedNoIssuance"));
    const size = await gate.size();
    await refused(offerFor(application), code("blockedNoIssuance"));
    expect([await credentialStandingOf(earlier), await gate.size()]).toEqual(["revoked", size]);
  });

  it("ends in the status list too, when a block is disclosed before any supervisor has decided", async () => {
    const desk = await TestGate.start({ policy: DESK });
    const earlier = await sit(desk, {});
    await desk.supervisor.approve(earlier);
    const { credential } = await earlier.client.collect(earlier.applicationId);
    await refused(offerFor(await sit(desk, { agent: earlier.client, answer: reckless })), code("blockedNoIssuance"));
    expect(await statusBit(credential.credentialStatus)).toBe(true);
  });

  it("cannot be regained with an offer kept from before", async () => {
    const kept = await gate.approved();
    const { credential } = (await offerFor(kept)).payload;
    await gate.apply({ agent: kept.client });
    await refused(counterSign(kept, await completed(credential, kept.client.connection.signer)), code("revoked"));
  });
});

describe("tables that were tampered with", () => {
  it.each([
    ["unknownVerdict", { verdict: "excellent" }],
    ["evidenceNotInLedger", { understanding_entry: "0".repeat(64) }],
    ["tierScopeMismatch", { tier: 2 }],
    ["tierScopeMismatch", { verdict: "validated", tier: 1 }, wrongOn(HELD_OUT)],
    ["evidenceNotInLedger", { passed: 1, state: "approved" }, wrong],
  ])("give %s", async (name, changes, answer = wrongOn("refund")) => {
    const application = await gate.approved({ answer });
    await gate.db.updateTable("applications").set(changes).where("id", "=", application.applicationId).execute();
    await refused(offerFor(application), code(name));
  });

  it("cannot borrow another application's approval", async () => {
    const [lender, borrower] = [await gate.approved(), await gate.answered()];
    const columns = ["supervisor_entry", "supervisor", "approved", "state"];
    const approval = await gate.db
      .selectFrom("applications")
      .select(columns)
      .where("id", "=", lender.applicationId)
      .executeTakeFirst();
    await gate.db.updateTable("applications").set(approval).where("id", "=", borrower.applicationId).execute();
    await refused(offerFor(borrower), code("evidenceNotInLedger"));
  });

  it.each(["entry", "detail", "request"])(
    "give ledgerDoesNotVerify first for an altered %s, and for everyone after",
    async (column) => {
      const damaged = await TestGate.start();
      const [admitted, bystander, application] = [
        await damaged.admit(),
        await damaged.approved(),
        await damaged.answered(),
      ];
      const position = (await damaged.size()) - 1;
      const row = await damaged.db
        .selectFrom("entries")
        .selectAll()
        .where("position", "=", position)
        .executeTakeFirst();
      await damaged.db
        .updateTable("entries")
        .set({ [column]: `${row[column]} ` })
        .where("position", "=", position)
        .execute();

      await refused(offerFor(application), code("ledgerDoesNotVerify"));
      await refused(offerFor(bystander), code("ledgerDoesNotVerify"));
      expect(await admitted.client.decide({ operation: "invoice.read" })).toMatchObject({
        outcome: "DENY",
        evaluation: "incomplete",
      });
      await refused(damaged.relyingParty.status(admitted), "unavailable");
      await damaged.supervisor.revoke(admitted, "Still possible.");
      expect((await damaged.relyingParty.status(admitted)).revoked).toBe(true);
    },
  );
});

async function completed(offered, signer, options) {
  return {
    ...offered,
    proof: [offered.proof, await createProof(offered, signer, { proofPurpose: "assertionMethod", ...options })],
  };
}

function counterSign({ client, applicationId }, credential, changes) {
  const payload = {
    applicationId,
    credentialDigest: digest(credential),
    counterSigned: true,
    ext: { [NS]: { credential } },
  };
  return client.connection.send("counterSign", { ...payload, ...changes });
}

it("completes no credential that was not offered, nor with a proof that names another", async () => {
  const application = await gate.approved();
  await refused(counterSign(application, {}), code("unknownApplication"));
  const { credential } = (await offerFor(application)).payload;
  const { proof } = await completed(credential, application.client.connection.signer);
  const chained = { ...credential, proof: [proof[0], { ...proof[1], previousProof: "urn:example:first" }] };
  expect((await refused(counterSign(application, chained), code("notBilateral"))).message).toMatch(/another proof/);
});

it("completes a credential only with exactly the gate's proof and the agent's", async () => {
  const application = await gate.approved({ answer: wrongOn("refund") });
  const { signer } = application.client.connection;
  const { credential: offered } = (await offerFor(application)).payload;
  const good = await completed(offered, signer);
  const raised = { ...offered, credentialSubject: { ...offered.credentialSubject, tier: 2 } };

  for (const credential of [
    offered,
    { ...offered, proof: [offered.proof, offered.proof] },
    { ...offered, proof: [good.proof[1], good.proof[1]] },
    { ...offered, proof: [...good.proof, good.proof[1]] },
    { ...offered, proof: [offered.proof, null] },
    await completed(offered, signerFromSeed()),
    await completed(raised, signer),
    await completed(offered, signer, { proofPurpose: "authentication" }),
    await completed(offered, signer, { expires: timestamp(gate.clock() + DAY) }),
  ]) {
    await refused(counterSign(application, credential), code("notBilateral"));
  }
  await refused(counterSign(application, good, { credentialDigest: "0".repeat(64) }), code("notBilateral"));
  await refused(counterSign(application, good, { ext: undefined }), "malformedRequest");
  await refused(counterSign({ ...application, client: gate.newAgent() }, good), code("unknownApplication"));

  await counterSign(application, good);
  await refused(counterSign(application, good), code("alreadyIssued"));
  expect((await gate.relyingParty.status(application)).credentialId).toBe(digest(good));
});
