import { sha256Hex } from "../crypto/sha256.js";
import type { ReplyRow } from "./schema.js";
import { prepared, type Sql } from "./sql.js";

// What makes a document take effect once.

export function replyKey(documentId: string): string {
  return sha256Hex(documentId);
}

const withId = prepared(
  (db, { id }: { id: string }) => db.selectFrom("replies").selectAll().where("id", "=", id),
  ["id"],
);

export async function findReply(sql: Sql, id: string): Promise<ReplyRow | undefined> {
  return (await sql.lookUp(withId, { id }))[0];
}

const PRUNED_AT_ONCE = 500;

const oldest = prepared((db, { before }: { before: number }) =>
  db
    .selectFrom("replies")
    .select("keep_until")
    .where("keep_until", "<", before)
    .orderBy("keep_until")
    .limit(PRUNED_AT_ONCE),
);

const removeUntil = prepared((db, { until }: { until: number }) =>
  db.deleteFrom("replies").where("keep_until", "<=", until).returning("given_at"),
);

export async function hasRepliesToPrune(sql: Sql, before: number): Promise<boolean> {
  return (await sql.first(oldest, { before })) !== undefined;
}

/** The bounds of what has been pruned. */
export interface Pruned {
  until: number;
  givenBy: number;
}

/** Removes some of the replies that were to be kept until before this time. */
export async function pruneReplies(sql: Sql, before: number): Promise<Pruned> {
  const until = (await sql.all(oldest, { before })).at(-1)?.keep_until ?? 0;
  const removed = await sql.all(removeUntil, { until });
  return { until, givenBy: removed.reduce((latest, { given_at }) => Math.max(latest, given_at), 0) };
}
