import type { Page } from "../views/page.js";
import { KINDS, type QueueItem, type QueueQuery } from "../views/queue.js";
import { newestFirst, type Paging, pageOf, positionBelow } from "./paging.js";
import {
  isApplication,
  type Kinds,
  latestRows,
  oldestFirst,
  type QueueRow,
  rowsNamed,
  waitingRows,
} from "./queue-rows.js";
import { identifierIn, mentions } from "./search.js";
import { summariseApplication, summariseEscalation } from "./summaries.js";
import { maySee, type Viewer } from "./viewer.js";

type Filter = Pick<QueueQuery, "state" | "kind" | "search">;

/** Applications and escalations together: those that wait, oldest first, or any others, newest first. */
export function listQueue(
  viewer: Viewer,
  { state = "waiting", kind, search }: Filter,
  paging: Paging,
): Promise<Page<QueueItem>> {
  const identifier = identifierIn(search);
  // Only the kind that is asked for is read, so that a flood of applications cannot bury an escalation.
  const kinds: Kinds = kind ? [kind] : KINDS;

  function read(count: number): Promise<QueueRow[]> {
    if (identifier) return rowsNamed(viewer, identifier);
    if (state === "waiting") return waitingRows(viewer, kinds, paging.after ?? [0, 0], count);
    return latestRows(viewer, kinds, positionBelow(paging), count);
  }

  async function itemOf(row: QueueRow): Promise<QueueItem | undefined> {
    if (!maySee(viewer, row) || !kinds.includes(isApplication(row) ? "application" : "escalation")) return undefined;
    const item = await (isApplication(row) ? summariseApplication(viewer, row) : summariseEscalation(viewer, row));
    const isFound = identifier || mentions(search, wordsOf(item));
    return isFound && (state === "all" || state === item.state) ? item : undefined;
  }

  return pageOf({ read, itemOf, keyOf: state === "waiting" ? oldestFirst : newestFirst }, paging);
}

function wordsOf(item: QueueItem): (string | undefined)[] {
  return [item.id, item.agent, item.name, item.policy, item.kind === "escalation" ? item.operation : item.verdict];
}
