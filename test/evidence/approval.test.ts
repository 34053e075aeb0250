import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { digest } from "../../src/crypto/digest.js";
import { canonicalJson } from "../../src/crypto/json.js";
import { withProof } from "../../src/crypto/proof.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { DAY, timestamp } from "../../src/crypto/time.js";
import { verify } from "../../src/evidence/verify.js";
import { NS } from "../../src/protocol/catalogue.js";
import { expectCleanAudit } from "../support/audit.js";
import { cli } from "../support/cli.js";
import { refused, TestGate } from "../support/gate.js";
import { scratch } from "../support/scratch.js";
import { HELD_OUT, wrong, wrongOn } from "../support/treasury.js";
import { forge } from "./dishonest-gate.js";

const gate = await TestGate.start();
const supervisor = gate.supervisor.did;
const stranger = signerFromSeed();

async function bundleFor({ client, applicationId }) {
  return gate.relyingParty.evidence((await client.collect(applicationId)).credentialId);
}

const application = await gate.answered();
await gate.supervisor.approve(application, "A private remark.");
const bundle = await bundleFor(application);

const check = (evidence, options) => verify(evidence, { gate: gate.did, ...options });
const failures = ({ checks }) => checks.filter(({ state }) => state !== "established");

function verifyByCommand(evidence, ...flags) {
  const file = join(scratch(), "bundle.json");
  writeFileSync(file, JSON.stringify(evidence));
  return cli(["verify", file, "--gate", gate.did, ...flags]);
}
const says = (status, text) => ({ status, stdout: expect.stringContaining(text) });

describe("a supervisor's statement", () => {
  it("is in the bundle without the note, and satisfies whoever names that supervisor among others", async () => {
    expect(JSON.stringify(bundle)).not.toContain("private remark");
    for (const named of [undefined, supervisor, [stranger.did, supervisor]])
      expect((await check(bundle, { supervisor: named })).admission).toMatchObject({ supervisorSigned: true });
    expect(await verifyByCommand(bundle)).toMatchObject(says(0, "That they are a supervisor rests on the gate's word"));
    expect(await verifyByCommand(bundle, "--supervisor", supervisor, "--supervisor", stranger.did)).toMatchObject(
      says(0, "you named them"),
    );
  });

  it("is not in the public entry, where its tier would give away a held-out result", async () => {
    const { supervisorGate } = await gate.supervisor.approve(await gate.answered({ answer: wrongOn(HELD_OUT) }));
    const entry = await (await fetch(`${gate.url}/ledger/entries/${supervisorGate.evidenceDigest}`)).text();
    expect(entry).toContain("supervisorGate");
    expect(entry).not.toMatch(/"tier"|failedHeldOut/);
  });

  it("may be absent, as from a released client, and the approval then rests on the gate's word", async () => {
    const old = await gate.answered();
    await gate.supervisor.connection.send("approve", {
      ...{ applicationId: old.applicationId, agent: old.agent, decision: "approve" },
    });
    const unsigned = await bundleFor(old);
    expect((await check(unsigned)).admission).toMatchObject({ supervisor, supervisorSigned: false });
    expect(await verifyByCommand(unsigned)).toMatchObject(says(0, "the approval rests on the gate's word"));
    expect(await verifyByCommand(unsigned, "--supervisor", supervisor)).toMatchObject(says(3, "the gate's word"));
  });

  it.each([[[]], [""], [null], [supervisor.slice(0, -1)], [[supervisor, "Night shift"]]])(
    "cannot be required of %o",
    (named) => expect(check(bundle, { supervisor: named })).rejects.toMatchObject({ code: "usage" }),
  );
});

describe("a dishonest gate", () => {
  const league = { gate: gate.inner.signer, agent: application.client.connection.signer };

  /** The gate writes an approval into its own ledger, and then issues as usual. */
  async function approvedByNobody(statement) {
    const rogue = await TestGate.start({ settings: { supervisors: [{ did: supervisor }] } });
    const { client, applicationId, agent } = await rogue.answered();
    const { understanding_entry: understanding } = await rogue.inner.ledger.sql.find("applications", { agent });
    const fields = { applicationId, agent, supervisor, understanding, passed: true };
    await rogue.inner.ledger.write(({ record }) => record("supervisorGate", fields, { statement }));
    return {
      did: rogue.did,
      forged: await rogue.relyingParty.evidence((await client.collect(applicationId)).credentialId),
    };
  }

  it("that records an approval which nobody gave is caught by --supervisor", async () => {
    const { did, forged } = await approvedByNobody();
    expect(await verifyByCommand(forged, "--gate", did)).toMatchObject(says(0, "rests on the gate's word"));
    expect(await verifyByCommand(forged, "--gate", did, "--supervisor", supervisor)).toMatchObject(
      says(3, "no statement from the supervisor"),
    );
  });

  it("that borrows a true statement from elsewhere is caught, even with no supervisor named", async () => {
    const { did, forged } = await approvedByNobody(bundle.status.approval);
    expect(await verifyByCommand(forged, "--gate", did)).toMatchObject(says(1, "signed for another gate"));
  });

  it("that makes up a supervisor is caught by --supervisor", async () => {
    const forged = await forge(bundle, { ...league, supervisor: stranger }, { approval: { supervisor: stranger.did } });
    expect((await check(forged)).outcome).toBe("admitted");
    expect(await verifyByCommand(forged, "--supervisor", supervisor)).toMatchObject(says(1, "the approver is"));
  });

  it("cannot sign for the supervisor", async () => {
    for (const signer of [stranger, { ...gate.supervisorSigner, sign: league.gate.sign }]) {
      const verification = await check(await forge(bundle, { ...league, supervisor: signer }), { supervisor });
      expect(failures(verification)).toMatchObject([{ name: "approval", state: "refuted" }]);
    }
  });

  const withStatement = async (statement) =>
    check(await forge(bundle, { ...league, supervisor: gate.supervisorSigner }, { statement }), { supervisor });

  it("is believed when the supervisor did sign these terms", async () => {
    expect((await withStatement({})).outcome).toBe("admitted");
  });

  it.each([
    ["gate", stranger.did],
    ["applicationId", "app-other"],
    ["agent", stranger.did],
    ["policy", "payments"],
    ["policyVersion", "0.9"],
    ["policyDigest", "0".repeat(64)],
    ["understanding", "0".repeat(64)],
    ["verdict", "failedHeldOut"],
    ["tier", 1],
    ["scope", ["invoice.read"]],
  ])("cannot use a statement that was signed for another %s", async (term, value) => {
    const reason = `the supervisor signed for another ${term}`;
    expect(failures(await withStatement({ [term]: value }))).toMatchObject([{ state: "refuted", reason }]);
  });

  it("cannot issue on an old statement, nor on another kind of document", async () => {
    const issueBy = timestamp(Date.parse(bundle.credential.validFrom) - 1000);
    for (const statement of [{ issueBy }, { type: "AdmissionDenial" }])
      expect(failures(await withStatement(statement))).toMatchObject([{ name: "approval", state: "refuted" }]);
  });
});

