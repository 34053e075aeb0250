import type { JsonObject } from "../../crypto/json.js";
import type { Verifier } from "../../crypto/proof.js";

/** What an issuer's signature covers, whichever suite made it. */
export interface SignedClaims {
  types: unknown[];
  subjects: unknown[];
  /** Every start of validity that it states, under either version of the VC data model. */
  notBefore: unknown[];
  notAfter: unknown[];
  hasStatus: boolean;
  /** The same for every JSON form of the credential that the signature accepts. */
  digest: string;
}

export const NOT_BEFORE = ["validFrom", "issuanceDate"];
export const NOT_AFTER = ["validUntil", "expirationDate"];

export interface Secured {
  /** The credential without its proofs. */
  document: JsonObject;
  proof: JsonObject;
  issuer: string;
}

/** One signature suite. Throws an {@link Unaccepted} unless the issuer signed all of the document. */
export type OpenSecured = (secured: Secured, now: number, verifier: Verifier) => Promise<SignedClaims>;

/** Why an attestation was not accepted. `indeterminate` means that it could not be checked. */
export class Unaccepted extends Error {
  constructor(
    reason: string,
    readonly code: "invalid" | "indeterminate" = "invalid",
  ) {
    super(reason);
  }
}

/** One value or many, as a list. */
export const listOf = (value: unknown): unknown[] => (value === undefined ? [] : [value].flat());

/** A party may be written as its id, or as an object that has one. */
export const idOf = (party: unknown): unknown => (party as JsonObject | null | undefined)?.id ?? party;
