import { readFileSync } from "node:fs";
import { join } from "node:path";
import { contexts } from "@digitalbazaar/credentials-context";
import { DataIntegrityProof } from "@digitalbazaar/data-integrity";
import * as Multikey from "@digitalbazaar/ed25519-multikey";
import { createSignCryptosuite, createVerifyCryptosuite } from "@digitalbazaar/eddsa-jcs-2022-cryptosuite";
import jsigs from "jsonld-signatures";
import { describe, expect, it } from "vitest";
import { createKeyFile } from "../../src/crypto/key-file.js";
import { verifyProof, withProof } from "../../src/crypto/proof.js";
import { timestamp } from "../../src/crypto/time.js";
import { scratch } from "../support/scratch.js";
import { VERIFIERS } from "./verifiers.js";

const path = join(scratch(), "key.json");
const signer = await createKeyFile(path);
const theirKey = await Multikey.from({ ...JSON.parse(readFileSync(path, "utf8")), id: signer.keyId });
const method = await theirKey.export({ publicKey: true, includeContext: true });

const CREDENTIAL = {
  "@context": ["https://www.w3.org/ns/credentials/v2"],
  type: ["VerifiableCredential"],
  issuer: signer.did,
  credentialSubject: { "\uffff": 1e21, "😀": 0.1, 2: "é\n", 10: [null] },
};

const offline = {
  purpose: new jsigs.purposes.AssertionProofPurpose({
    controller: { id: signer.did, assertionMethod: [signer.keyId] },
  }),
  async documentLoader(url) {
    const document = url === signer.keyId ? method : contexts.get(url);
    if (!document) throw new Error(`${url} is not held`);
    return { documentUrl: url, document };
  },
};

describe("Digital Bazaar's eddsa-jcs-2022 suite", () => {
  it("accepts our proof, and not once the credential is altered", async () => {
    const suite = new DataIntegrityProof({ cryptosuite: createVerifyCryptosuite() });
    const signed = await withProof(CREDENTIAL, signer, {
      proofPurpose: "assertionMethod",
      created: timestamp(Date.now()),
    });
    expect((await jsigs.verify(signed, { ...offline, suite })).results).toMatchObject([{ verified: true }]);
    expect((await jsigs.verify({ ...signed, name: "x" }, { ...offline, suite })).verified).toBe(false);
  });

  it.each(VERIFIERS)("signs with our key file, and $name accepts its proof", async (verifier) => {
    const suite = new DataIntegrityProof({ signer: theirKey.signer(), cryptosuite: createSignCryptosuite() });
    const signed = await jsigs.sign(structuredClone(CREDENTIAL), { ...offline, suite });
    const expected = { signer: signer.did, now: Date.now(), purpose: "assertionMethod" };
    expect(await verifyProof(signed, signed.proof, expected, verifier)).toEqual({ state: "valid" });
  });
});
