import { timestamp } from "../crypto/time.js";
import { standingUnder } from "../standing/standing.js";
import { findSuspension } from "../standing/suspensions.js";
import type { StandingRow } from "../store/schema.js";
import { prepared } from "../store/sql.js";
import type { StandingView } from "../views/agent.js";
import { type Page, SEARCH_WINDOW } from "../views/page.js";
import { nameOf } from "./names.js";
import { newestFirst, type Paging, pageOf, positionBelow } from "./paging.js";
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

/** Standings, the most recently changed first. */
export function listAgents(viewer: Viewer, search: string | undefined, paging: Paging): Promise<Page<StandingView>> {
  const { sql } = viewer;
  const identifier = identifierIn(search);

  async function read(count: number): Promise<StandingRow[]> {
    if (!identifier)
      return inEachPolicy(viewer, (policy) => sql.all(latest, { policy, below: positionBelow(paging), count }));
    if (identifier.of === "agent") return sql.all(byAgent, identifier);
    const credential = await sql.find("credentials", { id: identifier.from });
    return credential ? sql.list("standings", { agent: credential.agent, policy_id: credential.policy_id }) : [];
  }

  async function itemOf(row: StandingRow): Promise<StandingView | undefined> {
    const item = maySee(viewer, row) ? await viewStanding(viewer, row) : undefined;
    return item && (identifier || mentions(search, [item.agent, item.name, item.policy, item.standing]))
      ? item
      : undefined;
  }

  return pageOf({ read, itemOf, keyOf: newestFirst }, paging);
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
  };
}
