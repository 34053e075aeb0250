import type { CredentialRow, StandingRow } from "../store/schema.js";

export type CredentialStanding = "admitted" | "sandboxed" | "expired" | "revoked";

/** What a completed credential is worth now. One that was replaced counts as revoked, as its status bit says. */
export function standingOf(
  credential: Pick<CredentialRow, "ended_at" | "valid_until" | "verdict">,
  now: number,
): CredentialStanding {
  if (credential.ended_at !== null) return "revoked";
  if (now >= credential.valid_until) return "expired";
  return credential.verdict === "validated" ? "admitted" : "sandboxed";
}

/** Why an agent may not act on this standing; undefined when it may. */
export function obstacleTo({ state, credential_id, valid_until }: StandingRow, now: number): string | undefined {
  if (state === "revoked" || state === "blocked") return state;
  if (credential_id === null) return "notAdmitted";
  return now >= (valid_until ?? 0) ? "credentialExpired" : undefined;
}

/** An agent that was sandboxed, blocked or revoked cannot get back in as someone's delegate. */
export function isBarred(standing: StandingRow | undefined): boolean {
  return standing !== undefined && standing.state !== "admitted";
}
