import { type Schema, TABLE_KEYS } from "./schema.js";
import { guarded, pagesOf } from "./snapshot.js";
import { Sql, StoreError } from "./sql.js";

/** The database that was to be filled already holds a ledger, and is left as it is. */
class TargetNotEmpty extends Error {
  readonly code = "targetNotEmpty";

  constructor(size: number) {
    super(`the database already holds a ledger of ${size} entries; name a new, empty one`);
  }
}

export interface CopyOptions {
  /** Sees the copy before it is committed. If it throws, the target stays empty. */
  check(copy: Sql): Promise<unknown>;
  onProgress?(entries: number): void;
}

/** Copies every table of one snapshot into an empty database of either kind: all of it, or nothing. */
export async function copyStore(snapshot: Sql, target: Sql, { check, onProgress }: CopyOptions): Promise<void> {
  const transaction = await guarded(target.db.startTransaction().execute());
  try {
    const copy = new Sql(transaction, target.dialect);
    await claim(copy);
    for (const table of Object.keys(TABLE_KEYS) as (keyof Schema)[]) {
      let done = 0;
      for await (const rows of pagesOf(snapshot, table)) {
        await guarded(copy.db.insertInto(table).values(rows).execute());
        done += rows.length;
        if (table === "entries") onProgress?.(done);
      }
    }
    await check(copy);
  } catch (error) {
    await Promise.allSettled([transaction.rollback().execute()]);
    throw error;
  }
  await guarded(transaction.commit().execute());
}

/** Deleting the head also locks it, so a gate that starts on the target meanwhile cannot write. */
async function claim({ db }: Sql): Promise<void> {
  const [head] = await guarded(db.deleteFrom("head").returning(["size", "checkpoint"]).execute());
  if (!head) throw new StoreError("the database has lost its head; name a new, empty one");
  if (head.checkpoint !== null || head.size > 0) throw new TargetNotEmpty(head.size);
}
