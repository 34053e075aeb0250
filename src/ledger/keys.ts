import { digest } from "../crypto/digest.js";
import { type KeyChange, KeyHistory, KeyHistoryError } from "../crypto/key-history.js";
import { verifyWithSodium } from "../crypto/sodium.js";
import type { Entry } from "../evidence/entries.js";
import type { KeyChangeRow } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";
import { LedgerFault } from "./records.js";

const keyChanges = prepared((db) => db.selectFrom("key_changes").selectAll().orderBy("position"));

export function keyChangeRows(sql: Sql): Promise<KeyChangeRow[]> {
  return sql.all(keyChanges, {});
}

/** The ledger's key history, verified. `gate` is any DID that the gate has had. */
export async function readKeys(sql: Sql, gate: string): Promise<KeyHistory> {
  const changes = (await keyChangeRows(sql)).map(({ change, position }) => {
    try {
      return JSON.parse(change);
    } catch {
      throw new LedgerFault("its row in key_changes is not JSON", position);
    }
  });
  return openKeys(changes, gate);
}

export async function openKeys(changes: unknown, gate: string): Promise<KeyHistory> {
  try {
    return await KeyHistory.open(changes, gate, verifyWithSodium);
  } catch (error) {
    throw error instanceof KeyHistoryError ? new LedgerFault(`the key history does not hold: ${error.message}`) : error;
  }
}

/** A retired key can sign a whole ledger that stops before its succession, or leaves out a commitment. */
export function checkHoldsSeen({ changes }: KeyHistory, seen: readonly KeyChange[] = []): void {
  const index = seen.findIndex((change, i) => digest(change) !== digest(changes[i] ?? null));
  if (index < 0) return;
  const cause = changes[index]
    ? "it records another in its place"
    : "it is an older copy, or was made with an earlier key";
  throw new LedgerFault(`the ledger lacks the key change of ${seen[index]?.at} that was seen before: ${cause}`);
}

/** Each change of the history is recorded at the very place in the ledger that it names, and no other is recorded. */
export function checkAgainstKeys(entry: Entry, keys: KeyHistory): void {
  const change = keys.changes.find(({ ledger }) => ledger.size === entry.index);
  const recorded = entry.kind === "keyChanged" ? (entry.change ?? null) : undefined;
  if (!change && recorded === undefined) return;
  if (change && recorded && digest(recorded) === digest(change) && change.ledger.head === entry.previous) return;
  throw new LedgerFault("it does not agree with the key history", entry.index);
}
