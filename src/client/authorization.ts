import { digest } from "../crypto/digest.js";
import type { Signer } from "../crypto/keys.js";
import { createProof } from "../crypto/proof.js";
import { agentQuestion, decisionIdOf } from "../protocol/authorization.js";
import { newStamp, type TaskDocument } from "../protocol/document.js";
import { TaskError } from "../protocol/errors.js";
import type { AuthorizeRequest, Decision } from "../protocol/payloads.js";
import { type Connection, GateError } from "./connection.js";

export type Envelope = Pick<TaskDocument, "id" | "threadId">;

export interface AuthorizeOptions {
  /** The agent's key, to sign the question with. */
  agentKey?: Signer;
  envelope?: Envelope;
  /** Told the id that the decision will have, before the request leaves. */
  onAsking?(decisionId: string): void;
}

/** An error that has a `decisionId` leaves it open whether the gate allowed the action. */
export type AuthorizeError = Error & { decisionId?: string };

/** The gate no longer holds the terms that the question named. It has recorded and spent nothing. */
export const isTermsChanged = (error: unknown): boolean =>
  error instanceof TaskError && error.code.endsWith(":termsChanged");

/** Sends `action/authorize`. It rejects with an {@link AuthorizeError}. */
export async function sendAuthorize(
  redeemer: Connection,
  question: AuthorizeRequest,
  { agentKey, envelope: chosen, onAsking }: AuthorizeOptions = {},
): Promise<Decision> {
  const recipient = await redeemer.gateDid();
  const envelope = { ...newStamp(redeemer.clock()), ...chosen };
  const decisionId = decisionIdOf({ issuer: redeemer.signer.did, recipient, ...envelope });
  const agentProof =
    agentKey &&
    (await createProof(agentQuestion(question, { decisionId, actionDigest: digest(question.action) }), agentKey, {
      proofPurpose: "authentication",
    }));
  onAsking?.(decisionId);
  try {
    return await redeemer.send("authorize", { agentProof, ...question }, envelope);
  } catch (error) {
    throw hadNoEffect(error) ? error : Object.assign(error as Error, { decisionId });
  }
}

/** A retryable refusal may answer a second try, after the first took effect. */
function hadNoEffect(error: unknown): boolean {
  if (error instanceof TaskError) return !error.retryable || isTermsChanged(error);
  return error instanceof GateError && error.wasNeverSent;
}
