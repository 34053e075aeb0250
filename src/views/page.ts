/** The most rows that one request looks through, so that none costs more as history grows. */
export const SEARCH_WINDOW = 200;

/** The same, for lists whose filters cost little to try. */
export const FILTER_WINDOW = 1000;

export interface PageQuery {
  /** The `next` of the page before. */
  after?: string;
  /** At most 100. Default: 25. */
  limit?: number;
}

export interface SearchQuery extends PageQuery {
  policy?: string;
  /** An identifier or its beginning, found anywhere in history; or any other text, looked for a window at a time. */
  search?: string;
}

/** A page may be short, or even empty, and still have a `next`: its window held few matches. */
export interface Page<Item> {
  items: Item[];
  next?: string;
}

export interface TwoWayQuery extends PageQuery {
  /** The `previous` of the page after. */
  before?: string;
}

export interface TwoWayPage<Item> extends Page<Item> {
  previous?: string;
}
