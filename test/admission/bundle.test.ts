import { describe, expect, it } from "vitest";
import { RelyingPartyClient } from "../../src/client/relying-party.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { MINUTE } from "../../src/crypto/time.js";
import { signAsReader } from "../../src/evidence/reader.js";
import { verify } from "../../src/evidence/verify.js";
import { TestGate } from "../support/gate.js";
import { HELD_OUT, wrongOn } from "../support/treasury.js";

const UNKNOWN = "0".repeat(64);

const get = (gate, credentialId, authorization) =>
  fetch(`${gate.url}/evidence/${credentialId}`, { headers: authorization && { authorization } });

describe("a bundle", async () => {
  const gate = await TestGate.start();

  it("is open to anyone, and holds no submission, answer, note, reason or item", async () => {
    const application = await gate.answered({ submission: { statement: "my-statement" }, answer: wrongOn(HELD_OUT) });
    await gate.supervisor.approve(application, "my-note");
    const { credentialId, credential } = await application.client.collect(application.applicationId);
    await gate.supervisor.revoke({ ...application, credentialId }, "my-reason");

    const response = await get(gate, credentialId);
    const text = await response.text();
    expect(response.headers.get("cache-control")).toBe("no-store");
    expect(JSON.parse(text)).toMatchObject({ credential, supervisor: gate.supervisor.did, status: { revoked: true } });
    expect(text).not.toMatch(
      /my-statement|my-note|my-reason|by the limit for this case|treasury\/1\.0#|A buyer|[Ss]alt/,
    );
  });

  it("exists only for a completed credential", async () => {
    const offered = await gate.approved();
    await offered.client.requestOffer(offered.applicationId);
    for (const id of [UNKNOWN, offered.applicationId, "%00"]) expect((await get(gate, id)).status).toBe(404);
  });

  it("keeps the version that the agent was admitted under", async () => {
    const { credentialId } = await gate.admit();
    gate.writePolicy({ version: "2.0", maxAttempts: 9 });
    await gate.restart();
    const { admission } = await verify(await gate.relyingParty.evidence(credentialId), { gate: gate.did });
    expect(admission.policyVersion).toBe("1.0");
  });

  it("is withheld for every credential once the ledger has a fault", async () => {
    const [sound, damaged] = [await gate.admit(), await gate.admit()];
    const { entries } = await gate.relyingParty.evidence(damaged.credentialId);
    await gate.db
      .updateTable("entries")
      .set({ detail: "{}" })
      .where("position", "=", entries.approval.entry.index)
      .execute();
    for (const { credentialId } of [damaged, sound]) expect((await get(gate, credentialId)).status).toBe(503);
  });
});

describe("under statusAccess: relyingParties", async () => {
  const gate = await TestGate.prepare({ settings: { statusAccess: "relyingParties" } });
  const elsewhere = signerFromSeed();
  gate.writeSettings({
    relyingParties: [...gate.settings.relyingParties, { did: elsewhere.did, policies: ["other"] }],
  });
  gate.writePolicy({ id: "other" });
  await gate.serve();
  const { credentialId, client } = await gate.admit();
  const agent = client.connection.signer;
  const statusFor = async (signer, asked, id = credentialId) =>
    (await get(gate, id, await signAsReader({ gate: gate.did, credentialId: id, now: gate.clock(), ...asked }, signer)))
      .status;

  it("goes to the agent, its relying parties and its supervisors", async () => {
    for (const signer of [agent, gate.relyingPartySigner, gate.supervisorSigner]) {
      const bundle = await new RelyingPartyClient(gate.connect(signer)).evidence(credentialId);
      expect(bundle.status.credentialId).toBe(credentialId);
    }
  });

  it("goes to the holder of a session", async () => {
    const { token } = await gate.supervisor.connection.send("openSession", {});
    expect((await get(gate, credentialId, `Bearer ${token}`)).status).toBe(200);
  });

  it("goes to nobody else, and tells a stranger nothing of what exists", async () => {
    expect(await statusFor(elsewhere)).toBe(403);
    for (const id of [credentialId, UNKNOWN]) {
      expect(await statusFor(signerFromSeed(), {}, id)).toBe(403);
      for (const header of [undefined, "Bearer x", "Proof !", "Proof e30"])
        expect((await get(gate, id, header)).status).toBe(401);
    }
  });

  it.each([
    ["another gate", { gate: elsewhere.did }],
    ["another bundle", { credentialId: UNKNOWN }],
    ["an earlier time", { now: Date.now() - 2 * MINUTE }],
    ["a later time", { now: Date.now() + 10 * MINUTE }],
  ])("refuses a request that was signed for %s", async (_, asked) => {
    expect(await statusFor(agent, asked)).toBe(401);
  });
});
