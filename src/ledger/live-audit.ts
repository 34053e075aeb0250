import type { KeyHistory } from "../crypto/key-history.js";
import { inSnapshot } from "../store/snapshot.js";
import type { Sql } from "../store/sql.js";
import { openReadOnly, type Store } from "../store/store.js";
import { type Pause, RebuiltState } from "./audit/state.js";
import { type AuditReport, unsound } from "./audit.js";
import { readHead, signedTree } from "./checkpoints.js";
import { readKeys } from "./keys.js";
import { LedgerFault } from "./records.js";
import type { LedgerRules } from "./rules.js";
import { Chain, walkLedger } from "./walk.js";

export interface LiveAuditOptions {
  /** As the gate read them when it started. */
  keys: KeyHistory;
  rules: LedgerRules;
  pause: Pause;
}

/**
 * A serving gate's audit of itself: the entries are those that it signed, and the tables follow from them.
 * It does not check signed requests again, since the gate did that before it signed their entries.
 */
export async function auditLive(store: Store, { keys: known, rules, pause }: LiveAuditOptions): Promise<AuditReport> {
  const keys = await withLaterChanges(store.reads, known);
  const state = await RebuiltState.open(keys, rules, store.reads);
  const chain = new Chain(keys);
  const catchUp = async (sql: Sql): Promise<void> => {
    const head = await readHead(sql);
    for await (const records of walkLedger(sql, head, await signedTree(head.checkpoint, keys), chain)) {
      for (const record of records) {
        await state.replay(record);
        await pause();
      }
    }
  };
  try {
    // A database cannot reclaim space while a snapshot is open. Entries never change, so most are read without one.
    await catchUp(store.reads);
    const reader = await openReadOnly(store.location);
    await inSnapshot(reader.sql, async (snapshot) => {
      await catchUp(snapshot);
      await state.compareWith(snapshot, pause);
    }).finally(reader.close);
    return { sound: true, size: chain.size };
  } catch (error) {
    return unsound(error, chain.size);
  } finally {
    await state.close();
  }
}

/** On PostgreSQL, a commitment may have been recorded while this server ran. */
async function withLaterChanges(sql: Sql, known: KeyHistory): Promise<KeyHistory> {
  try {
    const stored = await readKeys(sql, known.current);
    return stored.changes.length > known.changes.length ? stored : known;
  } catch (error) {
    // Comparing the tables with the entries reports the damage.
    if (error instanceof LedgerFault) return known;
    throw error;
  }
}
