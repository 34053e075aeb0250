import { type BigIntStats, statSync } from "node:fs";
import type Database from "better-sqlite3";
import { StoreError } from "./sql.js";

const stat = (path: string): BigIntStats | undefined => statSync(path, { bigint: true, throwIfNoEntry: false });

const identityOf = (stats: BigIntStats | undefined): string => `${stats?.dev} ${stats?.ino}`;

/** Watches the SQLite file of a running gate for what other programs do to it. */
export class LedgerFile {
  readonly #path: string;
  readonly #identity: string;
  readonly #dataVersion: Database.Statement;
  readonly #ledgerSize: Database.Statement;
  #seen: { version: unknown; modified?: bigint; size: number };
  #edited = false;
  #lost: StoreError | undefined;

  /** The connection has its tables, and its write-ahead log is open. */
  constructor(connection: Database.Database) {
    this.#path = connection.name;
    this.#dataVersion = connection.prepare("pragma data_version").pluck();
    this.#ledgerSize = connection.prepare("select size from head").pluck();
    const { identity, modified } = this.#stat();
    this.#identity = identity;
    this.#seen = { version: this.#dataVersion.get(), modified, size: this.#size() };
  }

  /** SQLite would go on reading and writing a deleted file. Costs nothing, so every statement can ask. */
  refuseIfLost(): void {
    if (this.#lost) throw this.#lost;
  }

  /** Throws, from then on, once the file or its log has been deleted or replaced. */
  check(): void {
    const modified = this.#checkInPlace();
    // It changes only when another connection commits. The time also shows a file that was copied over this one.
    const version = this.#dataVersion.get();
    if (version === this.#seen.version && modified === this.#seen.modified) return;
    const size = this.#size();
    // If the ledger grew, the writer was another server. A head that the gate's key did not sign is a fault anyway.
    this.#edited ||= size <= this.#seen.size;
    this.#seen = { version, modified, size };
  }

  /** For after the gate's own commit, and before it is acknowledged. */
  checkAfterCommit(): void {
    this.#seen = { version: this.#seen.version, modified: this.#checkInPlace(), size: this.#size() };
  }

  /** Whether another program has written to the file since this was last asked. */
  wasEdited(): boolean {
    this.check();
    const edited = this.#edited;
    this.#edited = false;
    return edited;
  }

  #checkInPlace(): bigint | undefined {
    const { identity, modified } = this.#stat();
    if (identity !== this.#identity) {
      this.#lost ??= new StoreError(`${this.#path} or its log was deleted or replaced; see docs/recovery.md`);
    }
    this.refuseIfLost();
    return modified;
  }

  #stat(): { identity: string; modified?: bigint } {
    const [file, log] = [stat(this.#path), stat(`${this.#path}-wal`)];
    return { identity: `${identityOf(file)} ${identityOf(log)}`, modified: file?.mtimeNs };
  }

  #size(): number {
    return this.#ledgerSize.get() as number;
  }
}
