import { generateKeyPairSync, sign as signWithNode } from "node:crypto";
import { describe, expect, it } from "vitest";
import { digest } from "../../src/crypto/digest.js";
import { fromMultibase, toMultibase } from "../../src/crypto/keys.js";
import { verifyProof, withProof } from "../../src/crypto/proof.js";
import { signerFromSeed } from "../../src/crypto/sodium.js";
import { HOUR, timestamp } from "../../src/crypto/time.js";
import { signerFromKeyPair } from "../../src/crypto/webcrypto.js";
import { VERIFIERS } from "./verifiers.js";

const now = Date.parse("2030-01-01T00:00:00Z");
const [alice, bob] = [signerFromSeed(), signerFromSeed()];
const DOCUMENT = { "@context": ["https://www.w3.org/ns/credentials/v2"], issuer: alice.did, tier: "basic" };
const sign = (options = {}, signer = alice) =>
  withProof(DOCUMENT, signer, { proofPurpose: "assertionMethod", ...options });
const refused = (reason) => ({ state: "invalid", reason: expect.stringMatching(reason) });
const VALID = { state: "valid" };

describe.each(VERIFIERS)("a proof, under $name,", (verifier) => {
  const verify = (document, expected = {}) =>
    verifyProof(document, document.proof, { signer: alice.did, now, ...expected }, verifier);

  it("holds with or without its own @context, and not for another context", async () => {
    const withContext = await sign();
    const { "@context": _, proofValue, ...config } = withContext.proof;
    const signature = alice.sign(Buffer.from(digest(config) + digest(DOCUMENT), "hex"));
    const without = { ...DOCUMENT, proof: { ...config, proofValue: toMultibase(signature) } };
    for (const document of [withContext, without]) {
      expect(await verify(document)).toEqual(VALID);
      expect((await verify({ ...document, "@context": ["https://example.com/other"] })).state).toBe("invalid");
    }
  });

  it("covers the document and its own options", async () => {
    const signed = await sign({ challenge: "one" });
    expect(await verify({ ...signed, tier: "admin" })).toEqual(refused(/does not match/));
    expect(await verify({ ...signed, proof: { ...signed.proof, challenge: "two" } })).toEqual(
      refused(/does not match/),
    );
  });

  it("must be the expected signer's", async () => {
    expect(await verify(await sign({}, bob))).toEqual(refused(/not one of the signer's keys/));
    expect(await verify(await sign({}, { ...bob, keyId: alice.keyId }))).toEqual(refused(/does not match/));
  });

  it("is told the right form of a did:key's method", async () => {
    expect(await verify(await sign({}, { ...alice, keyId: `${alice.did}#keys-1` }))).toEqual(refused(alice.keyId));
  });

  it("is told that P-384 is not supported", async () => {
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-384" });
    const signature = signWithNode("sha384", Buffer.from("text"), { key: privateKey, dsaEncoding: "ieee-p1363" });
    const proof = { ...(await sign()).proof, cryptosuite: "ecdsa-jcs-2019", proofValue: toMultibase(signature) };
    expect(await verify({ ...DOCUMENT, proof })).toEqual(refused(/^P-384 is not supported/));
  });

  it("serves only its own purpose", async () => {
    expect(await verify(await sign(), { purpose: "authentication" })).toEqual(refused(/purpose/));
  });

  it("may be made seconds ahead of the clock, not an hour, and ends at its expiry", async () => {
    expect(await verify(await sign({ created: timestamp(now + 2000), expires: timestamp(now + 1) }))).toEqual(VALID);
    expect(await verify(await sign({ created: timestamp(now + HOUR) }))).toEqual(refused(/clock/));
    expect(await verify(await sign({ expires: timestamp(now) }))).toEqual(refused(/expired/));
    expect(await verify(await sign({ created: "2029-02-30T00:00:00Z" }))).toEqual(refused(/timestamp/));
  });

  it("needs a signature of exactly 64 bytes", async () => {
    const { proof } = await sign();
    const bytes = [...fromMultibase(proof.proofValue)];
    for (const other of [[...bytes, 0], bytes.slice(0, -1)]) {
      const proofValue = toMultibase(Uint8Array.from(other));
      expect(await verify({ ...DOCUMENT, proof: { ...proof, proofValue } })).toEqual(refused(/does not match/));
    }
  });

  it("is refused, without an exception, whatever stands in one of its members", async () => {
    const { proof } = await sign();
    for (const junk of [null, 0, "", "ecdsa-jcs-2019", [], [[]], {}, "z".repeat(10_000)]) {
      expect((await verify({ ...DOCUMENT, proof: junk })).state).toBe("invalid");
      for (const member of [...Object.keys(proof), "created", "expires", "previousProof"]) {
        expect((await verify({ ...DOCUMENT, proof: { ...proof, [member]: junk } })).state).toBe("invalid");
      }
    }
  });

  it("can be made with a key that WebCrypto will not export", async () => {
    const signer = await signerFromKeyPair(await crypto.subtle.generateKey("Ed25519", false, ["sign", "verify"]));
    expect(await verify(await sign({}, signer), { signer: signer.did })).toEqual(VALID);
  });

  it("never holds under a key that is of small order or off its curve", async () => {
    const identity = Uint8Array.of(1, ...Array(31).fill(0));
    const signature = Uint8Array.of(...identity, ...Array(32).fill(0));
    for (const key of [
      { curve: "Ed25519", bytes: identity },
      { curve: "Ed25519", bytes: new Uint8Array(32).fill(0xff) },
      { curve: "P-256", bytes: new Uint8Array(65).fill(4) },
    ]) {
      expect(await verifier.verifySignature(key, Uint8Array.of(1), signature)).toBe(false);
    }
  });
});
