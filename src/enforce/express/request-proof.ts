import { base64urlnopad } from "@scure/base";
import { z } from "zod";
import { Refused } from "../../client/refusal.js";
import { digest } from "../../crypto/digest.js";
import { parseJson } from "../../crypto/json.js";
import type { Signer } from "../../crypto/keys.js";
import { type Verifier, verifyProof, withProof } from "../../crypto/proof.js";
import { sha256Hex } from "../../crypto/sha256.js";
import { MINUTE, parseTimestamp, timestamp } from "../../crypto/time.js";

export const SCHEME = "Agent";

/** Well inside the six minutes for which the gate remembers a document's id, which is what makes a proof single-use. */
const PROOF_LIFETIME = MINUTE;

const BOUND = ["method", "url", "contentType", "bodyDigest"] as const;

/** The parts of a request that its proof signs. */
export type RequestParts = Record<(typeof BOUND)[number], string>;

const statementSchema = z.strictObject({
  type: z.literal("AgentRequest"),
  id: z.string().min(16).max(128),
  agent: z.string(),
  method: z.string(),
  url: z.string(),
  contentType: z.string(),
  bodyDigest: z.string(),
  approval: z.string().optional(),
  delegation: z.string().optional(),
  proof: z.record(z.string(), z.unknown()),
});

export type Statement = z.output<typeof statementSchema>;

export function isJsonType(contentType: string): boolean {
  return /^application\/([\w.-]+\+)?json\s*(;|$)/i.test(contentType);
}

/** JSON is bound by its value, so that a proof can still be checked after a body parser has run. */
export function bodyDigestOf(contentType: string, bytes: Uint8Array): string {
  return isJsonType(contentType) && bytes.length > 0 ? digest(parseJson(bytes)) : sha256Hex(bytes);
}

/** The `Authorization` header for one request. */
export async function proveRequest(
  claims: RequestParts & Pick<Statement, "approval" | "delegation">,
  signer: Signer,
  now: number,
): Promise<string> {
  const statement = { type: "AgentRequest", id: crypto.randomUUID(), agent: signer.did, ...claims };
  const signed = await withProof(statement, signer, { created: timestamp(now), proofPurpose: "authentication" });
  return `${SCHEME} ${base64urlnopad.encode(new TextEncoder().encode(JSON.stringify(signed)))}`;
}

const invalid = (problem: string): Refused => new Refused("proofInvalid", `The proof does not hold: ${problem}.`);

/** Parses the header. The result is untrusted until {@link checkStatement} has passed. */
export function readStatement(authorization = ""): Statement {
  const encoded = new RegExp(`^${SCHEME} +(\\S+)$`, "i").exec(authorization)?.[1];
  if (!encoded) throw new Refused("proofRequired", `Sign the request, and send "Authorization: ${SCHEME} <proof>".`);
  try {
    return statementSchema.parse(parseJson(base64urlnopad.decode(encoded)));
  } catch {
    throw invalid("it is not an AgentRequest in base64url");
  }
}

/** Verifies that the agent signed this request within the last minute. */
export async function checkStatement(
  statement: Statement,
  actual: RequestParts,
  verifier: Verifier,
  now: number,
): Promise<void> {
  const changed = BOUND.find((fact) => statement[fact] !== actual[fact]);
  if (changed) throw invalid(`it was made for another ${changed} than "${actual[changed]}"`);
  const created = parseTimestamp(statement.proof.created) ?? -Infinity;
  if (now - created > PROOF_LIFETIME) throw invalid("it is over a minute old; check the sender's clock");

  const expected = { signer: statement.agent, now, purpose: "authentication" } as const;
  const result = await verifyProof(statement, statement.proof, expected, verifier);
  if (result.state === "invalid") throw invalid(result.reason);
  if (result.state === "indeterminate") throw new Refused("evaluationIncomplete", "Your key could not be looked up.");
}
