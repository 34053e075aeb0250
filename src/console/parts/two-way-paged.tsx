import type { ComponentChildren, VNode } from "preact";
import { FILTER_WINDOW, type TwoWayPage } from "../../views/page.js";
import { counted } from "../../views/wording.js";
import { type Filters, linkWith } from "../route.js";
import { Table } from "./layout.js";
import { PAGE_SIZE } from "./paged.js";
import { Empty } from "./states.js";

interface Props<Item> {
  page: TwoWayPage<Item>;
  filters: Filters;
  columns: string[];
  /** For a list that has nothing in it at all. */
  empty: VNode;
  children(item: Item): ComponentChildren;
}

/** A history, newest first. */
export function TwoWayPaged<Item>({ page, filters, columns, empty, children }: Props<Item>): VNode {
  const { items, next, previous } = page;
  const windowEnded = items.length < PAGE_SIZE && (filters.before ? previous : next);
  const link = (label: string, cursor: Filters): VNode => (
    <a class="button" href={linkWith(cursor)} onClick={() => scrollTo(0, 0)}>
      {label}
    </a>
  );
  const noMatch = windowEnded ? (
    <Empty title="No match so far">Go on to the {filters.before ? "newer" : "older"} ones.</Empty>
  ) : (
    <Empty title="Nothing matches">Try wider filters.</Empty>
  );
  return (
    <>
      <div class="card flush">
        {items.length > 0 ? (
          <Table kind="queue history" columns={columns}>
            {items.map(children)}
          </Table>
        ) : next || Object.values(filters).some(Boolean) ? (
          noMatch
        ) : (
          empty
        )}
      </div>
      {(next || previous) && (
        <nav class="actions end" aria-label="Pages">
          {windowEnded && (
            <span class="small muted">Looked through {counted(FILTER_WINDOW, "record")}, and there are more.</span>
          )}
          {previous && link("Newest", {})}
          {previous && link("Newer", { before: previous })}
          {next && link("Older", { after: next })}
        </nav>
      )}
    </>
  );
}
