import type { ComponentChildren, VNode } from "preact";
import { type Page, SEARCH_WINDOW } from "../../views/page.js";
import { type Filters, linkWith } from "../route.js";
import { Table } from "./layout.js";
import { Empty } from "./states.js";

export const PAGE_SIZE = 25;

interface Props<Item> {
  page: Page<Item>;
  filters: Filters;
  kind: string;
  columns: string[];
  /** For a list that has nothing in it at all. */
  empty: VNode;
  children(item: Item): ComponentChildren;
}

export function Paged<Item>({ page: { items, next }, filters, kind, columns, empty, children }: Props<Item>): VNode {
  const isFiltered = next || Object.values(filters).some(Boolean);
  const windowEnded = next && items.length < PAGE_SIZE;
  const noMatch = (
    <Empty title={next ? "No match so far" : "Nothing matches"}>
      {next
        ? "Look further, or search by an id or a key, which is found anywhere."
        : "Try fewer words, or wider filters."}
    </Empty>
  );
  return (
    <>
      <div class="card flush">
        {items.length > 0 ? (
          <Table kind={kind} columns={columns}>
            {items.map(children)}
          </Table>
        ) : isFiltered ? (
          noMatch
        ) : (
          empty
        )}
      </div>
      {(next || filters.after) && (
        <nav class="actions end" aria-label="Pages">
          {windowEnded && <span class="small muted">Looked through {SEARCH_WINDOW}, and there are more.</span>}
          {filters.after && (
            <a class="button" href={linkWith({})}>
              First page
            </a>
          )}
          {next && (
            <a class="button" href={linkWith({ after: next })} onClick={() => scrollTo(0, 0)}>
              {windowEnded ? "Look further" : "Next page"}
            </a>
          )}
        </nav>
      )}
    </>
  );
}
