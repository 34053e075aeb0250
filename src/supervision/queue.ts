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
import { identifierIn, mentions, prefixIn } from "./search.js";
import { summariseApplication, summariseEscalation } from "./summaries.js";
import { maySee, type Viewer } from "./viewer.js";

type Filter = Pick<QueueQuery, "state" | "present" | "widen" | "kind" | "decided" | "search">;

/** Applications and escalations together: those that wait, oldest first, or any others, newest first. */
export async function listQueue(viewer: Viewer, filter: Filter, paging: Paging): Promise<Page<QueueItem>> {
  const { present, widen, kind, decided, search } = filter;
  const named = await rowsIdentified(viewer, search);
  const state = filter.state ?? (present || decided || (widen && named) ? "all" : "waiting");
  // Only the kind that is asked for is read, so that a flood of applications cannot bury an escalation.
  const kinds: Kinds = kind ? [kind] : KINDS;

  async function read(count: number): Promise<QueueRow[]> {
    if (named) return named;
    if (state === "waiting") return waitingRows(viewer, kinds, paging.after ?? [0, 0], count);
    return latestRows(viewer, kinds, positionBelow(paging), count);
  }

  async function itemOf(row: QueueRow): Promise<QueueItem | undefined> {
    if (!maySee(viewer, row) || !kinds.includes(isApplication(row) ? "application" : "escalation")) return undefined;
    const item = await (isApplication(row) ? summariseApplication(viewer, row) : summariseEscalation(viewer, row));
    const isFound = (named || mentions(search, wordsOf(item))) && (!decided || decided === item.decided);
    const isInState = (state === "all" || state === item.state) && (!present || present === item.present);
    return isFound && isInState ? item : undefined;
  }

  return pageOf({ read, itemOf, keyOf: state === "waiting" ? oldestFirst : newestFirst }, paging);
}

/** Undefined for words, which the beginning of an id is taken to be when no id begins so. */
async function rowsIdentified(viewer: Viewer, search?: string): Promise<QueueRow[] | undefined> {
  const prefix = prefixIn(search);
  const rows = prefix && (await rowsNamed(viewer, prefix)).filter((row) => maySee(viewer, row));
  return rows?.length || identifierIn(search) ? rows : undefined;
}

function wordsOf(item: QueueItem): (string | undefined)[] {
  const own = item.kind === "escalation" ? [item.operation] : [item.verdict, item.newName];
  return [item.id, item.agent, item.name, item.policy, ...own];
}
