import { createKeyResolver } from "../crypto/did.js";
import { KeysUnavailable } from "../crypto/keys.js";
import { type ProofResult, type Verifier, verifyProof } from "../crypto/proof.js";
import { verifyWithSodium } from "../crypto/sodium.js";
import { MINUTE, parseTimestamp } from "../crypto/time.js";
import type { LedgerRecord } from "../ledger/details.js";
import { agentQuestion } from "../protocol/authorization.js";
import { TaskError } from "../protocol/errors.js";
import type { AuthorizeRequest } from "../protocol/payloads.js";
import { type InputRecord, observed } from "../signals/input.js";
import { AGENT_KEY, hasAgentKey } from "../signals/record.js";

// A relying party's request may carry the agent's own proof, so that the ledger shows who really asked.

type Asked = Parameters<typeof agentQuestion>[1];

export const agentKeyInput = (agent: string, now: number): InputRecord =>
  observed(AGENT_KEY, { source: agent, now, satisfies: true, reason: "proof-verified" });

export const namesAgentKey = ({ detail }: LedgerRecord<"actionDecided">): boolean =>
  hasAgentKey(detail.evaluation?.inputs ?? []);

function verify(payload: AuthorizeRequest, asked: Asked, now: number, verifier: Verifier): Promise<ProofResult> {
  const expected = { signer: payload.action.agent, now, purpose: "authentication" } as const;
  return verifyProof(agentQuestion(payload, asked), payload.agentProof, expected, verifier);
}

/** Throws unless the agent signed this very question. */
export async function requireAgentProof(
  payload: AuthorizeRequest,
  asked: Asked,
  now: number,
  verifier: Verifier,
): Promise<void> {
  const result = await verify(payload, asked, now, verifier);
  if (result.state === "valid") return;
  throw result.state === "invalid"
    ? new TaskError("proofInvalid", "The agent's proof does not verify.", { cause: result.reason })
    : new TaskError("indeterminate", "The agent's keys could not be obtained.", { cause: result.reason });
}

const AUDIT_VERIFIER: Verifier = { resolveKeys: createKeyResolver(), verifySignature: verifyWithSodium };

/** For an audit. The proof's times were judged on arrival, so this takes the earliest that it could have been. */
export async function agentHasSigned(payload: AuthorizeRequest, asked: Asked): Promise<boolean> {
  const now = (parseTimestamp(payload.agentProof?.created) ?? 0) - MINUTE;
  const result = await verify(payload, asked, now, AUDIT_VERIFIER);
  if (result.state === "indeterminate") throw new KeysUnavailable(`${payload.action.agent}: ${result.reason}`);
  return result.state === "valid";
}
