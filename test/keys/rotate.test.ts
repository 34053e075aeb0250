import { cpSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkStatus } from "@digitalbazaar/vc-bitstring-status-list";
import { createLocalJWKSet, jwtVerify } from "jose";
import { expect, it } from "vitest";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { documentLoader, jcsSuite } from "../evidence/other-tools.js";
import { expectCleanAudit } from "../support/audit.js";
import { cli } from "../support/cli.js";
import { describePostgres, newPostgresDatabase, onPostgres } from "../support/database.js";
import { refused, TestGate } from "../support/gate.js";
import { changeKey, extended, gateKeyOf, offlineKey, rotate } from "../support/rotation.js";
import { scratch } from "../support/scratch.js";

const read = (gate, path) => fetch(gate.url + path).then((response) => response.json());
const checkpointOf = (gate) => fetch(`${gate.url}/ledger/checkpoint`).then((response) => response.text());
const onHome = ({ home }, ...args) => cli([...args, "--home", home]);
const PAYMENT = { operation: "payment.release", params: { amount: 100 } };

/** As Digital Bazaar's library finds it, which by default wants the list from the credential's own issuer. */
async function stockStatus(credential) {
  const { verified, results, error } = await checkStatus({ credential, documentLoader, suite: jcsSuite() });
  return verified ? { revoked: results[0].status } : { error: error.message };
}

it("gives the new DID, keeps the first as origin and recipient, and audits from either", async () => {
  const gate = await TestGate.start();
  const [first, { client }, before] = [gate.did, await gate.admit(), await checkpointOf(gate)];
  const { did } = await rotate(gate);

  expect(did).not.toBe(first);
  expect(await read(gate, "/.well-known/admission-gate")).toMatchObject({
    did,
    keyHistory: [{ from: first, to: did }],
  });
  expect((await checkpointOf(gate)).split("\n")[0]).toBe(first);
  for (const recipient of [first, did]) {
    const request = await gate.document(
      client.connection.signer,
      "decide",
      { action: { agent: client.did, ...PAYMENT } },
      { recipient },
    );
    expect((await gate.post(request)).reply).toMatchObject({ issuer: did, payload: { outcome: "ALLOW" } });
    expect(await onHome(gate, "audit", "--gate", recipient)).toMatchObject({ status: 0 });
  }
  const astray = await gate.document(gate.supervisorSigner, "status", { agent: first }, { recipient: client.did });
  expect((await gate.post(astray)).code).toBe("wrongRecipient");
  await expectCleanAudit(gate, before);
  expect(await onHome(gate, "audit", "--gate", client.did)).toMatchObject({ status: 1 });
  expect((await onHome(gate, "key", "history")).stdout).toMatch(new RegExp(`${first} +retired.*\n${did} +current`));
  expect(statSync(join(gate.home, "keys/gate.json")).mode & 0o777).toBe(0o600);
});

it("keeps earlier credentials revocable, in lists that a stock verifier accepts, apart from the new key's", async () => {
  const gate = await TestGate.start();
  const admitted = [await gate.admit()];
  await rotate(gate);
  admitted.push(await gate.admit());
  await rotate(gate);
  await rotate(gate);
  admitted.push(await gate.admit());

  const lists = admitted.map(({ credential }) => credential.credentialStatus.statusListCredential);
  expect(lists).toEqual([1, 2, 3].map((list) => `${gate.url}/status/${list}`));
  for (const each of admitted) {
    expect(await stockStatus(each.credential)).toEqual({ revoked: false });
    await gate.supervisor.revoke(each, "Done.");
    expect(await stockStatus(each.credential)).toEqual({ revoked: true });
  }
  expect((await read(gate, "/status/1?key=current")).issuer).toBe(gate.inner.did);
  expect((await onHome(gate, "doctor")).stdout).toContain("signs status lists until");

  rmSync(join(gate.home, "keys/retired"), { recursive: true });
  await gate.restart();
  expect((await read(gate, "/status/1")).issuer).toBe(gate.inner.did);
  expect((await onHome(gate, "doctor")).stdout).toContain("stock verifiers refuse");
  await expectCleanAudit(gate);
});