describe("the gate", () => {
  async function send(
    { applicationId, agent },
    { changes, signer = gate.supervisorSigner, proof, decision = "approve" },
  ) {
    const { understanding } = await gate.supervisor.application(applicationId);
    const terms = { ...bundle.status.approval, applicationId, agent, understanding, ...changes };
    const statement = await withProof(terms, signer, { proofPurpose: "assertionMethod", ...proof });
    return gate.supervisor.connection.send("approve", { applicationId, agent, decision, ext: { [NS]: { statement } } });
  }
  const refusalOf = async (sending) => (await refused(sending, "agent-admission/approve:statementInvalid")).message;

  it("refuses a statement that a verifier would, and leaves the application waiting", async () => {
    const waiting = await gate.answered();
    for (const [message, how] of [
      ["another tier", { changes: { tier: 1 } }],
      ["another scope", { changes: { scope: ["*"] } }],
      ["another agent", { changes: { agent: stranger.did } }],
      ["another gate", { changes: { gate: stranger.did } }],
      ["wrong form", { changes: { note: "A private remark." } }],
      ["issueBy", { changes: { issueBy: timestamp(gate.clock() + 6 * DAY) } }],
      ["proof.expires", { proof: { expires: timestamp(gate.clock() + DAY) } }],
      ["not signed by you", { proof: { proofPurpose: "authentication" } }],
      ["not signed by you", { signer: stranger }],
      ["denial", { decision: "deny" }],
    ])
      expect(await refusalOf(send(waiting, how))).toContain(message);
    await send(waiting, {});
    expect((await check(await bundleFor(waiting), { supervisor })).outcome).toBe("admitted");
  });

  it("takes none for a failed exam", async () => {
    const failed = await gate.answered({ answer: wrong });
    expect(await refusalOf(send(failed, {}))).toContain("nothing can be issued");
    expect((await gate.supervisor.approve(failed)).supervisorGate.passed).toBe(true);
  });

  it("is sent the terms that the supervisor read, not those that it shows later", async () => {
    const waiting = await gate.answered();
    const read = { ...(await gate.supervisor.application(waiting.applicationId)), tier: 1 };
    expect(await refusalOf(gate.supervisor.approve({ ...waiting, read }))).toContain("another tier");
    await expectCleanAudit(gate);
  });

  it("is sent the digest of the policy that the supervisor read, whatever digest it has itself", async () => {
    const waiting = await gate.answered();
    const view = await gate.supervisor.application(waiting.applicationId);
    const read = { ...view, terms: { ...view.terms, text: "Milder rules." } };
    expect(await refusalOf(gate.supervisor.approve({ ...waiting, read }))).toContain("another policyDigest");
  });

  it.each([
    ["another tier", true],
    ["asks for something else", false],
  ])("is found out by an audit when it keeps a statement that says %s", async (problem, wasSent) => {
    const rogue = await TestGate.start();
    const { applicationId, agent } = await rogue.answered();
    const { terms, understanding } = await rogue.supervisor.application(applicationId);
    const policyDigest = digest(terms);
    const statement = { ...bundle.status.approval, applicationId, agent, policyDigest, understanding, tier: 1 };
    const ext = wasSent ? { ext: { [NS]: { statement } } } : {};
    const payload = { applicationId, agent, decision: "approve", ...ext };
    const request = await rogue.document(rogue.supervisorSigner, "approve", payload);
    const fields = { applicationId, agent, supervisor: rogue.supervisor.did, understanding, passed: true };
    const kept = { text: canonicalJson(request), digest: digest(request) };
    await rogue.inner.ledger.write(({ record }) => record("supervisorGate", fields, { statement }), kept);
    expect(await cli(["audit", "--home", rogue.home])).toMatchObject(says(1, problem));
  });
});
