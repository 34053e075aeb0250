import { digest } from "../../crypto/digest.js";
import { verifyProof } from "../../crypto/proof.js";
import { idOf, listOf, NOT_AFTER, NOT_BEFORE, type OpenSecured, Unaccepted } from "./claims.js";

/** The JSON itself is signed, so it can be read as it stands. */
export const openJcs: OpenSecured = async ({ document, proof, issuer }, now, verifier) => {
  // The suite lets contexts be appended after signing, which would also give one attestation many digests.
  if ("@context" in proof && digest(proof["@context"]) !== digest(document["@context"]))
    throw new Unaccepted("its signature does not cover all of its @context");
  const result = await verifyProof(document, proof, { signer: issuer, now, purpose: "assertionMethod" }, verifier);
  if (result.state !== "valid") throw new Unaccepted(result.reason, result.state);
  return {
    types: listOf(document.type),
    subjects: listOf(document.credentialSubject).map(idOf),
    notBefore: NOT_BEFORE.flatMap((term) => listOf(document[term])),
    notAfter: NOT_AFTER.flatMap((term) => listOf(document[term])),
    hasStatus: "credentialStatus" in document,
    digest: digest(document),
  };
};
