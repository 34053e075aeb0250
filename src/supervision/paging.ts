import { type Page, SEARCH_WINDOW } from "../views/page.js";

/** A row's sort key. Lists ascend by key, so one that is newest first uses `-position`. */
export type Key = readonly [number, number];

export interface Paging {
  after?: Key;
  limit: number;
}

export interface Listing<Row, Item> {
  /** At least the first `count` rows after the key, if there are so many, in any order. Others do no harm. */
  read(count: number): Promise<Row[]>;
  keyOf(row: Row): Key;
  /** Undefined for a row that is filtered out. */
  itemOf(row: Row): Promise<Item | undefined>;
  /** The most rows to look through. Default: {@link SEARCH_WINDOW}. */
  window?: number;
}

const compare = (a: Key, b: Key): number => a[0] - b[0] || a[1] - b[1];

export const newestFirst = ({ position }: { position: number }): Key => [0, -position];

/** For a list that is {@link newestFirst}: the position that the page's rows lie below. */
export const positionBelow = ({ after }: Paging): number => (after ? -after[1] : Number.MAX_SAFE_INTEGER);

export function parseKey(text: string): Key | undefined {
  const match = /^(-?\d{1,15})_(-?\d{1,15})$/.exec(text);
  return match ? [Number(match[1]), Number(match[2])] : undefined;
}

/** Reads just a page of rows; if some are filtered out, reads on to the end of the window and no further. */
export async function pageOf<Row, Item>(listing: Listing<Row, Item>, { after, limit }: Paging): Promise<Page<Item>> {
  const { window = SEARCH_WINDOW } = listing;
  const items: Item[] = [];
  let passed = after;
  let looked = 0;
  for (const count of [limit, window]) {
    const rows = inOrderAfter(passed, await listing.read(count + 1), listing.keyOf);
    for (const row of rows) {
      if (items.length === limit || looked === window) return { items, next: passed?.join("_") };
      if (looked === count) break;
      const item = await listing.itemOf(row);
      if (item) items.push(item);
      passed = listing.keyOf(row);
      looked++;
    }
    if (looked < count) break;
  }
  return { items };
}

function inOrderAfter<Row>(key: Key | undefined, rows: Row[], keyOf: (row: Row) => Key): Row[] {
  return rows.filter((row) => !key || compare(keyOf(row), key) > 0).sort((a, b) => compare(keyOf(a), keyOf(b)));
}
