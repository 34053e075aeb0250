import type { KeyChange } from "../crypto/key-history.js";
import type { TreeHead } from "../crypto/merkle.js";
import type { HeadRow } from "../store/schema.js";
import { fileDamage, inSnapshot, isDamage } from "../store/snapshot.js";
import { prepared, type Sql } from "../store/sql.js";
import { RebuiltState } from "./audit/state.js";
import { checkExtends, readHead, savedTree, signedTree } from "./checkpoints.js";
import { checkHoldsSeen, readKeys } from "./keys.js";
import { LedgerFault } from "./records.js";
import type { LedgerRules } from "./rules.js";
import { Chain, UNSIGNED, walkLedger } from "./walk.js";

export interface AuditOptions {
  /** Whose ledger this must be: any DID that the gate has had. */
  gate: string;
  rules: LedgerRules;
  /** The text of a checkpoint saved earlier, which the ledger must extend. */
  since?: string;
  /** Key changes that were seen earlier, which the ledger must hold. */
  keyHistory?: readonly KeyChange[];
  onProgress?(done: number, total: number): void;
}

export interface AuditReport {
  sound: boolean;
  /** How many entries the ledger claims to hold. */
  size: number;
  /** The first thing found wrong. */
  problem?: string;
  /** The entry at fault, when the problem lies with one. */
  position?: number;
}

/** Verifies a whole ledger in one snapshot, with no secret. Rejects only when it could not find out. */
export async function auditLedger(sql: Sql, options: AuditOptions): Promise<AuditReport> {
  let size = 0;
  try {
    await inSnapshot(sql, async (snapshot) => {
      const head = await readHead(snapshot);
      size = head.size;
      await checkLedger(snapshot, options, head);
    });
    return { sound: true, size };
  } catch (error) {
    return unsound(error, size);
  }
}

/** The report for an error that shows a ledger to be broken. Any other error is thrown again. */
export function unsound(error: unknown, size = 0): AuditReport {
  if (error instanceof LedgerFault) return { sound: false, size, problem: error.message, position: error.position };
  if (isDamage(error)) return { sound: false, size, problem: damaged((error as Error).message) };
  throw error;
}

const damaged = (finding: string): string => `the ledger is damaged or absent (${finding})`;

async function checkLedger(sql: Sql, options: AuditOptions, head: HeadRow): Promise<void> {
  const { gate, rules, since, keyHistory, onProgress } = options;
  const keys = await readKeys(sql, gate);
  checkHoldsSeen(keys, keyHistory);
  const signed = await signedTree(head.checkpoint, keys);
  const state = await RebuiltState.open(keys, rules, sql);
  try {
    for await (const records of walkLedger(sql, head, signed, new Chain(keys))) {
      for (const record of records) await state.apply(record);
      onProgress?.(state.size, signed.size);
    }
    await checkNothingOutside(sql, signed);
    if (since !== undefined) await checkExtends(sql, signed, await savedTree(since, keys));
    await state.compareWith(sql);
  } finally {
    await state.close();
  }
  const finding = await fileDamage(sql);
  if (finding) throw new LedgerFault(damaged(finding));
}

const outside = prepared((db, { size }: TreeHead) =>
  db
    .selectFrom("entries")
    .select((row) => row.fn.min("position").as("position"))
    .where((row) => row("position", "<", 0).or("position", ">=", size)),
);

async function checkNothingOutside(sql: Sql, signed: TreeHead): Promise<void> {
  const position = (await sql.first(outside, signed))?.position ?? undefined;
  if (position !== undefined) throw new LedgerFault(UNSIGNED, position);
}
