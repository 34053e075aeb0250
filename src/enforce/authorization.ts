import type { Connection } from "../client/connection.js";
import { digest } from "../crypto/digest.js";
import type { Signer } from "../crypto/keys.js";
import { createProof } from "../crypto/proof.js";
import { agentQuestion, decisionIdOf } from "../protocol/authorization.js";
import { newStamp, type TaskDocument } from "../protocol/document.js";
import type { AuthorizeRequest, Decision } from "../protocol/payloads.js";

export type Envelope = Pick<TaskDocument, "id" | "threadId">;

/** An `authorize` request, with the id that its decision will have. With `agentKey`, the agent signs the question too. */
export async function prepareAuthorization(
  redeemer: Connection,
  question: AuthorizeRequest,
  agentKey?: Signer,
  chosen?: Envelope,
): Promise<{ decisionId: string; send(): Promise<Decision> }> {
  const recipient = await redeemer.gateDid();
  const envelope = { ...newStamp(redeemer.clock()), ...chosen };
  const decisionId = decisionIdOf({ issuer: redeemer.signer.did, recipient, ...envelope });
  const agentProof =
    agentKey &&
    (await createProof(agentQuestion(question, { decisionId, actionDigest: digest(question.action) }), agentKey, {
      proofPurpose: "authentication",
    }));
  return { decisionId, send: () => redeemer.send("authorize", { agentProof, ...question }, envelope) };
}
