import { p256 } from "@noble/curves/nist.js";
import { describe, expect, it, vi } from "vitest";
import { createKeyResolver } from "../../src/crypto/did.js";
import { ed25519KeyOf, toMultibase } from "../../src/crypto/keys.js";
import { verifyProof, withProof } from "../../src/crypto/proof.js";
import { signerFromSeed, verifyWithSodium } from "../../src/crypto/sodium.js";
import { describeShared, sharedJson } from "../support/shared.js";

const didKey = (...bytes) => `did:key:${toMultibase(Uint8Array.from(bytes))}`;

describeShared("vectors/did-key", "the did:key vectors", () => {
  it.each(Object.entries(sharedJson("vectors/did-key/ed25519-x25519.json")))(
    "%s",
    async (did, { seed, didDocument }) => {
      const [keyId] = didDocument.assertionMethod;
      expect(signerFromSeed(Buffer.from(seed, "hex"))).toMatchObject({ did, keyId });
      expect(await createKeyResolver()(did)).toMatchObject([{ id: keyId, curve: "Ed25519", bytes: ed25519KeyOf(did) }]);
    },
  );
});

describe("the key resolver", () => {
  it.each([
    "",
    "alice",
    "did:key:",
    "did:key:z6Mk",
    "did:key:0OIl",
    "did:key:%zz",
    "did:unknown:alice",
    "did:constructor:alice",
    `did:key:${"z".repeat(1000)}`,
    `${signerFromSeed(new Uint8Array(32)).did}#fragment`,
    didKey(0xed, 1, ...Array(31).fill(9)),
    didKey(0x80, 0x24, 2, ...Array(32).fill(0xff)),
  ])("finds no keys for a DID that is malformed or of another method (%#)", async (did) => {
    expect(await createKeyResolver()(did)).toEqual([]);
  });

  it.each([
    ["x", 1],
    ["y", 33],
  ])("reads a P-256 key whose %s starts with a zero byte", async (_, offset) => {
    let point = p256.Point.BASE;
    while (point.toBytes(false)[offset] !== 0) point = point.add(p256.Point.BASE);
    const keys = await createKeyResolver()(didKey(0x80, 0x24, ...point.toBytes(true)));
    expect(keys).toMatchObject([{ curve: "P-256", bytes: point.toBytes(false) }]);
  });
});

describe("another DID method", () => {
  const did = "did:example:alice";
  const key = signerFromSeed();
  const method = {
    id: "#one",
    type: "Multikey",
    controller: did,
    publicKeyMultibase: key.did.slice("did:key:".length),
  };
  const jwk = (x) => ({
    id: "#one",
    type: "JsonWebKey",
    controller: did,
    publicKeyJwk: { kty: "OKP", crv: "Ed25519", x },
  });
  const found = (document, didDocumentMetadata = {}) => ({
    didResolutionMetadata: {},
    didDocumentMetadata,
    didDocument: { id: did, verificationMethod: [method], assertionMethod: ["#one"], ...document },
  });

  async function stateUnder(resolveKeys) {
    const signed = await withProof({}, { ...key, keyId: `${did}#one` }, { proofPurpose: "assertionMethod" });
    const verifier = { resolveKeys, verifySignature: verifyWithSodium };
    return (await verifyProof(signed, signed.proof, { signer: did, now: 0 }, verifier)).state;
  }

  it.each([
    ["a listed key", "valid", found()],
    [
      "an embedded JWK",
      "valid",
      found({
        verificationMethod: [],
        assertionMethod: [jwk(Buffer.from(ed25519KeyOf(key.did)).toString("base64url"))],
      }),
    ],
    ["a key listed for another purpose", "invalid", found({ assertionMethod: [], authentication: ["#one"] })],
    ["a key that another controls", "invalid", found({ verificationMethod: [{ ...method, controller: key.did }] })],
    ["another DID's document", "invalid", found({ id: "did:example:bob" })],
    ["a deactivated DID", "invalid", found({}, { deactivated: true })],
    ["an unreadable key", "indeterminate", found({ verificationMethod: [jwk("!")] })],
    ["a malformed document", "indeterminate", found({ assertionMethod: [null] })],
    ["notFound", "indeterminate", { ...found(), didDocument: null, didResolutionMetadata: { error: "notFound" } }],
  ])("answering with %s makes a proof %s", async (_, state, result) => {
    expect(await stateUnder(createKeyResolver({ example: async () => result }))).toBe(state);
  });

  it("has its answers cached, and its outages not", async () => {
    const example = vi.fn().mockRejectedValueOnce(new Error("offline")).mockResolvedValue(found());
    const resolveKeys = createKeyResolver({ example });
    for (const state of ["indeterminate", "valid", "valid"]) expect(await stateUnder(resolveKeys)).toBe(state);
    expect(example).toHaveBeenCalledTimes(2);
  });
});
