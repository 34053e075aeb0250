/** The most rows that one request looks through, so that none costs more as history grows. */
export const SEARCH_WINDOW = 200;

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
