import { latestApplications } from "../admission/applications.js";
import { timestamp } from "../crypto/time.js";
import { readRecord } from "../ledger/records.js";
import type { ApplicationRow, CredentialRow } from "../store/schema.js";
import type { ApplicationRecord, CredentialView } from "../views/application.js";
import { unlessDamaged } from "./damage.js";
import { summariseApplication } from "./summaries.js";
import { inEachPolicy, signedBy, type Viewer } from "./viewer.js";

const ATTEMPTS_PER_POLICY = 20;

export async function recordOf(viewer: Viewer, row: ApplicationRow): Promise<ApplicationRecord> {
  const { sql } = viewer;
  const decided = row.supervisor_entry && (await readRecord(sql, "supervisorGate", { digest: row.supervisor_entry }));
  const held = await sql.find("credentials", { application_id: row.id });
  const credential = held && (await credentialOf(viewer, held));
  const digest = row.closed_by === "revoked" && row.closed_entry;
  const revoked = digest && (await readRecord(sql, "applicationClosed", { digest }));
  return {
    ...(await summariseApplication(viewer, row)),
    closedBy: row.closed_by ?? undefined,
    decision: decided ? { ...signedBy(viewer, decided), approved: decided.entry.passed } : undefined,
    credential,
    revocation: revoked ? signedBy(viewer, revoked) : credential?.revocation,
  };
}

/** An agent's recent applications, newest first. */
export async function applicationsBy(viewer: Viewer, agent: string): Promise<ApplicationRecord[]> {
  const rows = await inEachPolicy(viewer, (policy_id) =>
    latestApplications(viewer.sql, { agent, policy_id }, ATTEMPTS_PER_POLICY),
  );
  const readable = async (row: ApplicationRow): Promise<ApplicationRecord> =>
    (await unlessDamaged(recordOf(viewer, row))) ?? { ...(await summariseApplication(viewer, row)), damaged: true };
  return Promise.all(rows.sort((a, b) => b.position - a.position).map(readable));
}

async function credentialOf(
  viewer: Viewer,
  { id, valid_until, ended_by, ended_entry }: CredentialRow,
): Promise<CredentialView> {
  const revoked =
    ended_by === "revoked" && ended_entry && (await readRecord(viewer.sql, "credentialEnded", { digest: ended_entry }));
  return {
    id: id ?? undefined,
    validUntil: timestamp(valid_until),
    endedBy: ended_by ?? undefined,
    revocation: revoked ? signedBy(viewer, revoked) : undefined,
  };
}
