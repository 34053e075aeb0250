import { DAY } from "../crypto/time.js";
import type { ReasonOf } from "../protocol/reasons.js";
import type { CredentialRow, StandingRow } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";

export type CredentialStanding = "admitted" | "sandboxed" | "expired" | "revoked";

/** An agent's standing under one policy, as of a given time. */
export interface Standing extends StandingRow {
  /** The version that its credential was issued under. */
  policy_version: string | null;
}

/** When a credential was revoked, replaced or ended by an adverse verdict. A deadline holds before any entry records it. */
export function revokedAt({ ended_at, ended_by, adverse_at }: CredentialRow, now: number): number | undefined {
  if (ended_at !== null) return ended_by === "reexamination" ? undefined : ended_at;
  return adverse_at !== null && now >= adverse_at ? adverse_at : undefined;
}

/** The standing that a completed credential gives. One that was replaced counts as revoked, as its status bit says. */
export function credentialStandingOf(credential: CredentialRow, now: number): CredentialStanding {
  if (revokedAt(credential, now) !== undefined) return "revoked";
  if (now >= credential.valid_until || credential.ended_at !== null) return "expired";
  return credential.verdict === "validated" ? "admitted" : "sandboxed";
}

/** An agent that suspects an adverse verdict must not keep its authority by never asking for the result. */
export const ADVERSE_VERDICT_DELAY = DAY;

/** The standing that an adverse verdict leaves. It has no credential. */
export const ADVERSE_STATES = { blocked: "blocked", failedHeldOut: "sandboxed" } as const;

const withCredentials = prepared((db, { agent }: { agent: string }) =>
  db
    .selectFrom("standings")
    .leftJoin("credentials", "credentials.id", "standings.credential_id")
    .selectAll("standings")
    .select(["policy_version", "adverse_at", "adverse_verdict", "ended_at"])
    .where("standings.agent", "=", agent),
);

/** An agent's standings under all policies. */
export async function standingsOf(sql: Sql, agent: string, now: number): Promise<Standing[]> {
  return (await sql.lookUp(withCredentials, { agent })).map((row): Standing => {
    const { adverse_at, adverse_verdict, ended_at, valid_until } = row;
    if (adverse_verdict && now >= (adverse_at ?? 0))
      return { ...row, state: ADVERSE_STATES[adverse_verdict], credential_id: null, tier: 0, valid_until: null };
    // A clock that is set back must not revive a credential that has been recorded as ended.
    return ended_at === null ? row : { ...row, valid_until: Math.min(valid_until ?? now, now) };
  });
}

export async function standingUnder(
  sql: Sql,
  agent: string,
  policyId: string,
  now: number,
): Promise<Standing | undefined> {
  return (await standingsOf(sql, agent, now)).find(({ policy_id }) => policy_id === policyId);
}

/** Why an agent may not act on this standing; undefined when it may. */
export function problemWith(
  { state, credential_id, valid_until }: StandingRow,
  now: number,
): ReasonOf<"credential"> | undefined {
  if (state === "revoked" || state === "blocked") return state;
  if (credential_id === null) return "notAdmitted";
  return now >= (valid_until ?? 0) ? "credentialExpired" : undefined;
}
