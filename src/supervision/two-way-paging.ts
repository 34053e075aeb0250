import type { TwoWayPage } from "../views/page.js";
import { type Key, type Listing, type Paging, pageOf, parseKey } from "./paging.js";

/** A cursor marks the gap after its key. So `after` gives the rows beyond the key, and `before` those up to it. */
export interface TwoWayPaging extends Paging {
  before?: Key;
}

export interface TwoWayListing<Row, Item> extends Omit<Listing<Row, Item>, "read"> {
  /** The `count` rows nearest to the gap after `cursor`, on one side of it. Without a cursor, the list's first rows. */
  read(count: number, cursor: Key | undefined, backwards: boolean): Promise<Row[]>;
}

/** The same gap, in the list read from its other end. */
const mirrored = ([major, minor]: Key): Key => [-major, -minor - 1];

export async function twoWayPageOf<Row, Item>(
  listing: TwoWayListing<Row, Item>,
  { after, before, limit }: TwoWayPaging,
): Promise<TwoWayPage<Item>> {
  if (!before) {
    const page = await pageOf({ ...listing, read: (count) => listing.read(count, after, false) }, { after, limit });
    return { ...page, previous: after?.join("_") };
  }
  const keyOf = (row: Row): Key => {
    const [major, minor] = listing.keyOf(row);
    return [-major, -minor];
  };
  const { items, next } = await pageOf(
    { ...listing, keyOf, read: (count) => listing.read(count, before, true) },
    { after: mirrored(before), limit },
  );
  const stopped = next && parseKey(next);
  return {
    items: items.reverse(),
    next: before.join("_"),
    previous: stopped ? mirrored(stopped).join("_") : undefined,
  };
}