it("completes an offer from before, and ends the old key's grants and sessions", async () => {
  const gate = await TestGate.start();
  const [{ client }, waiting, old] = [await gate.admit(), await gate.approved(), await gateKeyOf(gate)];
  await waiting.client.connection.send("requestOffer", { applicationId: waiting.applicationId });
  const [earlier, { token }] = [await client.decide(PAYMENT), await gate.inner.sessions.open(gate.supervisor.did)];
  await rotate(gate);

  const { credential } = await waiting.client.collect(waiting.applicationId);
  expect([credential.issuer, await stockStatus(credential)]).toEqual([old.did, { revoked: false }]);
  expect(await gate.inner.sessions.holderOf(`Bearer ${token}`)).toBeUndefined();
  expect(
    (await gate.relyingParty.redeem(earlier.grant, { agent: client.did, ...PAYMENT }).catch((error) => error)).outcome,
  ).not.toBe("ALLOW");
  const jwks = createLocalJWKSet(await read(gate, "/.well-known/jwks.json"));
  await expect(jwtVerify(earlier.grant, jwks)).rejects.toThrow();
  const { grant } = await client.decide(PAYMENT);
  await jwtVerify(grant, jwks, { issuer: old.did });
  expect((await gate.relyingParty.redeem(grant, { agent: client.did, ...PAYMENT })).outcome).toBe("ALLOW");
  await refused(gate.apply({ agent: gate.newAgent(old) }), "permissionDenied");
});

it("holds to a commitment, and changes nothing when it refuses", async () => {
  const gate = await TestGate.start();
  const [next, other] = [await offlineKey(), await offlineKey()];
  const mistyped = "did:key:z6MkhaXgBZDvotDkL5257faiztiGiC2QtKLGpbnnEGta2doL";
  expect(await onHome(gate, "key", "commit", mistyped)).toMatchObject({ status: 2 });
  await changeKey(gate, "commit", next.did);
  const size = await gate.size();
  await gate.stop();
  for (const [args, problem] of [
    [["rotate"], "--to"],
    [["rotate", "--to", other.file], "not the key that was committed to"],
    [["rotate", "--to", join(gate.home, "keys/gate.json")], "already"],
    [["rotate", "--to", next.file, "--next", gate.did], "never had"],
    [["rotate", "--to", next.file, "--next", gate.supervisor.did], "a supervisor"],
    [["commit", other.did], "commitment stands"],
  ]) {
    expect(await onHome(gate, "key", ...args)).toMatchObject({ status: 1, stderr: expect.stringContaining(problem) });
  }
  expect(existsSync(join(gate.home, "keys/retired"))).toBe(false);

  expect((await rotate(gate, "--to", next.file, "--next", other.did)).did).toBe(next.did);
  expect((await rotate(gate, "--to", other.file)).did).toBe(other.did);
  expect(await gate.size()).toBe(size + 2);
  await expectCleanAudit(gate);
});

it("does not sign over a head that the old key did not, nor start on a retired key", async () => {
  const gate = await TestGate.start();
  const oldKey = readFileSync(join(gate.home, "keys/gate.json"));
  await rotate(gate);
  await gate.db
    .updateTable("head")
    .set({ frontier: Buffer.alloc(32) })
    .execute();
  await gate.stop();
  expect(await onHome(gate, "key", "rotate")).toMatchObject({ status: 1, stderr: expect.stringContaining("fault") });
  writeFileSync(join(gate.home, "keys/gate.json"), oldKey);
  await expect(gate.serve()).rejects.toThrow("is a retired key");
});

it("finds a commitment that was taken out of the table, and signs no change over the gap", async () => {
  const gate = await TestGate.start();
  await changeKey(gate, "commit", signerFromSeed().did);
  await gate.db.deleteFrom("key_changes").execute();
  expect(await onHome(gate, "audit")).toMatchObject({ status: 1, stdout: expect.stringContaining("key history") });

  await gate.stop();
  for (const args of [["rotate"], ["commit", signerFromSeed().did]])
    expect(await onHome(gate, "key", ...args)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("key history"),
    });
  expect(existsSync(join(gate.home, "keys/incoming"))).toBe(false);
});

