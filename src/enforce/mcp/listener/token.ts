import { base64urlnopad } from "@scure/base";
import { z } from "zod";
import { Refused } from "../../../client/refusal.js";
import { parseJson } from "../../../crypto/json.js";
import type { Signer } from "../../../crypto/keys.js";
import { type Verifier, verifyProof, withProof } from "../../../crypto/proof.js";
import { HOUR, MINUTE, parseTimestamp, timestamp } from "../../../crypto/time.js";
import type { Caller } from "../../tools/tool-gate.js";

export const MAX_TOKEN_LIFETIME = 24 * HOUR;
const CLOCK_SKEW = MINUTE;

const identifier = z.string().min(1).max(200);

const tokenSchema = z.strictObject({
  type: z.literal("AgentToken"),
  agent: identifier,
  audience: z.string(),
  expiresAt: z.string(),
  policy: identifier.optional(),
  delegation: identifier.optional(),
  proof: z.record(z.string(), z.unknown()),
});

export interface TokenTerms extends Omit<Caller, "agent"> {
  /** The listener's URL. */
  audience: string;
  expiresAt: number;
}

export interface Bearer {
  caller: Caller;
  expiresAt: number;
}

/** A bearer token for one listener. It says who is calling, and no more: the gate decides what they may do. */
export async function signToken({ expiresAt, ...terms }: TokenTerms, signer: Signer, now: number): Promise<string> {
  const claims = { type: "AgentToken", agent: signer.did, ...terms, expiresAt: timestamp(expiresAt) };
  const signed = await withProof(claims, signer, { created: timestamp(now), proofPurpose: "authentication" });
  return base64urlnopad.encode(Buffer.from(JSON.stringify(signed)));
}

const invalid = (problem: string): Refused => new Refused("proofInvalid", `The token does not hold: ${problem}.`);

const spelling = (url: string): string | undefined => URL.parse(url)?.href.replace(/\/$/, "");

/** Checks an `Authorization` header. `audiences` are the URLs by which this listener is known. */
export async function checkToken(
  authorization: string | undefined,
  audiences: string[],
  verifier: Verifier,
  now: number,
): Promise<Bearer> {
  const token = readToken(authorization);
  const { agent, audience, policy, delegation } = token;
  if (!audiences.map(spelling).includes(spelling(audience))) throw invalid(`it was not made for ${audiences[0]}`);
  const expiresAt = parseTimestamp(token.expiresAt) ?? -Infinity;
  if (expiresAt <= now) throw invalid("it has expired");
  if (expiresAt > now + MAX_TOKEN_LIFETIME + CLOCK_SKEW) throw invalid("it lasts more than 24 hours");

  const result = await verifyProof(token, token.proof, { signer: agent, now, purpose: "authentication" }, verifier);
  if (result.state === "invalid") throw invalid(result.reason);
  if (result.state === "indeterminate") throw new Refused("evaluationIncomplete", "Your key could not be looked up.");
  return { caller: { agent, policy, delegation }, expiresAt };
}

function readToken(authorization = ""): z.output<typeof tokenSchema> {
  const encoded = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
  if (!encoded)
    throw new Refused("proofRequired", 'Send "Authorization: Bearer <token>", from `admission-gate token`.');
  try {
    return tokenSchema.parse(parseJson(base64urlnopad.decode(encoded)));
  } catch {
    throw invalid("it is not an AgentToken in base64url");
  }
}
