import { createKeyResolver } from "../../crypto/did.js";
import { KeysUnavailable } from "../../crypto/keys.js";
import { type ProofExpectation, type Verifier, verifyProof } from "../../crypto/proof.js";
import { verifyWithSodium } from "../../crypto/sodium.js";
import { MINUTE, parseTimestamp } from "../../crypto/time.js";

const VERIFIER: Verifier = { resolveKeys: createKeyResolver(), verifySignature: verifyWithSodium };

/** Why a proof that the ledger kept does not verify, if so. Throws if its signer's keys cannot be obtained. */
export async function problemWithKeptProof(
  document: object,
  proof: { created?: unknown } | undefined,
  expected: Omit<ProofExpectation, "now">,
): Promise<string | undefined> {
  // The proof's times were judged on arrival, which is not the entry's time. Take the earliest that it could have been.
  const now = (parseTimestamp(proof?.created) ?? 0) - MINUTE;
  const result = await verifyProof(document, proof, { now, ...expected }, VERIFIER);
  if (result.state === "indeterminate") throw new KeysUnavailable(`${expected.signer}: ${result.reason}`);
  return result.state === "invalid" ? result.reason : undefined;
}
