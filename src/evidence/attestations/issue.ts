import type { JsonObject } from "../../crypto/json.js";
import type { Signer } from "../../crypto/keys.js";
import { withProof } from "../../crypto/proof.js";
import { timestamp } from "../../crypto/time.js";
import { CREDENTIAL_CONTEXT } from "../credential.js";

export interface AttestationTerms {
  type: string;
  agents: string[];
  validFrom: number;
  validUntil: number;
}

/** Signs a credential which states that the signer is accountable for these agents. */
export function issueAttestation(terms: AttestationTerms, signer: Signer): Promise<JsonObject> {
  const subjects = terms.agents.map((id) => ({ id }));
  const validFrom = timestamp(terms.validFrom);
  const attestation = {
    "@context": CREDENTIAL_CONTEXT,
    type: ["VerifiableCredential", terms.type],
    issuer: signer.did,
    validFrom,
    validUntil: timestamp(terms.validUntil),
    credentialSubject: subjects.length === 1 ? subjects[0] : subjects,
  };
  return withProof(attestation, signer, { created: validFrom, proofPurpose: "assertionMethod" });
}
