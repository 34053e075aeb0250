import { equalBytes } from "@noble/curves/utils.js";
import { namesCurrentKey, openPresentCheckpoint } from "../crypto/checkpoint-keys.js";
import type { KeyHistory } from "../crypto/key-history.js";
import type { VerifySignature } from "../crypto/keys.js";
import { Frontier, type TreeHead } from "../crypto/merkle.js";
import { NoteError } from "../crypto/signed-note.js";
import type { HeadRow } from "../store/schema.js";
import { type Sql, StoreError } from "../store/sql.js";
import { readKeys } from "./keys.js";
import { LedgerFault } from "./records.js";

type StoredHead = Pick<HeadRow, "size" | "checkpoint">;

/** The key was rotated while this server ran. Nothing is wrong with the ledger. */
export class KeyRetired extends StoreError {}

/** Decides whether a head read from the database is the gate's own. Whoever can write there must not get it signed. */
export class Heads {
  #latest: { checkpoint: string | null; tree: TreeHead } = { checkpoint: null, tree: new Frontier().head() };

  constructor(
    readonly keys: KeyHistory,
    private readonly verifySignature: VerifySignature,
  ) {}

  remember(checkpoint: string, tree: TreeHead): void {
    this.#latest = { checkpoint, tree };
  }

  async open({ size, checkpoint }: StoredHead): Promise<TreeHead> {
    const tree = checkpoint === this.#latest.checkpoint ? this.#latest.tree : await this.#verify(checkpoint);
    if (tree.size !== size)
      throw new LedgerFault(`the checkpoint signs ${tree.size} entries, but the head has ${size}`);
    return tree;
  }

  /** For a head read under the write lock, which therefore cannot be older than one seen before. */
  async openLatest(head: StoredHead): Promise<TreeHead> {
    this.#refuseIfAnothers(head);
    const tree = await this.open(head);
    const seen = this.#latest.tree;
    if (tree.size < seen.size || (tree.size === seen.size && !equalBytes(tree.root, seen.root))) {
      throw new LedgerFault(`the ledger no longer extends the ${seen.size} entries that this gate has signed`);
    }
    this.#latest = { checkpoint: head.checkpoint, tree };
    return tree;
  }

  /** A server left running through a rotation must not serve the new key's head, nor take it for a fault. */
  async refuseIfRetired(sql: Sql, { checkpoint }: StoredHead): Promise<void> {
    if (!checkpoint || checkpoint === this.#latest.checkpoint || (await namesCurrentKey(checkpoint, this.keys))) return;
    const stored = await readKeys(sql, this.keys.current).catch((error: unknown) => {
      if (!(error instanceof LedgerFault)) throw error;
    });
    if (stored?.retirementOf(this.keys.current))
      throw new KeyRetired(`this server's key was retired; restart it with ${stored.current} in keys/gate.json`);
  }

  /** Two gates with different keys may find one database empty. The second must leave the first one's ledger alone. */
  #refuseIfAnothers({ checkpoint }: StoredHead): void {
    const owner = this.#latest.checkpoint === null ? checkpoint?.split("\n")[0] : undefined;
    if (owner && owner !== this.keys.first) {
      throw new StoreError(`the ledger belongs to ${owner}; gates that share a database need the same keys/gate.json`);
    }
  }

  async #verify(checkpoint: string | null): Promise<TreeHead> {
    if (checkpoint === null) return new Frontier().head();
    try {
      return await openPresentCheckpoint(checkpoint, this.keys, this.verifySignature);
    } catch (error) {
      throw error instanceof NoteError ? new LedgerFault(`the checkpoint does not hold: ${error.message}`) : error;
    }
  }
}
