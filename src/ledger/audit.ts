import { openCheckpoint } from "../crypto/checkpoint.js";
import { Frontier, type TreeHead, verifyConsistency } from "../crypto/merkle.js";
import { NoteError } from "../crypto/signed-note.js";
import { verifyWithSodium } from "../crypto/sodium.js";
import type { HeadRow } from "../store/schema.js";
import { fileDamage, inSnapshot, isDamage } from "../store/snapshot.js";
import { prepared, type Sql } from "../store/sql.js";
import { RequestAudit } from "./audit/requests.js";
import { RebuiltState } from "./audit/state.js";
import { LedgerFault } from "./records.js";
import { consistencyProof } from "./tree.js";
import { UNSIGNED, walkLedger } from "./walk.js";

export interface AuditOptions {
  /** The DID whose ledger this must be. */
  gate: string;
  /** The text of a checkpoint saved earlier, which the ledger must extend. */
  since?: string;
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
      const head = await snapshot.find("head", { id: 1 });
      if (!head) throw new LedgerFault("the ledger has no head");
      size = head.size;
      await checkLedger(snapshot, head, options);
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

async function checkLedger(sql: Sql, head: HeadRow, options: AuditOptions): Promise<void> {
  const signed = await signedTree(head, options.gate);
  const state = await RebuiltState.open();
  try {
    await checkEntries(sql, head, signed, state, options);
    await checkNothingOutside(sql, signed);
    if (options.since !== undefined) await checkExtends(sql, signed, await savedTree(options.since, options.gate));
    await state.compareWith(sql);
  } finally {
    await state.close();
  }
  const finding = await fileDamage(sql);
  if (finding) throw new LedgerFault(damaged(finding));
}

export async function signedTree({ checkpoint }: Pick<HeadRow, "checkpoint">, gate: string): Promise<TreeHead> {
  return checkpoint === null ? new Frontier().head() : open("the ledger's checkpoint", checkpoint, gate);
}

const savedTree = (checkpoint: string, gate: string): Promise<TreeHead> =>
  open("the saved checkpoint", checkpoint, gate);

async function open(what: string, checkpoint: string, gate: string): Promise<TreeHead> {
  try {
    return await openCheckpoint(checkpoint, gate, verifyWithSodium);
  } catch (error) {
    throw error instanceof NoteError ? new LedgerFault(`${what} does not hold: ${error.message}`) : error;
  }
}

async function checkEntries(
  sql: Sql,
  head: HeadRow,
  signed: TreeHead,
  state: RebuiltState,
  { gate, onProgress }: AuditOptions,
): Promise<void> {
  const requests = await RequestAudit.open(gate, state.sql);
  let done = 0;
  for await (const records of walkLedger(sql, head, signed)) {
    for (const record of records) {
      await blaming(record.entry.index, () => requests.check(record).then(() => state.apply(record)));
    }
    done += records.length;
    onProgress?.(done, signed.size);
  }
}

/** Until the walk ends, an entry may be a forgery of any shape. One that lacks a field is at fault, not the audit. */
async function blaming(position: number, check: () => Promise<void>): Promise<void> {
  try {
    await check();
  } catch (error) {
    const { code, message, cause } = error as NodeJS.ErrnoException;
    const brokeConstraint = (cause as NodeJS.ErrnoException | undefined)?.code?.startsWith("SQLITE_CONSTRAINT");
    if (code !== undefined && !brokeConstraint) throw error;
    throw new LedgerFault(`it cannot follow from the entries before it (${message})`, position);
  }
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

async function checkExtends(sql: Sql, signed: TreeHead, saved: TreeHead): Promise<void> {
  if (saved.size > signed.size) {
    throw new LedgerFault(
      `the ledger was cut short or rolled back: it has ${signed.size} entries, and the saved checkpoint signs ${saved.size}`,
    );
  }
  if (saved.size > 0 && !verifyConsistency(saved, signed, await consistencyProof(sql, saved.size, signed.size))) {
    throw new LedgerFault(
      `the ledger has forked: its first ${saved.size} entries are not those of the saved checkpoint`,
    );
  }
}
