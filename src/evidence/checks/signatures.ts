import { createKeyResolver } from "../../crypto/did.js";
import { type Verifier, verifyProof } from "../../crypto/proof.js";
import { verifyWithWebCrypto } from "../../crypto/webcrypto.js";
import type { Credential } from "../credential.js";
import { ensure, type Known, part, refuted, unknown } from "./checklist.js";
import { credentialShape } from "./shapes.js";

const offline: Verifier = { resolveKeys: createKeyResolver(), verifySignature: verifyWithWebCrypto };

/** Time has checks of its own, so that a slow clock cannot make a signature look forged. */
const ANY_TIME = Number.MAX_SAFE_INTEGER;

export async function signedBy(signer: string, document: object, proof: unknown, name: string): Promise<void> {
  if (!signer.startsWith("did:key:")) throw unknown(`the keys of ${signer} cannot be had offline`);
  const result = await verifyProof(document, proof, { signer, now: ANY_TIME, purpose: "assertionMethod" }, offline);
  if (result.state !== "valid") throw (result.state === "invalid" ? refuted : unknown)(`${name}: ${result.reason}`);
}

export async function signedByBothParties(value: unknown, { keys }: Known<"keys">): Promise<Credential> {
  const credential = part<Credential>(value, "credential", credentialShape);
  const agent = credential.credentialSubject.id;
  const gate = credential.issuer;
  ensure(keys.has(gate), `its issuer is ${gate}, not this gate`);
  ensure(!keys.has(agent), "the gate is its own subject");
  ensure(credential.proof.length === 2, "it does not have exactly two proofs");
  for (const [party, did] of Object.entries({ gate, agent })) {
    const proof = credential.proof.find(({ verificationMethod }) => verificationMethod.startsWith(`${did}#`));
    ensure(proof, `the ${party} has not signed it`);
    await signedBy(did, credential, proof, `the ${party}'s proof`);
  }
  return credential;
}
