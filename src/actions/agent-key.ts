import { type ProofExpectation, type Verifier, verifyProof } from "../crypto/proof.js";
import { problemWithKeptProof } from "../ledger/audit/kept-proof.js";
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

const byAgent = ({ action }: AuthorizeRequest): Omit<ProofExpectation, "now"> => ({
  signer: action.agent,
  purpose: "authentication",
});

/** Throws unless the agent signed this very question. */
export async function requireAgentProof(
  payload: AuthorizeRequest,
  asked: Asked,
  now: number,
  verifier: Verifier,
): Promise<void> {
  const result = await verifyProof(
    agentQuestion(payload, asked),
    payload.agentProof,
    { now, ...byAgent(payload) },
    verifier,
  );
  if (result.state === "valid") return;
  throw result.state === "invalid"
    ? new TaskError("proofInvalid", "The agent's proof does not verify.", { cause: result.reason })
    : new TaskError("indeterminate", "The agent's keys could not be obtained.", { cause: result.reason });
}

/** For an audit. */
export async function agentHasSigned(payload: AuthorizeRequest, asked: Asked): Promise<boolean> {
  return (
    (await problemWithKeptProof(agentQuestion(payload, asked), payload.agentProof, byAgent(payload))) === undefined
  );
}
