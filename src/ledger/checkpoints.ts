import { openEarlierCheckpoint, openPresentCheckpoint } from "../crypto/checkpoint-keys.js";
import type { KeyHistory } from "../crypto/key-history.js";
import { Frontier, type TreeHead, verifyConsistency } from "../crypto/merkle.js";
import { NoteError } from "../crypto/signed-note.js";
import { verifyWithSodium } from "../crypto/sodium.js";
import type { HeadRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";
import { LedgerFault } from "./records.js";
import { consistencyProof } from "./tree.js";

// Verifying checkpoints with the gate's public keys alone, as an auditor does.

export async function readHead(sql: Sql): Promise<HeadRow> {
  const head = await sql.find("head", { id: 1 });
  if (!head) throw new LedgerFault("the ledger has no head");
  return head;
}

/** True until a gate first starts on the database. */
export function isUnused({ checkpoint, size }: HeadRow): boolean {
  return checkpoint === null && size === 0;
}

/** A ledger has no checkpoint until its gate first starts. */
export async function signedTree(checkpoint: string | null, keys: KeyHistory): Promise<TreeHead> {
  if (checkpoint === null) return new Frontier().head();
  return opened("the ledger's checkpoint", openPresentCheckpoint(checkpoint, keys, verifyWithSodium));
}

export function savedTree(checkpoint: string, keys: KeyHistory): Promise<TreeHead> {
  return opened("the saved checkpoint", openEarlierCheckpoint(checkpoint, keys, verifyWithSodium));
}

async function opened(what: string, opening: Promise<TreeHead>): Promise<TreeHead> {
  try {
    return await opening;
  } catch (error) {
    throw error instanceof NoteError ? new LedgerFault(`${what} does not hold: ${error.message}`) : error;
  }
}

export async function extendsTree(sql: Sql, signed: TreeHead, saved: TreeHead): Promise<boolean> {
  if (saved.size === 0 || saved.size > signed.size) return saved.size === 0;
  return verifyConsistency(saved, signed, await consistencyProof(sql, saved.size, signed.size));
}

export async function checkExtends(sql: Sql, signed: TreeHead, saved: TreeHead): Promise<void> {
  if (!(await extendsTree(sql, signed, saved))) throw departure(signed, saved);
}

/** The fault of a ledger that does not extend a saved checkpoint. */
export function departure(signed: TreeHead, saved: TreeHead): LedgerFault {
  return new LedgerFault(
    saved.size > signed.size
      ? `the ledger was cut short or rolled back: it has ${signed.size} entries, and the saved checkpoint signs ${saved.size}`
      : `the ledger has forked: its first ${saved.size} entries are not those of the saved checkpoint`,
  );
}
