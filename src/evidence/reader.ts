import { utf8ToBytes } from "@noble/hashes/utils.js";
import { base64urlnopad } from "@scure/base";
import { isJsonObject, parseJson } from "../crypto/json.js";
import type { Signer } from "../crypto/keys.js";
import { createProof, type Verifier, verifyProof } from "../crypto/proof.js";
import { MINUTE, parseTimestamp, timestamp } from "../crypto/time.js";

// An agent cannot open a session, so whoever has a key may instead sign for the one bundle that they ask for.

const LIFETIME = MINUTE;

interface Asked {
  gate: string;
  credentialId: string;
  now: number;
}

const requestFor = ({ gate, credentialId }: Asked): object => ({ type: "EvidenceRequest", gate, credentialId });

/** The value of an `Authorization` header. */
export async function signAsReader(asked: Asked, signer: Signer): Promise<string> {
  const options = { created: timestamp(asked.now), proofPurpose: "authentication" } as const;
  const proof = await createProof(requestFor(asked), signer, options);
  return `Proof ${base64urlnopad.encode(utf8ToBytes(JSON.stringify(proof)))}`;
}

/** The DID that signed this header, if it did so within the last minute and for this bundle. */
export async function readerBehind(
  authorization: string,
  asked: Asked,
  verifier: Verifier,
): Promise<string | undefined> {
  const proof = proofIn(authorization);
  if (!isJsonObject(proof) || typeof proof.verificationMethod !== "string") return undefined;
  if (asked.now - (parseTimestamp(proof.created) ?? 0) > LIFETIME) return undefined;
  const [signer = ""] = proof.verificationMethod.split("#");
  const expected = { signer, now: asked.now, purpose: "authentication" } as const;
  return (await verifyProof(requestFor(asked), proof, expected, verifier)).state === "valid" ? signer : undefined;
}

function proofIn(authorization: string): unknown {
  try {
    return parseJson(base64urlnopad.decode(/^Proof +(\S+)$/i.exec(authorization)?.[1] ?? ""));
  } catch {
    return undefined;
  }
}
