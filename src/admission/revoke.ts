import { SECOND, timestamp } from "../crypto/time.js";
import type { EndingCause } from "../evidence/entries.js";
import type { Gate } from "../gate/gate.js";
import { type Command, evaluationFor, requireSupervisor, supervisorInput } from "../gate/handler.js";
import { anchorsReached } from "../gate/outbox.js";
import { nextStep } from "../protocol/catalogue.js";
import { errorsOf } from "../protocol/errors.js";
import type { AnchorRef, RevokeRequest } from "../protocol/payloads.js";
import type { ApplicationRow, CredentialRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";
import { closeApplication, endCredential, findApplication, isLive, latestApplications } from "./applications.js";

const refusal = errorsOf<"unknownCredential" | "alreadyRevoked" | "mirrorFailed">("agent-admission/revoke");

const MIRROR_RETRY = 2 * SECOND;

const ENDED: Record<Exclude<EndingCause, "reexamination">, string> = {
  revoked: "It was already revoked.",
  replaced: "A newer credential replaced it. Revoke that one.",
  adverseVerdict:
    "A later, adverse verdict already ended it. To stop a sandbox credential or offer too, revoke that application.",
  withdrawn: "The offer was already withdrawn.",
  lapsed: "The offer lapsed unsigned.",
};

interface Revoked {
  /** The credential's digest, or the application's id if it was never signed. */
  credentialId: string;
  revokedAt: string;
}

/** Works during a ledger fault, so that a supervisor can always stop an agent. */
export const revoke: Command<"revoke", Revoked> = {
  prepare(request, gate) {
    requireSupervisor(gate, request.sender);
    return async (transaction) => {
      const { sql, now } = transaction;
      const { application, credential } = await findTarget(sql, request.payload);
      requireSupervisor(gate, request.sender, application.policy_id);
      if (credential) await refuseIfEnded(sql, credential);
      const evaluation = evaluationFor(request, gate, now, [
        supervisorInput(gate, request.sender, application.policy_id, now),
      ]);

      if (credential?.id) {
        await endCredential(transaction, gate, credential, "revoked", evaluation);
        const [newest] = await latestApplications(sql, application, 1);
        if (newest && isLive(newest)) await closeApplication(transaction, gate, newest, "revoked");
      } else {
        refuseUnlessApproved(application);
        await closeApplication(transaction, gate, application, "revoked", evaluation);
      }
      return { credentialId: credential?.id ?? application.id, revokedAt: timestamp(now) };
    };
  },

  async finish(revoked, gate) {
    const mirroredAnchors = await mirror(revoked, gate);
    return { ...revoked, revoked: true, mirroredAnchors, ext: nextStep(undefined, "Revocation is permanent.") };
  },
};

const unknown = (): Error =>
  refusal("unknownCredential", "That agent has no such credential, offer or approved application.");

async function findTarget(
  sql: Sql,
  { credentialId, agent }: RevokeRequest,
): Promise<{ application: ApplicationRow; credential?: CredentialRow }> {
  const credential =
    (await sql.find("credentials", { id: credentialId, agent })) ??
    (await sql.find("credentials", { application_id: credentialId, agent }));
  const application = await findApplication(sql, credential?.application_id ?? credentialId, agent);
  if (!application) throw unknown();
  return { application, credential };
}

/** A credential that only ran out can still be revoked, which bars its agent, until a newer standing takes its place. */
async function refuseIfEnded(sql: Sql, { id, agent, policy_id, ended_by }: CredentialRow): Promise<void> {
  if (!ended_by) return;
  if (ended_by !== "reexamination") throw refusal("alreadyRevoked", ENDED[ended_by]);
  if ((await sql.find("standings", { agent, policy_id }))?.credential_id !== id)
    throw refusal("alreadyRevoked", ENDED.replaced);
}

/** Before approval the way to stop an application is to deny it. */
function refuseUnlessApproved({ state, closed_by }: ApplicationRow): void {
  if (closed_by === "revoked") throw refusal("alreadyRevoked", ENDED.revoked);
  if (state !== "approved" && state !== "offered") throw unknown();
}

async function mirror({ credentialId, revokedAt }: Revoked, gate: Gate): Promise<AnchorRef[]> {
  const messages = await gate.relay.deliver(credentialId);
  const mirroredAnchors = anchorsReached(messages, "revoked");
  const isOwed = (namespace: string): boolean =>
    messages.some((message) => message.destination === namespace && message.due_at !== null);
  if (!gate.settings.anchors.some(({ namespace }) => isOwed(namespace))) return mirroredAnchors;
  throw refusal(
    "mirrorFailed",
    "The credential is revoked, but an anchor has not been told yet. The gate keeps trying.",
    {
      retryable: true,
      retryAfter: gate.clock() + MIRROR_RETRY,
      details: { credentialId, revokedAt, mirroredAnchors },
    },
  );
}
