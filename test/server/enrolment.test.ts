import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { SupervisorClient } from "../../src/client/supervisor.js";
import { withProof } from "../../src/crypto/proof.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { INVITATION_LIFETIME, inviteSupervisor } from "../../src/server/enrolment.js";
import { TestGate } from "../support/gate.js";

let gate;
beforeAll(async () => {
  gate = await TestGate.start();
});

const invite = () => inviteSupervisor(gate.inner).split("/").at(-1);

async function post(body) {
  const headers = { "content-type": "application/json" };
  return (await fetch(`${gate.url}/supervisor/enrolment`, { method: "POST", headers, body })).status;
}

async function enrol(invitation, signer = signerFromSeed(), did = signer.did) {
  return post(JSON.stringify(await withProof({ did, invitation }, signer, { proofPurpose: "authentication" })));
}

test("nobody enrols uninvited, with a replaced or an expired link, or with a key that they do not hold", async () => {
  expect(await enrol("")).toBe(403);
  const [replaced, invitation] = [invite(), invite()];
  expect(await enrol(replaced)).toBe(403);
  expect(await enrol(invitation, signerFromSeed(), signerFromSeed().did)).toBe(400);
  for (const body of ["", "[]", "{", '{"did":7}']) expect(await post(body)).toBe(400);
  gate.advance(INVITATION_LIFETIME);
  expect(await enrol(invitation)).toBe(403);
  expect(gate.inner.settings.supervisors).toHaveLength(1);
});

test("of several who open one link at once, one is enrolled, and stays so after a restart", async () => {
  const invitation = invite();
  const signers = [signerFromSeed(), signerFromSeed(), signerFromSeed()];
  const statuses = await Promise.all(signers.map((signer) => enrol(invitation, signer)));
  expect(statuses.toSorted()).toEqual([200, 403, 403]);
  expect(await gate.inner.ledger.sql.find("roles", { party: signers[statuses.indexOf(200)].did })).toMatchObject({
    held: 1,
  });
  await gate.restart();
  expect(await new SupervisorClient(gate.connect(signers[statuses.indexOf(200)])).list()).toEqual({ items: [] });
  expect(JSON.stringify(gate.logs)).not.toContain(invitation);
});

test("a link is not used up when gate.yaml could not be written", async () => {
  const [invitation, lock] = [invite(), join(gate.home, "gate.yaml.lock")];
  writeFileSync(lock, "");
  expect(await enrol(invitation)).toBe(409);
  rmSync(lock);
  expect(await enrol(invitation)).toBe(200);
});

test("the console may load and run only its own files", async () => {
  const policy = (await fetch(`${gate.url}/console/`)).headers.get("content-security-policy");
  expect(policy.split(";")).toEqual(
    expect.arrayContaining([
      "default-src 'none'",
      "script-src 'self'",
      "frame-ancestors 'none'",
      "trusted-types 'none'",
    ]),
  );
  expect(policy).not.toMatch(/unsafe|https:|data:/);
});
