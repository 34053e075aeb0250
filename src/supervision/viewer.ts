import type { Gate } from "../gate/gate.js";
import { findParty, type Party } from "../gate/settings.js";
import { requestOf, type StoredRecord } from "../ledger/records.js";
import { prepared, type Sql } from "../store/sql.js";
import type { SignedBy } from "../views/application.js";

/** One supervisor, for the length of one read. Nothing outside `policies` may be shown. */
export interface Viewer {
  gate: Gate;
  sql: Sql;
  now: number;
  supervisor: Party;
  policies: string[];
}

// Not only those in the home: a policy whose folder is gone may still have credentials to revoke.
const everPublished = prepared((db) => db.selectFrom("policies").select("id").distinct().orderBy("id"));

/** Undefined for anyone who is not a supervisor now. */
export async function viewerOf(gate: Gate, did: string): Promise<Viewer | undefined> {
  const { supervisors } = gate.settings;
  const supervisor = findParty(supervisors, did);
  if (!supervisor) return undefined;
  const { sql } = gate.ledger;
  const policies = (await sql.all(everPublished, {}))
    .map(({ id }) => id)
    .filter((id) => findParty(supervisors, did, id));
  return { gate, sql, now: gate.clock(), supervisor, policies };
}

export function maySee({ policies }: Viewer, { policy_id }: { policy_id: string | null }): boolean {
  return policy_id !== null && policies.includes(policy_id);
}

/** A record that belongs to no policy, or is too damaged to say, is for those who supervise them all. */
export function maySeeRecord(viewer: Viewer, record: { policy_id: string | null }): boolean {
  return viewer.supervisor.policies === undefined || maySee(viewer, record);
}

export function narrowedTo(viewer: Viewer, policy: string | undefined): Viewer {
  return { ...viewer, policies: viewer.policies.filter((id) => id === (policy ?? id)) };
}

/** Runs one indexed query for each policy, since no index orders the rows of several together. */
export async function inEachPolicy<Row>(
  { policies }: Viewer,
  read: (policy: string) => Promise<Row[]>,
): Promise<Row[]> {
  return (await Promise.all(policies.map(read))).flat();
}

/** Who made a supervisor's decision, and their note, from the signed request stored with it. */
export function signedBy({ gate }: Viewer, record: Pick<StoredRecord, "text"> & { entry: { at: string } }): SignedBy {
  const { issuer = "", payload } = requestOf<{ note?: string; reason?: string }>(record) ?? {};
  return {
    supervisor: issuer,
    supervisorName: findParty(gate.settings.supervisors, issuer)?.name,
    at: record.entry.at,
    note: payload?.note ?? payload?.reason,
  };
}
