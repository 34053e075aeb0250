import { createCipheriv, createHmac } from "node:crypto";
import { STATUS_LIST_LENGTH } from "../evidence/status-list.js";
import { prepared, type Sql } from "../store/sql.js";

export type StatusSlots = (serial: number) => { list: number; index: number };

/**
 * Gives the n-th credential its place in a status list. Each list's indexes are given out in a secret, shuffled order: an index
 * says nothing of when or how many were issued, and finding a free one costs the same when the list is nearly full.
 */
export function createStatusSlots(secret: Uint8Array): StatusSlots {
  let dealt: { list: number; order: Uint32Array } | undefined;
  return (serial) => {
    const list = Math.floor(serial / STATUS_LIST_LENGTH) + 1;
    if (dealt?.list !== list) dealt = { list, order: shuffledIndexes(secret, list) };
    return { list, index: dealt.order[serial % STATUS_LIST_LENGTH] as number };
  };
}

const lastSerial = prepared((db) => db.selectFrom("credentials").select("serial").orderBy("serial", "desc").limit(1));

/** The next credential's serial, which lies in `firstList` or a later one. */
export async function nextSerial(sql: Sql, firstList = 1): Promise<number> {
  return Math.max(((await sql.first(lastSerial, {}))?.serial ?? -1) + 1, (firstList - 1) * STATUS_LIST_LENGTH);
}

/** Fisher–Yates on a key stream. Stored credentials depend on this order: changing it would give two of them one index. */
function shuffledIndexes(secret: Uint8Array, list: number): Uint32Array {
  const key = createHmac("sha256", secret).update(String(list)).digest();
  const random = createCipheriv("aes-256-ctr", key, Buffer.alloc(16)).update(Buffer.alloc(6 * STATUS_LIST_LENGTH));
  const order = new Uint32Array(STATUS_LIST_LENGTH);
  for (let i = 0; i < STATUS_LIST_LENGTH; i++) {
    const j = random.readUIntBE(6 * i, 6) % (i + 1);
    order[i] = order[j] as number;
    order[j] = i;
  }
  return order;
}
