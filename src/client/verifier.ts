import { createKeyResolver } from "../crypto/did.js";
import type { Verifier } from "../crypto/proof.js";
import { verifyWithWebCrypto } from "../crypto/webcrypto.js";

/** Checks proofs by any supported DID method, in Node or a browser. */
export function createVerifier(): Verifier {
  return { resolveKeys: createKeyResolver(), verifySignature: verifyWithWebCrypto };
}
