import { describe, expect, it } from "vitest";
import { digest } from "../../src/crypto/digest.js";
import { canonicalJson } from "../../src/crypto/json.js";
import { seedOf } from "../../src/crypto/keys.js";
import { verifyProof, withProof } from "../../src/crypto/proof.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { describeShared, sharedJson, sharedText } from "../support/shared.js";
import { VERIFIERS } from "./verifiers.js";

const now = Date.parse("2026-11-01T00:00:00Z");
const w3c = (name) => sharedJson(`vectors/eddsa-jcs-2022/${name}.json`);
const task = (name) => sharedJson(`vectors/trust-tasks/proof/${name}.json`);

/** For each proof, "valid" or the reason why it is invalid. */
function verdicts(document, verifier) {
  const verdict = async (proof) => {
    const signer = proof.verificationMethod.split("#")[0];
    const { state, reason } = await verifyProof(document, proof, { signer, now }, verifier);
    return state === "invalid" ? reason : state;
  };
  return Promise.all([document.proof].flat().map(verdict));
}

function signedAgain({ proof: { created, proofPurpose }, ...document }, seed) {
  return withProof(document, signerFromSeed(seed), { created, proofPurpose });
}

describeShared("vectors/eddsa-jcs-2022", "W3C's eddsa-jcs-2022 vectors", () => {
  it.each([
    ["unsigned", "canonDocJCS", "docHashJCS"],
    ["proofConfigJCS", "proofCanonJCS", "proofHashJCS"],
  ])("%s has the expected text and hash", (name, ...expected) => {
    const texts = expected.map((file) => sharedText(`vectors/eddsa-jcs-2022/${file}.txt`));
    expect([canonicalJson(w3c(name)), digest(w3c(name))]).toEqual(texts);
  });

  it("are reproduced by our signer", async () => {
    const seed = seedOf({ secretKeyMultibase: w3c("keyPair").privateKeyMultibase });
    expect(await signedAgain(w3c("signedJCS"), seed)).toEqual(w3c("signedJCS"));
  });

  describe.each(VERIFIERS)("under $name", (verifier) => {
    it.each([
      ["signedJCS", ["valid"]],
      ["derived/proof-set", ["valid", "valid"]],
      ["derived/proof-chain", ["valid", "valid"]],
    ])("%s verifies", async (name, expected) => {
      expect(await verdicts(w3c(name), verifier)).toEqual(expected);
    });

    it("a chain breaks when its first proof is removed or altered", async () => {
      const chain = w3c("derived/proof-chain");
      const [first, second] = chain.proof;
      expect(await verdicts({ ...chain, proof: [second] }, verifier)).toEqual([expect.stringMatching(/previousProof/)]);
      const altered = { ...chain, proof: [{ ...first, created: "2020-01-01T00:00:00Z" }, second] };
      expect((await verdicts(altered, verifier))[1]).toMatch(/does not match/);
    });

    it.each([
      "eddsa-jcs-2022/rdfc-set-chain/signedProofSet2",
      "eddsa-jcs-2022/rdfc-set-chain/signedProofChain2",
      "ed25519-signature-2020/signedEdSig",
    ])("%s is of a suite that is not supported", async (path) => {
      const reasons = new Set(await verdicts(sharedJson(`vectors/${path}.json`), verifier));
      expect([...reasons]).toEqual(["the proof's suite is not supported"]);
    });
  });
});

describeShared("vectors/trust-tasks", "the Trust Tasks proofs", () => {
  it("are reproduced by our signer", async () => {
    const fixture = task("eddsa-jcs-2022.fixture");
    expect(await signedAgain(fixture, new Uint8Array(32).fill(7))).toEqual(fixture);
  });

  describe.each(VERIFIERS)("under $name", (verifier) => {
    it.each([
      ["eddsa-jcs-2022.fixture", /^valid$/],
      ["eddsa-jcs-2022-timestamp-spellings", /^valid$/],
      ["eddsa-jcs-2022-timestamp-spellings-normalized", /does not match/],
      ["eddsa-jcs-2022-expires-future", /^valid$/],
      ["eddsa-jcs-2022-expired", /expired/],
      ["eddsa-jcs-2022-purpose-key-agreement", /purpose/],
      ["eddsa-jcs-2022-small-order-key", /does not match|supported signing key/],
      ["eddsa-jcs-2022-context", /^valid$/],
      ["eddsa-jcs-2022-context-mismatch", /@context differs/],
      ["ecdsa-jcs-2019-ts-p256", /^valid$/],
    ])("%s", async (name, expected) => {
      expect(await verdicts(task(name), verifier)).toEqual([expect.stringMatching(expected)]);
    });
  });
});
