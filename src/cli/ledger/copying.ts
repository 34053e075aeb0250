import { existsSync } from "node:fs";
import { cp, mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Document, parseDocument } from "yaml";
import type { AuditOptions } from "../../ledger/audit.js";
import { readHead } from "../../ledger/checkpoints.js";
import { readTextFile } from "../../policy/text-file.js";
import { pathsOf } from "../../server/home.js";
import { copyStore } from "../../store/copy.js";
import type { Sql } from "../../store/sql.js";
import { isPostgres, openAlone } from "../../store/store.js";
import { progressBar } from "../output.js";
import { requireSound } from "./auditing.js";

export interface LedgerCopy extends Omit<AuditOptions, "rules"> {
  /** How an error names the copy. */
  what: string;
  /** Runs on the copy once it is committed. */
  finish?(copy: Sql): Promise<void>;
}

/** Fills an empty database from a snapshot, and commits only if the copy passes a full audit. */
export async function copyAudited(snapshot: Sql, location: string, options: LedgerCopy): Promise<void> {
  const { size } = await readHead(snapshot);
  if (!isPostgres(location)) await mkdir(dirname(location), { recursive: true, mode: 0o700 });
  const { sql: target, close } = await openAlone(location);
  const bar = progressBar("Copying");
  try {
    await copyStore(snapshot, target, {
      onProgress: (done) => bar.update(done, size),
      check(copy) {
        bar.stop();
        return requireSound(options.what, copy, options);
      },
    });
    await options.finish?.(target);
  } finally {
    bar.stop();
    await close();
  }
}

/** Copies those of `names` that one home has and the other lacks, and returns them. */
export async function copyMissing(from: string, to: string, names: string[]): Promise<string[]> {
  const missing = names.filter((name) => existsSync(join(from, name)) && !existsSync(join(to, name)));
  for (const name of missing) {
    await mkdir(dirname(join(to, name)), { recursive: true, mode: 0o700 });
    await cp(join(from, name), join(to, name), { recursive: true, dereference: true });
  }
  return missing;
}

/** gate.yaml, for a change that keeps its comments. */
export async function editableSettings(home: string): Promise<Document> {
  const { settings } = pathsOf(home);
  return parseDocument(existsSync(settings) ? await readTextFile(settings) : "");
}
