import { inScope, isPattern } from "../policy/scope.js";
import type { DecisionRow } from "../store/schema.js";
import type { ActionSummary, ActivityQuery } from "../views/activity.js";
import { FILTER_WINDOW, type TwoWayPage } from "../views/page.js";
import { summariseAction } from "./action-summary.js";
import { ACTIONS, type Index, type Range } from "./activity-rows.js";
import { agentFilter } from "./agent-filter.js";
import type { Key } from "./paging.js";
import { type TwoWayPaging, twoWayPageOf } from "./two-way-paging.js";
import { maySeeRecord, narrowedTo, type Viewer } from "./viewer.js";

type Filter = Omit<ActivityQuery, "since" | "until" | keyof TwoWayPaging> & { since?: number; until?: number };

const LAST = Number.MAX_SAFE_INTEGER;

/** Actions, newest first. One filter picks the index, and the others are tried on what it gives. */
export function listActivity(viewer: Viewer, filter: Filter, paging: TwoWayPaging): Promise<TwoWayPage<ActionSummary>> {
  const { operation, outcome, policy } = filter;
  const agent = agentFilter(viewer, filter.agent);
  const sources = sourcesFor(viewer, filter, agent.did);

  async function read(count: number, cursor: Key | undefined, backwards: boolean): Promise<DecisionRow[]> {
    const range = rangeOf(filter, cursor, backwards);
    const readers = backwards ? ACTIONS.oldest : ACTIONS.newest;
    const rows = await Promise.all(
      sources.map(([index, value]) => viewer.sql.all(readers[index], { value, count, ...range })),
    );
    // An agent may be its own delegate, through another.
    return [...new Map(rows.flat().map((row) => [row.position, row])).values()];
  }

  async function itemOf(row: DecisionRow): Promise<ActionSummary | undefined> {
    const matches =
      maySeeRecord(viewer, row) &&
      row.policy_id === (policy ?? row.policy_id) &&
      row.action_outcome === (outcome ?? row.action_outcome) &&
      (operation === undefined || inScope([operation], row.operation)) &&
      (await agent.matches(row));
    return matches ? summariseAction(viewer, row, agent.nameOf) : undefined;
  }

  return twoWayPageOf({ read, itemOf, keyOf: ({ at, position }) => [-at, -position], window: FILTER_WINDOW }, paging);
}

function sourcesFor(viewer: Viewer, { operation, outcome, policy }: Filter, did?: string): [Index, string][] {
  if (did) return (["agent", "principal"] as const).map((index) => [index, did]);
  if (outcome && outcome !== "ALLOW") return [["notAllowed", outcome]];
  if (operation && !isPattern(operation)) return [["operation", operation]];
  const each = narrowedTo(viewer, policy).policies.map((id): [Index, string] => ["policy", id]);
  return policy === undefined && viewer.supervisor.policies === undefined ? [...each, ["noPolicy", ""]] : each;
}

function rangeOf(
  { since = 0, until = LAST }: Filter,
  cursor: Key | undefined,
  backwards: boolean,
): Omit<Range, "value" | "count"> {
  const whole = { fromAt: since, fromPosition: -1, toAt: until, toPosition: LAST };
  if (!cursor) return whole;
  const [at, position] = [-cursor[0], -cursor[1]];
  if (backwards) return at < since ? whole : { ...whole, fromAt: at, fromPosition: position - 1 };
  return at > until ? whole : { ...whole, toAt: at, toPosition: position };
}
