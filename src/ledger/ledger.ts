import { base64 } from "@scure/base";
import { KeyHistory } from "../crypto/key-history.js";
import type { Signer, VerifySignature } from "../crypto/keys.js";
import { leafHash, verifyInclusion } from "../crypto/merkle.js";
import type { Clock } from "../crypto/time.js";
import type { EntryFields, EntryKind, ProvenEntry } from "../evidence/entries.js";
import type { ReadAhead } from "../store/batch-sql.js";
import { type Pruned, pruneReplies } from "../store/replies.js";
import type { HeadRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";
import type { Store } from "../store/store.js";
import { type Priority, Writer } from "../store/writer.js";
import { type KeptRequest, LedgerBatch } from "./batch.js";
import type { LedgerRecord, NewDetail, NewEntry } from "./details.js";
import { Heads } from "./heads.js";
import { LedgerFault, type StoredRecord } from "./records.js";
import type { LedgerRules } from "./rules.js";
import { inclusionProofs } from "./tree.js";

/** One request's part of a write. All of it is durable, or none. */
export interface Transaction {
  sql: Sql;
  now: number;
  /** While there is one, nothing may be issued or allowed. */
  fault: string | null;
  pruned: Pruned;
  record<Kind extends EntryKind>(
    kind: Kind,
    fields: EntryFields[Kind],
    detail: NewDetail<Kind>,
  ): Promise<LedgerRecord<Kind>>;
}

export interface Job<Result> {
  (transaction: Transaction): Promise<Result>;
  readAhead?: ReadAhead;
}

export function withReadAhead<Result>(readAhead: ReadAhead, job: Job<Result>): Job<Result> {
  return Object.assign(job, { readAhead });
}

/** May throw to refuse an entry, or record others that must come first. `request` is the signed request's text. */
export type BeforeEntry = (
  entry: NewEntry,
  request: string | null,
  transaction: Pick<Transaction, "sql" | "record">,
) => Promise<void>;

export interface LedgerOptions {
  store: Store;
  rules: LedgerRules;
  signer: Signer;
  /** Default: the signer is the only key that the gate has had. */
  keys?: KeyHistory;
  verifySignature: VerifySignature;
  clock: Clock;
  beforeEntry?: BeforeEntry;
}

export class Ledger {
  /** Sees only what is committed. */
  readonly sql: Sql;
  readonly keys: KeyHistory;
  readonly #heads: Heads;
  readonly #writer: Writer<LedgerBatch>;
  readonly #clock: Clock;
  readonly #beforeEntry: BeforeEntry | undefined;
  /** A fault that this process found. It holds even when the database will not keep it. */
  #fault: string | null = null;
  #sharedFault: string | null = null;

  constructor({
    store,
    rules,
    signer,
    keys = KeyHistory.of(signer.did),
    verifySignature,
    clock,
    beforeEntry,
  }: LedgerOptions) {
    this.keys = keys;
    this.sql = store.reads;
    this.#clock = clock;
    this.#beforeEntry = beforeEntry;
    this.#heads = new Heads(keys, verifySignature);
    this.#writer = new Writer(store, (sql) => LedgerBatch.begin(sql, { heads: this.#heads, signer, rules }));
  }

  /** Resolves once the job's work is durable. `request` is stored with each entry that the job records. */
  write<Result>(job: Job<Result>, request?: KeptRequest, priority?: Priority): Promise<Result> {
    return this.#writer.write(
      (batch) => {
        const now = this.#clock();
        this.#sharedFault = batch.fault;
        const unasked: Transaction["record"] = (kind, fields, detail) => batch.append({ kind, fields, detail }, now);
        return job({
          sql: batch.sql,
          now,
          fault: this.fault,
          pruned: batch.pruned,
          record: async (kind, fields, detail) => {
            const entry = { kind, fields, detail };
            await this.#beforeEntry?.(entry as NewEntry, request?.text ?? null, { sql: batch.sql, record: unasked });
            return batch.append(entry, now, request);
          },
        });
      },
      priority,
      job.readAhead,
    );
  }

  /** Removes some old replies, and notes in the head how far that has gone. */
  prune(before: number): Promise<void> {
    return this.#writer.write(async (batch) => batch.notePruned(await pruneReplies(batch.sql, before)));
  }

  /** Stops issuance and allowing on every server that shares the ledger; null lets them go on. */
  async setFault(fault: string | null): Promise<void> {
    this.#fault = fault;
    await this.#writer.write(async (batch) => {
      batch.fault = fault;
      this.#sharedFault = batch.fault;
    }, "urgent");
  }

  /** As of this server's last look at the head, so that asking costs nothing. */
  get fault(): string | null {
    return this.#fault ?? this.#sharedFault;
  }

  get waitingWrites(): number {
    return this.#writer.waiting;
  }

  get isWriterStuck(): boolean {
    return this.#writer.isStuck;
  }

  idle(): Promise<void> {
    return this.#writer.idle();
  }

  async head(): Promise<HeadRow> {
    const head = await this.sql.find("head", { id: 1 });
    if (!head) throw new LedgerFault("the ledger has no head");
    await this.#heads.refuseIfRetired(this.sql, head);
    this.#sharedFault = head.fault;
    return { ...head, fault: this.fault };
  }

  /** Proves records under the current checkpoint. Throws a {@link LedgerFault} rather than give a proof that fails. */
  async prove(records: readonly StoredRecord[]): Promise<{ proven: ProvenEntry[]; fault: string | null }> {
    const head = await this.head();
    const tree = await this.#heads.open(head);
    const paths = await inclusionProofs(
      this.sql,
      records.map(({ entry }) => entry.index),
      tree.size,
    );
    const proven = records.map(({ entry, text }, i) => {
      const path = paths[i] ?? [];
      if (!verifyInclusion(leafHash(text.entry), entry.index, path, tree)) {
        throw new LedgerFault("it is not included under the signed checkpoint", entry.index);
      }
      return { entry, index: entry.index, inclusion: path.map(base64.encode), checkpoint: head.checkpoint ?? "" };
    });
    return { proven, fault: head.fault };
  }
}
