import { digest } from "../crypto/digest.js";
import { parseTimestamp } from "../crypto/time.js";
import type { TaskDocument } from "./document.js";
import type { AuthorizeRequest } from "./payloads.js";

// What both ends of `action/authorize` work out for themselves.

/**
 * The id of the decision that a request will get, so that its sender can report on it even if the reply is lost.
 * The gate acts once on a document's id while these times hold, so no two decisions share one.
 */
export function decisionIdOf(request: Omit<TaskDocument, "type" | "payload">): string {
  const { issuer, recipient, id, threadId, issuedAt, expiresAt } = request;
  const members = [issuer, recipient, id, threadId, issuedAt, expiresAt].map((member) => member ?? null);
  return `dec-${(parseTimestamp(issuedAt) ?? 0).toString(36)}${digest(members).slice(0, 32)}`;
}

/** What `agentProof` signs. */
export function agentQuestion(
  { policy, approval, delegation, taskId, purpose }: AuthorizeRequest,
  { decisionId, actionDigest }: { decisionId: string; actionDigest: string },
): object {
  return { type: "AgentQuestion", decisionId, actionDigest, policy, approval, delegation, taskId, purpose };
}
