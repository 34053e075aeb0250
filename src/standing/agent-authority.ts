import type { ReasonOf } from "../protocol/reasons.js";
import { type InputRecord, notRequired, observed } from "../signals/input.js";
import type { DelegationRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";
import { isBarred } from "./barred.js";
import { credentialStandingOf, problemWith, type Standing, standingsOf } from "./standing.js";

/** The agent, policy and delegation that a request names. */
export interface Actor {
  agent: string;
  policy?: string;
  delegation?: string;
}

/** The credential that an agent acts on: its own, or the one at the root of its delegation. */
export interface AgentAuthority {
  credentialId: string;
  /** Who holds the credential. */
  principal: string;
  /** The entry that issued it. Nothing that was granted or approved before then counts. */
  issuedPosition: number;
  policyVersion: string;
  tier: number;
  sandboxed: boolean;
  expiresAt: number;
}

/** Whether one part of an agent's authority holds, with the record of what was read. */
interface Validity<Problem> {
  inputs: InputRecord[];
  problem?: Problem;
}

export interface AuthorityLookup {
  policyId?: string;
  /** Present when neither the credential nor the delegation has a problem. */
  authority?: AgentAuthority;
  credential: Validity<ReasonOf<"credential">>;
  delegation: Validity<ReasonOf<"delegation">>;
  /** From the agent's own delegation up to the root's. Empty for an agent that acts on its own credential. */
  chain: DelegationRow[];
  /** The gate has never dealt with this agent. */
  stranger: boolean;
}

function validity<Problem extends string>(
  name: string,
  now: number,
  problem: Problem | undefined,
  id?: string | null,
): Validity<Problem> {
  const found = { source: "ledger", now, satisfies: !problem, reason: problem ?? "in-force", value: id ?? undefined };
  return { problem, inputs: [observed(name, found)] };
}

/** `prefers` narrows the choice when the request names no policy and the agent has standing under several. */
export async function lookUpAuthority(
  sql: Sql,
  actor: Actor,
  now: number,
  prefers: (policyId: string) => boolean = () => true,
): Promise<AuthorityLookup> {
  const link = actor.delegation === undefined ? undefined : await sql.find("delegations", { id: actor.delegation });
  if (link?.delegate === actor.agent && link.policy_id === (actor.policy ?? link.policy_id))
    return delegatedAuthority(sql, link, now);

  const own = ownAuthority(await standingsOf(sql, actor.agent, now), actor, now, prefers);
  if (actor.delegation === undefined) return own;
  const delegation = validity("delegation", now, "delegationUnknown");
  return { ...own, authority: undefined, credential: { inputs: [] }, delegation };
}

/** The agent and everyone who passed authority down to it. */
export function keysInChain(agent: string, chain: readonly DelegationRow[]): string[] {
  return [agent, ...chain.map(({ delegator }) => delegator)];
}

function ownAuthority(
  standings: Standing[],
  { policy }: Actor,
  now: number,
  prefers: (policyId: string) => boolean,
): AuthorityLookup {
  const named = standings.filter(({ policy_id }) => policy_id === (policy ?? policy_id));
  const preferred = named.filter(({ policy_id }) => prefers(policy_id));
  const candidates = (preferred.length > 0 ? preferred : named).sort((a, b) => b.position - a.position);
  const inForce = candidates.filter((standing) => !problemWith(standing, now));
  const isAmbiguous = inForce.length > 1;
  const standing = isAmbiguous ? undefined : (inForce[0] ?? candidates[0]);
  const problem = standing ? problemWith(standing, now) : isAmbiguous ? "policyRequired" : "notAdmitted";
  return {
    policyId: standing?.policy_id ?? policy,
    authority: standing && !problem ? authorityFrom(standing) : undefined,
    credential: validity("credential", now, problem, standing?.credential_id),
    delegation: { inputs: [notRequired("delegation")] },
    chain: [],
    stranger: standings.length === 0,
  };
}

function authorityFrom(standing: Standing): AgentAuthority {
  return {
    credentialId: standing.credential_id as string,
    principal: standing.agent,
    issuedPosition: standing.position,
    policyVersion: standing.policy_version as string,
    tier: standing.tier,
    sandboxed: standing.state === "sandboxed",
    expiresAt: standing.valid_until as number,
  };
}

async function delegatedAuthority(sql: Sql, own: DelegationRow, now: number): Promise<AuthorityLookup> {
  const chain = await chainFrom(sql, own);
  const found = await sql.find("credentials", { id: own.credential_id });
  const root = found && credentialStandingOf(found, now) === "admitted" ? found : undefined;
  const links: AuthorityLookup["delegation"][] = [];
  for (const [i, link] of chain.entries()) {
    const name = i === 0 ? "delegation" : `delegation:parent-${i}`;
    links.push(validity(name, now, await problemWithLink(sql, link, now), link.id));
  }
  const problem = links.find((link) => link.problem)?.problem;
  const authority = root && {
    credentialId: own.credential_id,
    principal: root.agent,
    issuedPosition: root.issued_position as number,
    policyVersion: root.policy_version,
    tier: root.tier,
    sandboxed: false,
    expiresAt: Math.min(own.expires_at, root.valid_until),
  };
  return {
    policyId: own.policy_id,
    authority: problem ? undefined : authority,
    credential: validity("credential", now, root ? undefined : "delegatorNotAdmitted", own.credential_id),
    delegation: { problem, inputs: links.flatMap(({ inputs }) => inputs) },
    chain,
    stranger: false,
  };
}

export async function chainFrom(sql: Sql, link: DelegationRow): Promise<DelegationRow[]> {
  const parent = link.parent_id === null ? undefined : await sql.find("delegations", { id: link.parent_id });
  // A parent is always the older, so even damaged rows cannot form a cycle.
  return parent && parent.position < link.position ? [link, ...(await chainFrom(sql, parent))] : [link];
}

async function problemWithLink(
  sql: Sql,
  link: DelegationRow,
  now: number,
): Promise<ReasonOf<"delegation"> | undefined> {
  if (link.withdrawn_entry !== null) return "delegationWithdrawn";
  if (now >= link.expires_at) return "delegationExpired";
  return (await isBarred(sql, link.delegate, link.policy_id, now)) ? "delegateBarred" : undefined;
}
