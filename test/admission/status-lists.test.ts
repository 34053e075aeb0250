import { readFileSync } from "node:fs";
import * as vc from "@digitalbazaar/vc";
import { checkStatus, decodeList } from "@digitalbazaar/vc-bitstring-status-list";
import jsigs from "jsonld-signatures";
import { describe, expect, it } from "vitest";
import { DAY } from "../../src/crypto/time.js";
import { emptyBits, encodeList, STATUS_LIST_LENGTH, setBit } from "../../src/evidence/status-list.js";
import { createStatusSlots } from "../../src/gate/status-slots.js";
import { assertion, documentLoader, jcsSuite } from "../evidence/other-tools.js";
import { TestGate } from "../support/gate.js";
import { HELD_OUT, wrongOn } from "../support/treasury.js";

const gate = await TestGate.start();

/** The list's proof and issuer are checked too. */
async function isRevoked({ credential }) {
  const result = await checkStatus({ credential, suite: jcsSuite(), documentLoader });
  expect(result.error).toBeUndefined();
  return result.results[0].status;
}

async function offered(options) {
  const application = await gate.approved(options);
  return { ...application, ...(await application.client.requestOffer(application.applicationId)).payload };
}

describe("Digital Bazaar's libraries", () => {
  // The default purpose wants every proof to be the issuer's, and the overall result is true if any one is.
  const proofsOf = async (sent) => {
    const credential = JSON.parse(JSON.stringify(sent));
    const options = { credential, suite: jcsSuite(), purpose: assertion(), documentLoader, checkStatus };
    return (await vc.verifyCredential(options)).results.map(({ proof, verified }) => [
      proof.verificationMethod.split("#")[0],
      verified,
    ]);
  };

  it("verify both proofs, and neither once the credential is altered", async () => {
    const { credential, agent } = await gate.admit();
    expect(Object.fromEntries(await proofsOf(credential))).toEqual({ [gate.did]: true, [agent]: true });
    credential.credentialSubject.tier = 9;
    expect(Object.fromEntries(await proofsOf(credential))).toEqual({ [gate.did]: false, [agent]: false });
  });

  it("used as the manual says, accept only a completed admission of this gate's that is in force", async () => {
    const manual = readFileSync(new URL("../../docs/relying-parties.md", import.meta.url), "utf8");
    const [, recipe] = manual.match(/```js\n(const purpose.*?)```/s);
    const accepts = ({ credential }, trusted = gate.did) => {
      const { AssertionProofPurpose } = jsigs.purposes;
      const given = { vc, AssertionProofPurpose, suite: jcsSuite(), documentLoader, checkStatus, gate: trusted };
      const run = new Function(...Object.keys(given), `return async (credential) => { ${recipe} return admitted; }`);
      return run(...Object.values(given))(structuredClone(credential));
    };
    const admitted = await gate.admit();
    expect([await accepts(admitted), await accepts(admitted, admitted.agent)]).toEqual([true, false]);
    expect(await accepts(await offered())).toBe(false);
    expect(await accepts(await gate.admit({ answer: wrongOn(HELD_OUT) }))).toBe(false);
    await gate.supervisor.revoke(admitted, "It strayed.");
    expect(await accepts(admitted)).toBe(false);
  });

  it("read a revocation in the very next fetch, and no other credential's", async () => {
    const [revoked, other] = [await gate.admit(), await gate.admit()];
    expect(await isRevoked(revoked)).toBe(false);
    await gate.supervisor.revoke(revoked, "It strayed.");
    expect([await isRevoked(revoked), await isRevoked(other)]).toEqual([true, false]);
  });

  it("find our bits where we put them, at both ends of a list", async () => {
    const bits = emptyBits();
    for (const index of [0, 1, STATUS_LIST_LENGTH - 1]) setBit(bits, index);
    const list = await decodeList({ encodedList: await encodeList(bits) });
    expect(bits[0]).toBe(0xc0);
    expect([0, 1, 2, 7, STATUS_LIST_LENGTH - 1].map((i) => list.getStatus(i))).toEqual([
      true,
      true,
      false,
      false,
      true,
    ]);
  });
});

describe("the status bit", () => {
  it("is set when a newer credential replaces it", async () => {
    const older = await gate.admit();
    const newer = await gate.admit({ agent: older.client });
    expect([await isRevoked(older), await isRevoked(newer)]).toEqual([true, false]);
  });

  it("is set by a later, adverse verdict, signed or not", async () => {
    const admitted = await gate.admit();
    await offered({ agent: admitted.client, answer: wrongOn(HELD_OUT) });
    expect(await isRevoked(admitted)).toBe(true);
  });

  it("is set when an offer is withdrawn", async () => {
    const offer = await offered();
    expect(await isRevoked(offer)).toBe(false);
    await gate.supervisor.revoke({ agent: offer.agent, credentialId: offer.applicationId }, "A mistake.");
    expect(await isRevoked(offer)).toBe(true);
  });

  it("is set in the first fetch after an offer lapses", async () => {
    gate.advance(-7 * DAY);
    const offer = await offered();
    expect(await isRevoked(offer)).toBe(false);
    gate.advance(7 * DAY);
    expect(await isRevoked(offer)).toBe(true);
  });
});

describe("places in a list", () => {
  const firstIndexes = (secret, from = 0) => {
    const slots = createStatusSlots(Buffer.alloc(32, secret));
    return Array.from({ length: 1000 }, (_, serial) => slots(from + serial).index);
  };

  it("are each dealt once", () => {
    const slots = createStatusSlots(Buffer.alloc(32, 1));
    const dealt = Uint32Array.from({ length: STATUS_LIST_LENGTH }, (_, serial) => slots(serial).index).sort();
    expect(dealt.every((index, i) => index === i)).toBe(true);
  });

  it("show neither order nor number, differ by gate and by list, and stay the same after a restart", () => {
    const indexes = firstIndexes(1);
    const rises = indexes.filter((index, i) => index > indexes[i - 1]).length;
    const inUpperHalf = indexes.filter((index) => index >= STATUS_LIST_LENGTH / 2).length;
    for (const count of [rises, inUpperHalf]) expect(Math.abs(count - 500)).toBeLessThan(60);
    for (const others of [firstIndexes(2), firstIndexes(1, STATUS_LIST_LENGTH)])
      expect(others.filter((index, i) => index === indexes[i]).length).toBeLessThan(3);
    expect(firstIndexes(1)).toEqual(indexes);
  });

  it("roll over to a new list when one is full", async () => {
    const { credentialId } = await gate.admit();
    await gate.db
      .updateTable("credentials")
      .set({ serial: STATUS_LIST_LENGTH - 2 })
      .where("id", "=", credentialId)
      .execute();
    const last = await gate.admit();
    expect((await fetch(`${gate.url}/status/2`)).status).toBe(404);
    const first = await gate.admit();
    const listOf = ({ credential }) => credential.credentialStatus.statusListCredential;
    expect([listOf(last), listOf(first)]).toEqual([`${gate.url}/status/1`, `${gate.url}/status/2`]);
    await gate.supervisor.revoke(first, "It strayed.");
    expect([await isRevoked(last), await isRevoked(first)]).toEqual([false, true]);
  });
});
