import { digest } from "../crypto/digest.js";
import { parseTimestamp } from "../crypto/time.js";
import type { TaskDocument } from "./document.js";
import type { AuthorizeRequest } from "./payloads.js";

// What both ends of `action/authorize` work out for themselves.

/**
 * The id of the decision that a request will get, so that its sender can report on it even if the reply is lost.
 * It has the shape of any other decision's id, which commands and the console's search rely on.
 */
export function decisionIdOf(request: Omit<TaskDocument, "type" | "payload">): string {
  const { issuer, recipient, id, threadId, issuedAt, expiresAt } = request;
  const members = [issuer, recipient, id, threadId, issuedAt, expiresAt].map((member) => member ?? null);
  return `dec-${(parseTimestamp(issuedAt) ?? 0).toString(36)}${digest(members).slice(0, 20)}`;
}

/** What `agentProof` signs. */
export function agentQuestion(
  { policy, approval, delegation, taskId, purpose }: AuthorizeRequest,
  { decisionId, actionDigest }: { decisionId: string; actionDigest: string },
): object {
  return { type: "AgentQuestion", decisionId, actionDigest, policy, approval, delegation, taskId, purpose };
}
