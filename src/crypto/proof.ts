import { concatBytes } from "@noble/hashes/utils.js";
import type { DidKey, ProofPurpose, ResolveKeys } from "./did.js";
import { canonicalJson, isJsonObject, type JsonObject } from "./json.js";
import { type Curve, fromMultibase, KeysUnavailable, type Signer, toMultibase, type VerifySignature } from "./keys.js";
import { sha256 } from "./sha256.js";
import { MINUTE, parseTimestamp } from "./time.js";

/** A W3C Data Integrity proof. */
export type Proof = {
  type: "DataIntegrityProof";
  cryptosuite: string;
  verificationMethod: string;
  proofPurpose: ProofPurpose;
  proofValue: string;
  created?: string;
  expires?: string;
  challenge?: string;
  domain?: string;
  "@context"?: unknown;
};

export type ProofOptions = Pick<Proof, "proofPurpose" | "created" | "expires" | "challenge" | "domain">;

/** The key resolver and signature check that proofs are verified with. */
export interface Verifier {
  resolveKeys: ResolveKeys;
  verifySignature: VerifySignature;
}

export interface ProofExpectation {
  /** The DID that must have signed. */
  signer: string;
  now: number;
  /** Default: any purpose that the signer's DID document lists the key for. */
  purpose?: ProofPurpose;
}

/** `indeterminate` means that the signer's keys could not be obtained: it is no verdict on the proof. */
export type ProofResult = { state: "valid" } | { state: "invalid" | "indeterminate"; reason: string };

const SUITES = new Map<unknown, Curve>([
  ["eddsa-jcs-2022", "Ed25519"],
  ["ecdsa-jcs-2019", "P-256"],
]);
/** ecdsa-jcs-2019 also runs on P-384, whose 96 bytes take this many letters. */
const P384_SIGNATURE = /^z[1-9A-HJ-NP-Za-km-z]{129,132}$/;
const MAX_OFFSET = "14:00";
const MAX_CREATED_AHEAD = MINUTE;

/** eddsa-jcs-2022, 3.3.1. Proofs already on the document are left out, as in a proof set. */
export async function createProof(document: object, signer: Signer, options: ProofOptions): Promise<Proof> {
  const { proof: _, ...unsecured } = document as JsonObject;
  const config = {
    type: "DataIntegrityProof" as const,
    cryptosuite: "eddsa-jcs-2022",
    verificationMethod: signer.keyId,
    ...options,
    ...("@context" in unsecured && { "@context": unsecured["@context"] }),
  };
  return Object.assign(config, { proofValue: toMultibase(await signer.sign(signedBytes(config, unsecured))) });
}

/** The document with a proof as its `proof` member. */
export async function withProof<T extends object>(
  document: T,
  signer: Signer,
  options: ProofOptions,
): Promise<T & { proof: Proof }> {
  const { proof: _, ...unsecured } = document as JsonObject;
  return Object.assign(unsecured as T, { proof: await createProof(document, signer, options) });
}

function signedBytes(config: JsonObject, document: JsonObject): Uint8Array {
  return concatBytes(sha256(canonicalJson(config)), sha256(canonicalJson(document)));
}

const invalid = (reason: string): ProofResult => ({ state: "invalid", reason });

/** Checks one of a document's proofs: eddsa-jcs-2022 (3.3.2) or ecdsa-jcs-2019 on P-256. */
export async function verifyProof(
  document: object,
  proof: unknown,
  expected: ProofExpectation,
  verifier: Verifier,
): Promise<ProofResult> {
  if (!isJsonObject(proof)) return invalid("the proof is not an object");
  const { proofValue, ...config } = proof;
  const curve = proof.type === "DataIntegrityProof" ? SUITES.get(proof.cryptosuite) : undefined;
  if (!curve) return invalid("the proof's suite is not supported");
  const signature = fromMultibase(proofValue);
  if (curve === "P-256" && typeof proofValue === "string" && P384_SIGNATURE.test(proofValue))
    return invalid("P-384 is not supported: sign with Ed25519 or P-256");
  if (!signature) return invalid("proofValue is not a base58btc signature");
  const timeProblem = problemWithTimes(proof, expected.now);
  if (timeProblem) return invalid(timeProblem);
  const covered = coveredDocument(document as JsonObject, proof);
  if (typeof covered === "string") return invalid(covered);

  let keys: DidKey[];
  try {
    keys = await verifier.resolveKeys(expected.signer);
  } catch (error) {
    if (error instanceof KeysUnavailable) return { state: "indeterminate", reason: error.message };
    throw error;
  }
  const key = keys.find(({ id }) => id === proof.verificationMethod);
  if (!keys[0]) return invalid("the signer is not a DID with a supported signing key");
  if (!key) return invalid(`verificationMethod is not one of the signer's keys, such as ${keys[0].id}`);
  if (key.curve !== curve) return invalid("the suite does not fit the key's type");
  const purpose = key.purposes.find((listed) => listed === proof.proofPurpose);
  if (!purpose || purpose !== (expected.purpose ?? purpose)) return invalid("the key is not used for this purpose");

  const holds = await verifier.verifySignature(key, signedBytes(config, covered), signature);
  return holds ? { state: "valid" } : invalid("the signature does not match the document");
}

function problemWithTimes({ created, expires }: JsonObject, now: number): string | undefined {
  const from = created === undefined ? now : parseTimestamp(created, MAX_OFFSET);
  const until = expires === undefined ? Infinity : parseTimestamp(expires, MAX_OFFSET);
  if (from === undefined || until === undefined) return "the proof holds an unreadable timestamp";
  if (from > now + MAX_CREATED_AHEAD) return "the proof was created ahead of this clock";
  return now >= until ? "the proof has expired" : undefined;
}

/** The document as this proof's signer hashed it, or the reason that it cannot be rebuilt. */
function coveredDocument({ proof: proofs, ...document }: JsonObject, proof: JsonObject): JsonObject | string {
  if ("@context" in proof) {
    const signed = [proof["@context"]].flat();
    const opening = [document["@context"] ?? []].flat().slice(0, signed.length);
    if (canonicalJson(opening) !== canonicalJson(signed)) return "the document's @context differs from the proof's";
    document["@context"] = proof["@context"];
  }
  if ("previousProof" in proof) {
    const ids = [proof.previousProof].flat();
    const previous = ids.map((id) => [proofs].flat().find((other) => isJsonObject(other) && other.id === id));
    if (previous.includes(undefined)) return "previousProof names a proof that is not there";
    document.proof = previous;
  }
  return document;
}
