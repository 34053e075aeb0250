import { APPROVAL_LIFETIME } from "../evidence/approval.js";
import type { ClosingCause, EndingCause } from "../evidence/entries.js";
import type { Gate } from "../gate/gate.js";
import { markAnchors, notify } from "../gate/outbox.js";
import type { LedgerRecord } from "../ledger/details.js";
import type { Transaction } from "../ledger/ledger.js";
import type { Verdict } from "../policy/scope.js";
import { ourExt } from "../protocol/catalogue.js";
import type { ApproveRequest, GateResult } from "../protocol/payloads.js";
import type { Evaluation } from "../signals/record.js";
import type { ApplicationRow, CredentialRow } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";

// The steps that several tasks share.

export type Holder = Pick<ApplicationRow, "agent" | "policy_id">;

const latest = prepared((db, { agent, policy_id, count }: Holder & { count: number }) =>
  db
    .selectFrom("applications")
    .selectAll()
    .where("agent", "=", agent)
    .where("policy_id", "=", policy_id)
    .orderBy("position", "desc")
    .limit(count),
);

/** Newest first. Only the newest can be live, since each one closes the last. */
export function latestApplications(sql: Sql, { agent, policy_id }: Holder, count: number): Promise<ApplicationRow[]> {
  return sql.all(latest, { agent, policy_id, count });
}

/** Undefined for another agent's application too. */
export function findApplication(sql: Sql, id: string, agent: string): Promise<ApplicationRow | undefined> {
  return sql.find("applications", { id, agent });
}

export function isLive({ state }: ApplicationRow): boolean {
  return state === "open" || state === "waiting" || state === "approved" || state === "offered";
}

/** A failed exam has no verdict, unless it was blocked outright. */
export function verdictInForce({ passed, blocked_outright, verdict }: ApplicationRow): Verdict | undefined {
  return (passed || blocked_outright ? verdict : undefined) ?? undefined;
}

/** The referred answers that an approval does not accept. */
export function unacceptedAnswers({ referred }: ApplicationRow, { ext }: ApproveRequest): string[] {
  const { accepted } = ourExt({ ext });
  const ids: string[] = JSON.parse(referred ?? "[]");
  return ids.filter((id) => !(Array.isArray(accepted) && accepted.includes(id)));
}

/** True once a later application has given the agent a standing, which this one's adverse verdict must not end. */
export async function isSuperseded(sql: Sql, application: ApplicationRow): Promise<boolean> {
  const { id, agent, policy_id, position } = application;
  const [latest] = await latestApplications(sql, application, 1);
  const standing = await sql.find("standings", { agent, policy_id });
  return latest?.id !== id && standing !== undefined && standing.position > position;
}

/** When an approval that has not led to a signed credential lapses. */
export function collectBy({ since }: Pick<ApplicationRow, "since">): number {
  return since + APPROVAL_LIFETIME;
}

export function about({ id, agent }: ApplicationRow): { applicationId: string; agent: string } {
  return { applicationId: id, agent };
}

export function gateResult({ digest, entry }: LedgerRecord<"understandingGate" | "supervisorGate">): GateResult {
  const gate = entry.kind === "understandingGate" ? "understandingChallenge" : "supervisorApproval";
  return { gate, passed: entry.passed, at: entry.at, evidenceDigest: digest };
}

/** Closes a live application, and ends its offer if it has one. */
export async function closeApplication(
  transaction: Transaction,
  gate: Gate,
  application: ApplicationRow,
  cause: ClosingCause,
  evaluation?: Evaluation,
): Promise<void> {
  await transaction.record("applicationClosed", { ...about(application), cause }, { evaluation });
  if (application.state !== "offered") return;
  const offer = await transaction.sql.find("credentials", { application_id: application.id });
  if (offer) await endCredential(transaction, gate, offer, cause === "lapsed" ? "lapsed" : "withdrawn");
}

/** Sets the credential's status bit permanently, and queues a message for each anchor and hook. */
export async function endCredential(
  transaction: Transaction,
  gate: Gate,
  { id: credentialId, application_id: applicationId, agent, tier, policy_id: policy }: CredentialRow,
  cause: EndingCause,
  evaluation?: Evaluation,
): Promise<void> {
  const { entry } = await transaction.record(
    "credentialEnded",
    { applicationId, agent, credentialId, cause },
    { evaluation },
  );
  if (!credentialId) return;
  await markAnchors(transaction, gate, { event: "revoked", credentialId, tier }, entry.index);
  if (cause !== "revoked" && cause !== "adverseVerdict") return;
  // Under the credential's id, the reply to `revoke` would wait for the hooks as it does for the anchors.
  const place = { subject: applicationId, position: entry.index };
  await notify(transaction, gate, { event: "revoked", id: credentialId, policy, agent, cause }, place);
}

/** An agent has one standing under a policy, so whatever sets a new one first ends the credential behind the old. */
export async function endEarlierAdmission(
  transaction: Transaction,
  gate: Gate,
  holder: Holder,
  cause: EndingCause,
): Promise<void> {
  const earlier = await currentCredential(transaction.sql, holder);
  if (earlier) await endCredential(transaction, gate, earlier, cause);
}

/** The credential behind an agent's standing, unless it has been ended. It may have expired. */
export async function currentCredential(sql: Sql, { agent, policy_id }: Holder): Promise<CredentialRow | undefined> {
  const id = (await sql.find("standings", { agent, policy_id }))?.credential_id;
  const credential = id ? await sql.find("credentials", { id }) : undefined;
  return credential?.ended_at === null ? credential : undefined;
}
