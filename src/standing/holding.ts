import { type InputRecord, notRequired, observed } from "../signals/input.js";
import type { DelegationRow, StandingRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";
import { isBarred, obstacleTo, standingOf } from "./standing.js";

/** On what an agent says that it acts. */
export interface Claim {
  agent: string;
  policy?: string;
  delegation?: string;
}

export interface Authority {
  tier: number;
  credentialId: string;
  /** Who holds that credential, and the entry that issued it. Nothing granted or approved before then counts. */
  principal: string;
  issuedPosition: number;
  sandboxed: boolean;
  expiresAt: number;
  /** From the agent's own delegation up to the root's. Empty for an agent that acts on its own credential. */
  chain: DelegationRow[];
}

/** What an agent holds: authority, or the reason that it has none. */
export type Holding = { policyId?: string; inputs: InputRecord[] } & (
  | { authority: Authority; obstacle?: undefined }
  | { authority?: undefined; obstacle: string /** The gate has never dealt with this agent. */; stranger?: boolean }
);

const input = (name: string, now: number, obstacle: string | undefined, value?: string | null): InputRecord =>
  observed(name, {
    source: "ledger",
    now,
    satisfies: !obstacle,
    reason: obstacle ?? "in-force",
    value: value ?? undefined,
  });

/** `prefers` narrows the choice when the claim names no policy and the agent has standing under several. */
export async function holdingOf(
  sql: Sql,
  claim: Claim,
  now: number,
  prefers: (policyId: string) => boolean = () => true,
): Promise<Holding> {
  if (claim.delegation === undefined)
    return ownHolding(await sql.list("standings", { agent: claim.agent }), claim, now, prefers);

  const link = await sql.find("delegations", { id: claim.delegation });
  if (link?.delegate === claim.agent && link.policy_id === (claim.policy ?? link.policy_id))
    return delegatedHolding(sql, link, now);
  const { policyId, ...own } = await holdingOf(sql, { agent: claim.agent, policy: claim.policy }, now, prefers);
  const obstacle = "delegationUnknown";
  return { policyId, obstacle, stranger: !own.authority && own.stranger, inputs: [input("delegation", now, obstacle)] };
}

function ownHolding(
  standings: StandingRow[],
  claim: Claim,
  now: number,
  prefers: (policyId: string) => boolean,
): Holding {
  const named = standings.filter(({ policy_id }) => policy_id === (claim.policy ?? policy_id));
  const preferred = named.filter(({ policy_id }) => prefers(policy_id));
  const candidates = (preferred.length > 0 ? preferred : named).sort((a, b) => b.position - a.position);
  const inForce = candidates.filter((standing) => !obstacleTo(standing, now));
  const standing = inForce.length > 1 ? undefined : (inForce[0] ?? candidates[0]);

  const unplaced = inForce.length > 1 ? "policyRequired" : "notAdmitted";
  const obstacle = standing ? obstacleTo(standing, now) : unplaced;
  const inputs = [input("credential", now, obstacle, standing?.credential_id), notRequired("delegation")];
  const policyId = standing?.policy_id ?? claim.policy;
  if (!standing || obstacle)
    return { policyId, inputs, obstacle: obstacle ?? unplaced, stranger: standings.length === 0 };

  const { tier, state, credential_id, valid_until } = standing;
  const authority = {
    tier,
    credentialId: credential_id as string,
    principal: standing.agent,
    issuedPosition: standing.position,
    sandboxed: state === "sandboxed",
    expiresAt: valid_until as number,
  };
  return { policyId, inputs, authority: { chain: [], ...authority } };
}

async function delegatedHolding(sql: Sql, own: DelegationRow, now: number): Promise<Holding> {
  const chain = await chainFrom(sql, own);
  const root = await sql.find("credentials", { id: own.credential_id });
  const rootObstacle = root && standingOf(root, now) === "admitted" ? undefined : "delegatorNotAdmitted";
  const linkObstacles: (string | undefined)[] = [];
  for (const link of chain) linkObstacles.push(await obstacleInLink(sql, link, now));

  const inputs = [
    input("credential", now, rootObstacle, own.credential_id),
    ...chain.map(({ id }, i) => input(i === 0 ? "delegation" : `delegation:parent-${i}`, now, linkObstacles[i], id)),
  ];
  const obstacle = rootObstacle ?? linkObstacles.find(Boolean);
  if (!root || obstacle) return { policyId: own.policy_id, inputs, obstacle: obstacle as string };
  const authority = {
    tier: root.tier,
    credentialId: own.credential_id,
    principal: root.agent,
    issuedPosition: root.issued_position as number,
    sandboxed: false,
    expiresAt: own.expires_at,
    chain,
  };
  return { policyId: own.policy_id, inputs, authority };
}

async function chainFrom(sql: Sql, link: DelegationRow): Promise<DelegationRow[]> {
  const parent = link.parent_id === null ? undefined : await sql.find("delegations", { id: link.parent_id });
  // A parent is always the older, so even damaged rows cannot form a cycle.
  return parent && parent.position < link.position ? [link, ...(await chainFrom(sql, parent))] : [link];
}

async function obstacleInLink(sql: Sql, link: DelegationRow, now: number): Promise<string | undefined> {
  if (link.withdrawn_entry !== null) return "delegationWithdrawn";
  if (now >= link.expires_at) return "delegationExpired";
  const standing = await sql.find("standings", { agent: link.delegate, policy_id: link.policy_id });
  return isBarred(standing) ? "delegateBarred" : undefined;
}

/** A delegate's scope; undefined for an agent's own credential. No link is wider than its parent, so the last one is enough. */
export function delegatedScope({ chain: [own] }: Authority): string[] | undefined {
  return own && JSON.parse(own.scope);
}
