import type { TreeHead } from "../../crypto/merkle.js";
import type { Entry } from "../../evidence/entries.js";
import { extendsTree, readHead, signedTree } from "../../ledger/checkpoints.js";
import { readKeys } from "../../ledger/keys.js";
import { LedgerFault, openRecord } from "../../ledger/records.js";
import { prepared, type Sql } from "../../store/sql.js";

/** What putting a backup in a ledger's place would undo. */
export interface Losses {
  /** False when the ledger has entries that the backup lacks. */
  covered: boolean;
  /** Revocations, withdrawals and unlifted suspensions among those. What they ended would be in force again. */
  endings: Entry[];
}

const PATTERNS = [
  '%"kind":"credentialEnded"%',
  '%"cause":"revoked"%',
  '%"kind":"delegationWithdrawn"%',
  '%"decision":"withdraw"%',
  '%"kind":"authoritySuspended"%',
  '%"kind":"authorityResumed"%',
];

const endingsAndResumptions = prepared((db) =>
  db
    .selectFrom("entries")
    .select(["position", "digest"])
    .where((row) => row.or(PATTERNS.map((pattern) => row("entry", "like", pattern))))
    .orderBy("position"),
);

/** Compares a ledger with a backup. The ledger may be damaged, so entries that cannot be read are skipped. */
export async function lossesOf(ledger: Sql, backup: Sql, backupTree: TreeHead, gate: string): Promise<Losses> {
  const lost: Entry[] = [];
  for (const { position, digest } of await ledger.all(endingsAndResumptions, {})) {
    if (await backup.find("entries", { digest })) continue;
    const row = await ledger.find("entries", { position });
    const record = row && (await unlessFaulty(async () => openRecord(row)));
    if (record) lost.push(record.entry);
  }
  const signed = await unlessFaulty(async () =>
    signedTree((await readHead(ledger)).checkpoint, await readKeys(ledger, gate)),
  );
  const covered = lost.length === 0 && (!signed || (await extendsTree(backup, backupTree, signed)));
  return { covered, endings: withoutLifted(lost) };
}

/** Drops each resumption, with the earlier suspensions that it lifted. `entries` are oldest first. */
function withoutLifted(entries: Entry[]): Entry[] {
  let kept: Entry[] = [];
  for (const entry of entries) {
    if (entry.kind !== "authorityResumed") kept.push(entry);
    else kept = kept.filter((earlier) => !lifts(entry, earlier));
  }
  return kept;
}

const lifts = ({ policy, agent }: Entry<"authorityResumed">, earlier: Entry): boolean =>
  earlier.kind === "authoritySuspended" && earlier.policy === policy && earlier.agent === agent;

function unlessFaulty<Result>(read: () => Promise<Result>): Promise<Result | undefined> {
  return read().catch((error: unknown) => (error instanceof LedgerFault ? undefined : Promise.reject(error)));
}
