import { existsSync } from "node:fs";
import { readKeyFile } from "../../crypto/key-file.js";
import { type AuditOptions, type AuditReport, auditLedger } from "../../ledger/audit.js";
import { readKeys } from "../../ledger/keys.js";
import { LedgerFault } from "../../ledger/records.js";
import { ownerOf, pathsOf } from "../../server/home.js";
import { LEDGER_RULES } from "../../server/ledger-rules.js";
import { isDamage } from "../../store/snapshot.js";
import type { Sql } from "../../store/sql.js";
import { bad, type Line, progressBar } from "../output.js";

export interface Identity {
  gate: string;
  gateFrom: "--gate" | "keys/gate.json" | "the ledger itself";
}

/** The DID that the ledger must belong to, from the most independent source available. */
export async function identify(home: string, sql: Sql, given?: string): Promise<Identity> {
  const { gateKey } = pathsOf(home);
  if (given) return { gate: given, gateFrom: "--gate" };
  if (existsSync(gateKey)) {
    const { did } = await readKeyFile(gateKey);
    return { gate: await firstDid(sql, did), gateFrom: "keys/gate.json" };
  }
  return { gate: (await ownerOf(sql)) ?? "", gateFrom: "the ledger itself" };
}

/** The DID that names the gate which has had this key. Whatever is wrong with its history is for the audit to report. */
async function firstDid(sql: Sql, did: string): Promise<string> {
  try {
    return (await readKeys(sql, did)).first;
  } catch (error) {
    if (error instanceof LedgerFault || isDamage(error)) return did;
    throw error;
  }
}

export async function auditWithProgress(sql: Sql, options: Omit<AuditOptions, "rules">): Promise<AuditReport> {
  const bar = progressBar("Auditing");
  return auditLedger(sql, { ...options, rules: LEDGER_RULES, onProgress: bar.update }).finally(bar.stop);
}

/** Returns the ledger's size. `what` names it in the error. */
export async function requireSound(what: string, sql: Sql, options: Omit<AuditOptions, "rules">): Promise<number> {
  const { sound, size, problem = "" } = await auditWithProgress(sql, options);
  if (!sound) throw new LedgerFault(`${what} does not pass its audit: ${oneLine(problem)}`);
  return size;
}

/** Keeps stored text on one line, so that it cannot imitate the command's own output. */
export const oneLine = (text: string): string => text.replaceAll("\n", "\\n");

export const notSound = ({ problem = "" }: AuditReport): Line => [bad("Not sound"), `: ${oneLine(problem)}.`];
