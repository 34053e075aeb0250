import { LedgerFault, openRecord, type StoredRecord } from "../ledger/records.js";
import type { ApplicationRow, DecisionRow } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";

// Finds every entry about one thing. Some of this scans, since an index for it would slow each write: no request may use it.

export type Subject =
  | { kind: "application"; id: string; application: ApplicationRow }
  | { kind: "decision"; id: string; decision: DecisionRow }
  | { kind: "agent" | "delegation" | "entry"; id: string };

const AGENT_MEMBERS = ["agent", "delegator", "delegate"] as const;

type Ids = Partial<Record<"applicationId" | "decisionId" | "delegationId" | (typeof AGENT_MEMBERS)[number], string>>;

export interface Timeline {
  subject: Subject;
  /** Oldest first. */
  records: StoredRecord[];
}

/** `given` is an agent's DID, the id of a decision, application, credential or delegation, or an entry's digest. */
export async function timelineOf(sql: Sql, given: string): Promise<Timeline | undefined> {
  // Letter case matters in a DID, and in none of the gate's own ids.
  if (/^\s*did:/.test(given)) return agentTimeline(sql, given.trim().replace(/#.*/, ""));
  const id = given.trim().toLowerCase();
  const row = await sql.find("entries", { digest: id });
  if (!row) return timelineById(sql, (await sql.find("credentials", { id }))?.application_id ?? id);
  const record = openRecord(row);
  const { applicationId, decisionId, delegationId } = record.entry as Ids;
  const about = applicationId ?? decisionId ?? delegationId;
  return (about && (await timelineById(sql, about))) || { subject: { kind: "entry", id }, records: [record] };
}

async function timelineById(sql: Sql, id: string): Promise<Timeline | undefined> {
  const application = await sql.find("applications", { id });
  if (application) {
    const records = await mentioning(sql, "applicationId", id, application.position);
    return { subject: { kind: "application", id, application }, records };
  }
  const decision = await sql.find("decisions", { id });
  if (decision) return { subject: { kind: "decision", id, decision }, records: await decisionRecords(sql, decision) };
  const records = await delegationRecords(sql, id);
  return records.length > 0 ? { subject: { kind: "delegation", id }, records } : undefined;
}

const entriesLike = prepared((db, { pattern, from }: { pattern: string; from: number }) =>
  db
    .selectFrom("entries")
    .selectAll()
    .where("position", ">=", from)
    .where("entry", "like", pattern)
    .orderBy("position"),
);

/** Entries are canonical JSON, so a member has one spelling, and a quote inside a string cannot imitate it. */
async function mentioning(sql: Sql, member: string, id: string, from: number): Promise<StoredRecord[]> {
  return (await sql.all(entriesLike, { pattern: `%"${member}":"${id}"%`, from })).map(openRecord);
}

/** Every entry that names the agent, with the reviews of and reports on its decisions and the withdrawals of its delegations. */
async function agentTimeline(sql: Sql, did: string): Promise<Timeline | undefined> {
  // In a pattern "%" and "_" match anything, so what is found is compared again.
  const found = (await sql.all(entriesLike, { pattern: `%"${did}"%`, from: 0 })).map(openRecord);
  const own = found.filter(({ entry }) => AGENT_MEMBERS.some((member) => (entry as Ids)[member] === did));
  const [first] = own;
  if (!first) return undefined;
  const ids = new Set(own.map(({ entry }) => (entry as Ids).decisionId ?? (entry as Ids).delegationId));
  const records = [...own];
  for (const kind of ["actionReviewed", "actionReported", "delegationWithdrawn"]) {
    const later = await mentioning(sql, "kind", kind, first.entry.index);
    for (const record of later) {
      const { decisionId, delegationId } = record.entry as Ids;
      if (ids.has(decisionId ?? delegationId)) records.push(record);
    }
  }
  return { subject: { kind: "agent", id: did }, records: oldestFirst(records) };
}

const decisionsFrom = prepared((db, { id, from }: { id: string; from: number }) =>
  db
    .selectFrom("decisions")
    .selectAll()
    .where("position", ">", from)
    .where((row) => row("escalation_id", "=", id).or("redeems", "=", id))
    .orderBy("position"),
);

/** An action's first decision, the later ones that waited for, used or redeemed it, and their reviews and reports. */
async function decisionRecords(sql: Sql, asked: DecisionRow): Promise<StoredRecord[]> {
  const earlier = async (id: string | null): Promise<DecisionRow | undefined> =>
    id === null ? undefined : sql.find("decisions", { id });
  const granted = (await earlier(asked.redeems)) ?? asked;
  const first = (await earlier(granted.escalation_id)) ?? granted;

  // A Map's iteration reaches what is added to it on the way.
  const family = new Map([[first.id, first]]);
  for (const { id, position: from, outcome, escalation_id } of family.values()) {
    // A redemption may open an escalation of its own.
    if (id !== first.id && outcome !== "ALLOW" && escalation_id !== id) continue;
    for (const later of await sql.all(decisionsFrom, { id, from })) family.set(later.id, later);
  }

  const records: StoredRecord[] = [];
  for (const decision of family.values()) {
    const { id, position, escalation_id } = decision;
    if (escalation_id === id) records.push(...(await reviewsOf(sql, decision)));
    records.push(await recordAt(sql, { position }));
    for (const report of await sql.list("reports", { decision_id: id })) {
      records.push(await recordAt(sql, { position: report.position }));
    }
  }
  return oldestFirst(records);
}

async function reviewsOf(sql: Sql, { id, position }: DecisionRow): Promise<StoredRecord[]> {
  return (await mentioning(sql, "decisionId", id, position)).filter(({ entry }) => entry.kind === "actionReviewed");
}

/** A delegation and all its parents, since the withdrawal of any link ends it. */
async function delegationRecords(sql: Sql, id: string): Promise<StoredRecord[]> {
  const records: StoredRecord[] = [];
  const chain = new Set([id]);
  for (const each of chain) {
    const link = await sql.find("delegations", { id: each });
    if (!link) break;
    records.push(await recordAt(sql, { position: link.position }));
    if (link.withdrawn_entry) records.push(await recordAt(sql, { digest: link.withdrawn_entry }));
    if (link.parent_id) chain.add(link.parent_id);
  }
  return oldestFirst(records);
}

async function recordAt(sql: Sql, key: { position: number } | { digest: string }): Promise<StoredRecord> {
  const row = await sql.find("entries", key);
  if (!row) throw new LedgerFault(`the entry ${Object.values(key)[0]} is missing`);
  return openRecord(row);
}

const oldestFirst = (records: StoredRecord[]): StoredRecord[] => records.sort((a, b) => a.entry.index - b.entry.index);
