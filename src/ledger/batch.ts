import { equalBytes } from "@noble/curves/utils.js";
import { signCheckpoint } from "../crypto/checkpoint.js";
import { randomSalt } from "../crypto/digest.js";
import { canonicalJson } from "../crypto/json.js";
import type { Signer } from "../crypto/keys.js";
import { Frontier, leafHash, type TreeHead } from "../crypto/merkle.js";
import { sha256Hex } from "../crypto/sha256.js";
import { timestamp } from "../crypto/time.js";
import { ENTRY_FORMAT, type EntryFields, type EntryKind } from "../evidence/entries.js";
import type { Pruned } from "../store/replies.js";
import type { HeadRow } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";
import type { Batch } from "../store/writer.js";
import { abbreviate } from "./abbreviations.js";
import type { LedgerRecord, NewDetail } from "./details.js";
import type { Heads } from "./heads.js";
import { LedgerFault } from "./records.js";
import { type LedgerRules, project } from "./rules.js";
import { joinHashes, splitHashes } from "./tree.js";

/** A signed request, as RFC 8785 text. */
export interface KeptRequest {
  text: string;
  digest: string;
}

interface BatchContext {
  heads: Heads;
  signer: Signer;
  rules: LedgerRules;
}

/** An update that changes nothing takes the write lock on both databases. */
const lockHead = prepared((db) => db.updateTable("head").set({ id: 1 }).returningAll());

const lastPosition = prepared((db) => db.selectFrom("entries").select("position").orderBy("position", "desc").limit(1));

/** One transaction's run of entries, from the locked head to a new signed checkpoint. */
export class LedgerBatch implements Batch {
  #signed: { checkpoint: string; tree: TreeHead } | undefined;
  readonly #head: HeadRow;

  private constructor(
    readonly sql: Sql,
    private readonly stored: HeadRow,
    /** Absent when the stored head is not one that this gate signed. Such a head is extended, but never signed. */
    private readonly frontier: Frontier | undefined,
    private readonly context: BatchContext,
  ) {
    this.#head = { ...stored };
  }

  static async begin(sql: Sql, context: BatchContext): Promise<LedgerBatch> {
    const head = await sql.first(lockHead, {});
    if (!head) throw new LedgerFault("the ledger has no head");
    try {
      const frontier = new Frontier(head.size, splitHashes(head.frontier));
      if (!equalBytes(frontier.head().root, (await context.heads.openLatest(head)).root)) {
        throw new LedgerFault("the tree's edge is not the one that the checkpoint signs");
      }
      return new LedgerBatch(sql, head, frontier, context);
    } catch (error) {
      if (!(error instanceof LedgerFault)) throw error;
      await context.heads.refuseIfRetired(sql, head);
      const batch = new LedgerBatch(sql, head, undefined, context);
      batch.#head.size = Math.max(head.size, ((await sql.first(lastPosition, {}))?.position ?? -1) + 1);
      batch.fault ??= error.message;
      return batch;
    }
  }

  get fault(): string | null {
    return this.#head.fault;
  }

  /** Under a head that the gate cannot sign, a fault cannot be lifted: the rest of the batch would be let through. */
  set fault(fault: string | null) {
    if (fault !== null || this.frontier) this.#head.fault = fault;
  }

  get pruned(): Pruned {
    return { until: this.#head.pruned_until, givenBy: this.#head.pruned_given_by };
  }

  notePruned({ until, givenBy }: Pruned): void {
    this.#head.pruned_until = Math.max(this.#head.pruned_until, until);
    this.#head.pruned_given_by = Math.max(this.#head.pruned_given_by, givenBy);
  }

  /** Appends an entry, and makes the change of state that follows from it. */
  async append<Kind extends EntryKind>(
    event: { kind: Kind; fields: EntryFields[Kind]; detail: NewDetail<Kind> },
    now: number,
    request?: KeptRequest,
  ): Promise<LedgerRecord<Kind>> {
    const { size: index, digest: previous } = this.#head;
    const detail = { salt: randomSalt(), request: request?.digest ?? null, ...event.detail };
    const detailText = canonicalJson(detail);
    const header = { format: ENTRY_FORMAT, index, previous, at: timestamp(now), commitment: sha256Hex(detailText) };
    const entry = { kind: event.kind, ...event.fields, ...header };
    const text = canonicalJson(entry);
    const record = { digest: sha256Hex(text), entry, detail } as LedgerRecord<Kind>;

    const leaf = leafHash(text);
    await this.sql.insert("entries", {
      position: index,
      digest: record.digest,
      subtrees: joinHashes(this.frontier?.append(leaf) ?? [leaf]),
      entry: text,
      detail: abbreviate(detailText, { entry }),
      request: request ? abbreviate(request.text, { entry, detail }) : null,
    });
    this.#head.size = index + 1;
    this.#head.digest = record.digest;
    await project(this.context.rules, this.sql, record);
    return record;
  }

  async seal(): Promise<void> {
    const { id, ...head } = this.#head;
    if (this.frontier && (head.size > this.stored.size || head.checkpoint === null)) {
      const tree = this.frontier.head();
      const { signer, heads } = this.context;
      this.#signed = { tree, checkpoint: await signCheckpoint(tree, signer, heads.keys.first) };
      head.checkpoint = this.#signed.checkpoint;
      head.frontier = joinHashes(this.frontier.hashes);
    }
    await this.sql.update("head", { id }, head);
  }

  committed(): void {
    if (this.#signed) this.context.heads.remember(this.#signed.checkpoint, this.#signed.tree);
  }
}