it("finds a change that is not at the place in the ledger that it names", async () => {
  const gate = await TestGate.start();
  const { signer, ledger } = gate.inner;
  const at = { ledger: { size: await gate.size(), head: "0".repeat(64) }, next: signerFromSeed().did };
  const [change] = await extended([], signer, signer, at);
  const unsound = (problem) => ({ status: 1, stdout: expect.stringContaining(problem) });

  await gate.db
    .insertInto("key_changes")
    .values({ position: 0, change: JSON.stringify(change), first_list: 1 })
    .execute();
  expect(await onHome(gate, "audit")).toMatchObject(unsound("a change that no entry records"));
  await gate.db.deleteFrom("key_changes").execute();
  await ledger.write((transaction) => transaction.record("keyChanged", { change }, {}));
  expect(await onHome(gate, "audit")).toMatchObject(unsound("does not agree with the key history"));
});

it("exports, replays, backs up and restores across a rotation", async () => {
  const gate = await TestGate.start();
  const [{ applicationId, credential }, folder] = [await gate.admit(), scratch()];
  const [saved, backup] = [join(folder, "checkpoint.txt"), join(folder, "backup")];
  await onHome(gate, "ledger", "checkpoint", saved);
  await rotate(gate);
  await gate.admit();

  for (const flags of [[], ["--private"]]) {
    const file = join(scratch(), "export");
    expect((await onHome(gate, "ledger", "export", file, ...flags)).stdout).toContain(`--gate ${gate.did}`);
    const check = () => cli(["ledger", "verify", file, "--gate", gate.did, "--since", saved]);
    expect(await check()).toMatchObject({ status: 0 });
    writeFileSync(file, readFileSync(file, "utf8").replace(/,"keyHistory":.*/, "}"));
    expect(await check()).toMatchObject({ status: 1 });
  }
  for (const args of [
    ["replay", applicationId],
    ["ledger", "checkpoint", saved],
    ["backup", backup, "--with-key"],
  ])
    expect(await onHome(gate, ...args)).toMatchObject({ status: 0 });

  await gate.stop();
  gate.home = scratch();
  expect(await onHome(gate, "restore", backup, "--since", saved)).toMatchObject({ status: 0 });
  await gate.serve();
  expect(await stockStatus(credential)).toEqual({ revoked: false });
});

it.skipIf(onPostgres)("restores a backup from before a rotation, and never serves on the retired key", async () => {
  const gate = await TestGate.start();
  const [backup, saved] = [join(scratch(), "backup"), join(scratch(), "checkpoint.txt")];
  expect(await onHome(gate, "key", "rotate")).toMatchObject({ status: 1, stderr: expect.stringContaining("in use") });
  await onHome(gate, "backup", backup);
  const { did } = await rotate(gate);
  await gate.stop();
  await onHome(gate, "ledger", "checkpoint", saved);

  expect((await onHome(gate, "restore", backup, "--since", saved)).stderr).toContain("before the key was rotated");
  expect(await onHome(gate, "restore", backup, "--accept-loss")).toMatchObject({ status: 0 });
  await expect(gate.serve()).rejects.toThrow("key rotate");
  expect((await rotate(gate)).did).toBe(did);
  await expectCleanAudit(gate);
});

describePostgres("on PostgreSQL", () => {
  it("has a server that was left running refuse to write or to show the ledger, and report no fault", async () => {
    const gate = await TestGate.start({ settings: { database: await newPostgresDatabase() } });
    const { client, credentialId } = await gate.admit();
    const home = scratch();
    cpSync(gate.home, home, { recursive: true });
    expect(await onHome({ home }, "key", "rotate")).toMatchObject({ status: 0 });

    expect(await read(gate, "/readyz")).toEqual({ ready: false, reason: "keyRetired" });
    for (const path of ["/ledger/checkpoint", "/status/1", `/evidence/${credentialId}`])
      expect((await fetch(gate.url + path)).status, path).toBe(503);
    await refused(client.decide(PAYMENT), "unavailable");
    expect(gate.inner.ledger.fault).toBeNull();
    await gate.stop();
    await expect(gate.serve()).rejects.toThrow("is a retired key");
    gate.home = home;
    await gate.serve();
    expect((await client.decide(PAYMENT)).outcome).toBe("ALLOW");
    await expectCleanAudit(gate);
  });
});
