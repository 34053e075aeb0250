import { sql as fragment } from "kysely";
import { HOUR, MINUTE } from "../crypto/time.js";
import type { Gate } from "../gate/gate.js";
import { readRecord } from "../ledger/records.js";
import type { Rule } from "../policy/schema.js";
import { lookUpAuthority } from "../standing/agent-authority.js";
import type { DelegationRow, EscalationRow } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";

export const ESCALATION_LIFETIME = 4 * HOUR;
export const APPROVAL_LIFETIME = 30 * MINUTE;
/** For so long, `approval: "any"` finds a denial. */
export const DENIAL_LIFETIME = 4 * HOUR;
const MAX_WAITING_PER_AGENT = 100;

/** How an escalation names what could not be found out. */
export const unknownRule = (ruleId: string): string => `rule:${ruleId}`;
export const unknownOutcome = (decisionId: string): string => `outcome:${decisionId}`;

/** The earlier attempts whose unknown outcome this escalation put to its supervisors. */
export function attemptsShown({ unknowns }: EscalationRow): string[] {
  const prefix = unknownOutcome("");
  return (JSON.parse(unknowns) as string[]).flatMap((each) =>
    each.startsWith(prefix) ? each.slice(prefix.length) : [],
  );
}

/** Asking again while an escalation waits makes another decision, whose id leads to the same escalation. */
export async function findEscalation(sql: Sql, decisionId: string): Promise<EscalationRow | undefined> {
  const id = (await sql.find("decisions", { id: decisionId }))?.escalation_id;
  return id ? sql.find("escalations", { id }) : undefined;
}

const waiting = prepared((db, { principal, now }: { principal: string; now: number }) =>
  db
    .selectFrom("escalations")
    .select((row) => row.fn.countAll<number>().as("count"))
    .where("principal", "=", principal)
    // A literal, so that the index of waiting rows is used.
    .where("state", "=", fragment.lit("waiting"))
    .where("lapses_at", ">", now),
);

/** Delegates share their root's allowance, or a fresh key would buy another hundred. */
export async function hasRoomToEscalate(sql: Sql, principal: string, now: number): Promise<boolean> {
  return ((await sql.first(waiting, { principal, now }))?.count ?? 0) < MAX_WAITING_PER_AGENT;
}

const recent = prepared((db, args: { actionDigest: string; policyId: string; since: number }) =>
  db
    .selectFrom("escalations")
    .selectAll()
    .where("action_digest", "=", args.actionDigest)
    .where("lapses_at", ">", args.since)
    .where("policy_id", "=", args.policyId)
    .where("state", "in", ["waiting", "approved", "denied"])
    .orderBy("position", "desc"),
);

/** The escalations of one action that wait, or whose approval or denial has not lapsed. Newest first. */
export async function recentEscalations(
  sql: Sql,
  actionDigest: string,
  policyId: string,
  now: number,
): Promise<EscalationRow[]> {
  // Rounded, so that what was read ahead a moment ago is the same look-up.
  const rows = await sql.lookUp(recent, { actionDigest, policyId, since: now - (now % MINUTE) });
  return rows.filter(({ lapses_at }) => lapses_at > now);
}

/** Whether version 0.1 opened it, which recorded no resource, and no number of approvers either. */
export async function predatesResources(sql: Sql, { position }: EscalationRow): Promise<boolean> {
  return (await readRecord(sql, "actionDecided", { position })).detail.escalation?.approvals === undefined;
}

/** The supervisors who have approved so far. */
export async function approversOf(sql: Sql, { id, state, approvals, supervisor }: EscalationRow): Promise<string[]> {
  const earlier = approvals > 1 ? await sql.list("partial_approvals", { escalation_id: id }) : [];
  const last = supervisor && (state === "approved" || state === "spent") ? [supervisor] : [];
  return [...earlier.map((approval) => approval.supervisor), ...last];
}

/** The rules that a supervisor sees behind an escalation, as they read in the version that decided. */
export async function rulesShown(
  sql: Sql,
  { policies }: Gate,
  { position, policy_id }: EscalationRow,
): Promise<(Rule & { evaluated: boolean })[]> {
  const { ruling, policyVersion } = (await readRecord(sql, "actionDecided", { position })).detail;
  if (!ruling || !policyVersion) return [];
  const { policy } = await policies.of(sql, { policy_id, policy_version: policyVersion });
  // Older entries name only the deciding rule and those that could not be evaluated.
  const ids = ruling.restrictions?.map(({ rule }) => rule) ?? [ruling.rule, ...ruling.unknownRules];
  return policy.rules
    .filter(({ id }) => ids.includes(id))
    .map((rule) => ({ ...rule, evaluated: !ruling.unknownRules.includes(rule.id) }));
}

/** The delegation chain that the escalated action relies on, and whether its authority is still in force. */
export async function groundsOf(
  sql: Sql,
  { id, agent, policy_id: policy, position }: EscalationRow,
  now: number,
): Promise<{ chain: DelegationRow[]; inForce: boolean }> {
  const delegation = (await sql.find("decisions", { id }))?.delegation_id ?? undefined;
  const { authority, chain } = await lookUpAuthority(sql, { agent, policy, delegation }, now);
  return { chain, inForce: authority !== undefined && authority.issuedPosition < position };
}
