import { existsSync } from "node:fs";
import { InvalidArgumentError, Option } from "commander";
import { readKeyFile } from "../../crypto/key-file.js";
import { ed25519KeyOf } from "../../crypto/keys.js";
import { type AuditOptions, type AuditReport, auditLedger } from "../../ledger/audit.js";
import { ownerOf, pathsOf } from "../../server/home.js";
import type { Sql } from "../../store/sql.js";
import { progressBar } from "../output.js";

export const gateOption = (description: string): Option =>
  new Option("--gate <did>", description).argParser((text) => {
    if (ed25519KeyOf(text.trim())) return text.trim();
    throw new InvalidArgumentError("A gate's DID is a whole did:key:z6Mk….");
  });

export interface Identity {
  gate: string;
  gateFrom: "--gate" | "keys/gate.json" | "the ledger itself";
}

/** Whose ledger this must be, from the most independent source at hand. */
export async function identify(home: string, sql: Sql, given?: string): Promise<Identity> {
  const { gateKey } = pathsOf(home);
  if (given) return { gate: given, gateFrom: "--gate" };
  if (existsSync(gateKey)) return { gate: (await readKeyFile(gateKey)).did, gateFrom: "keys/gate.json" };
  return { gate: (await ownerOf(sql)) ?? "", gateFrom: "the ledger itself" };
}

export async function auditWithProgress(sql: Sql, options: AuditOptions): Promise<AuditReport> {
  const bar = progressBar("Auditing");
  return auditLedger(sql, { ...options, onProgress: bar.update }).finally(bar.stop);
}
