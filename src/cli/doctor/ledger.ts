import { existsSync } from "node:fs";
import { sql as raw } from "kysely";
import { canonicalJson } from "../../crypto/json.js";
import { formatDuration, MINUTE } from "../../crypto/time.js";
import type { PolicyFile } from "../../gate/policies.js";
import type { Settings } from "../../gate/settings.js";
import { readHead, signedTree } from "../../ledger/checkpoints.js";
import { readKeys } from "../../ledger/keys.js";
import { openRecord } from "../../ledger/records.js";
import { placeOf } from "../../policy/problems.js";
import { pathsOf } from "../../server/home.js";
import { guarded } from "../../store/snapshot.js";
import { prepared, type Sql } from "../../store/sql.js";
import { identify, oneLine } from "../ledger/auditing.js";
import { error, type Note, ok, warning } from "./finding.js";
import { givenUpNotes } from "./hooks.js";
import { keyNotes } from "./keys.js";

interface Examination {
  home: string;
  settings: Settings;
  policies: PolicyFile[];
  now: number;
}

export async function examineLedger(sql: Sql, { home, settings, policies, now }: Examination): Promise<Note[]> {
  return [
    ...(await headNotes(sql, home, now)),
    ...(await publicationNotes(sql, policies)),
    ...(await outboxNotes(sql)),
    ...(await givenUpNotes(sql, settings)),
    ...(sql.dialect === "postgres" ? await durabilityNotes(sql) : []),
  ];
}

async function headNotes(sql: Sql, home: string, now: number): Promise<Note[]> {
  const { gateKey } = pathsOf(home);
  const { gate } = await identify(home, sql);
  const { size, checkpoint, fault } = await readHead(sql);
  const keys = await readKeys(sql, gate);
  const signed = await signedTree(checkpoint, keys);
  const newest = await sql.find("entries", { position: size - 1 });
  const ahead = newest ? Date.parse(openRecord(newest).entry.at) - now : 0;
  const problems = [
    fault && error(`nothing is issued or allowed, because of a fault: ${oneLine(fault)}; see docs/recovery.md`),
    (signed.size !== size || (size > 0 && !newest)) &&
      error("the head is not the signed one; run: admission-gate audit"),
    checkpoint && !existsSync(gateKey) && error(`it belongs to ${gate}, but its key is missing; restore ${gateKey}`),
    ahead > MINUTE && warning(`its newest entry is ${formatDuration(ahead)} ahead of this machine's clock`),
  ].filter((note) => typeof note === "object" && note !== null);
  const where = sql.dialect === "postgres" ? "PostgreSQL" : "SQLite";
  const sound = ok(`${size} entries in ${where}, under the gate's checkpoint`);
  return [...(problems.length > 0 ? problems : [sound]), ...(await keyNotes(sql, home, keys, now))];
}

async function publicationNotes(sql: Sql, files: PolicyFile[]): Promise<Note[]> {
  const notes: Note[] = [];
  for (const { policy, at } of files) {
    const published = await sql.find("policies", { id: policy.id, version: policy.version });
    if (published && published.definition !== canonicalJson(policy.definition)) {
      notes.push(error(`${placeOf({ ...at, message: "" })} differs from what was published; raise the version`));
    }
  }
  return notes;
}

const failing = prepared((db) =>
  db
    .selectFrom("outbox")
    .select((row) => ["destination", row.fn.countAll<number>().as("count")])
    .where("due_at", "is not", null)
    .where("attempts", ">", 0)
    .groupBy("destination"),
);

async function outboxNotes(sql: Sql): Promise<Note[]> {
  const rows = await sql.all(failing, {});
  return rows.map(({ destination, count }) =>
    warning(`${destination} has not taken ${count} of the messages owed to it`),
  );
}

async function durabilityNotes({ db }: Sql): Promise<Note[]> {
  const { rows } = await guarded(raw<{ fsync: string }>`show fsync`.execute(db));
  return rows[0]?.fsync === "on"
    ? []
    : [warning("PostgreSQL runs with fsync off, so a power cut can lose acknowledged entries")];
}
