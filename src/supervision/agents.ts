import { sql as fragment } from "kysely";
import { DAY, timestamp } from "../crypto/time.js";
import { standingUnder } from "../standing/standing.js";
import { findSuspension } from "../standing/suspensions.js";
import type { StandingRow } from "../store/schema.js";
import { prepared } from "../store/sql.js";
import { type AgentsQuery, EXPIRING_DAYS, type StandingView } from "../views/agent.js";
import { type Page, SEARCH_WINDOW } from "../views/page.js";
import { nameOf } from "./names.js";
import { type Key, newestFirst, type Paging, pageOf, positionBelow } from "./paging.js";
import { identifierIn, mentions, type Prefix } from "./search.js";
import { inEachPolicy, maySee, type Viewer } from "./viewer.js";

const latest = prepared((db, { policy, below, count }: { policy: string; below: number; count: number }) =>
  db
    .selectFrom("standings")
    .selectAll()
    .where("policy_id", "=", policy)
    .where("position", "<", below)
    .orderBy("position", "desc")
    .limit(count),
);

const byAgent = prepared((db, { from, to }: Prefix) =>
  db
    .selectFrom("standings")
    .selectAll()
    .where("agent", ">=", from)
    .where("agent", "<=", to)
    .orderBy("agent")
    .limit(SEARCH_WINDOW),
);

const soonestToExpire = prepared(
  (db, args: { policy: string; end: number; position: number; by: number; count: number }) =>
    db
      .selectFrom("standings")
      .selectAll()
      .where("policy_id", "=", args.policy)
      .where(fragment<boolean>`(valid_until, position) > (${args.end}, ${args.position})`)
      .where("valid_until", "<=", args.by)
      .orderBy("valid_until")
      .orderBy("position")
      .limit(args.count),
);

const soonestFirst = ({ valid_until, position }: StandingRow): Key => [valid_until ?? 0, position];
const expiringBy = (now: number): number => now + EXPIRING_DAYS * DAY;

/** Standings, the most recently changed first; or those that are expiring, the soonest first. */
export function listAgents(
  viewer: Viewer,
  { search, expiring }: Pick<AgentsQuery, "search" | "expiring">,
  paging: Paging,
): Promise<Page<StandingView>> {
  const { sql, now } = viewer;
  const identifier = identifierIn(search);

  async function read(count: number): Promise<StandingRow[]> {
    const [end, position] = paging.after ?? [now, 0];
    if (expiring && !identifier)
      return inEachPolicy(viewer, (policy) =>
        sql.all(soonestToExpire, { policy, end, position, by: expiringBy(now), count }),
      );
    if (!identifier)
      return inEachPolicy(viewer, (policy) => sql.all(latest, { policy, below: positionBelow(paging), count }));
    if (identifier.of === "agent") return sql.all(byAgent, identifier);
    const credential = await sql.find("credentials", { id: identifier.from });
    return credential ? sql.list("standings", { agent: credential.agent, policy_id: credential.policy_id }) : [];
  }

  async function itemOf(row: StandingRow): Promise<StandingView | undefined> {
    const item = maySee(viewer, row) ? await viewStanding(viewer, row) : undefined;
    if (expiring && !item?.expiring) return undefined;
    return item && (identifier || mentions(search, [item.agent, item.name, item.policy, item.standing]))
      ? item
      : undefined;
  }

  return pageOf({ read, itemOf, keyOf: expiring ? soonestFirst : newestFirst }, paging);
}

export async function viewStanding(viewer: Viewer, row: StandingRow): Promise<StandingView> {
  const { sql, now } = viewer;
  const { agent, policy_id } = row;
  const { state, tier, credential_id, valid_until } = (await standingUnder(sql, agent, policy_id, now)) ?? row;
  const isExpired = valid_until !== null && now >= valid_until;
  const isSuspended = credential_id !== null && (await findSuspension(sql, policy_id, [agent])) !== undefined;
  return {
    agent,
    name: await nameOf(viewer, row),
    policy: policy_id,
    standing: isExpired ? "expired" : isSuspended ? "suspended" : state,
    tier,
    credentialId: credential_id ?? undefined,
    validUntil: valid_until === null ? undefined : timestamp(valid_until),
    expiring: !isExpired && valid_until !== null && valid_until <= expiringBy(now),
  };
}
