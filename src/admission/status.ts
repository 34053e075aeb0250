import { timestamp } from "../crypto/time.js";
import { type Gate, policyUrl } from "../gate/gate.js";
import type { Query } from "../gate/handler.js";
import { anchorsReached } from "../gate/outbox.js";
import { findParty } from "../gate/settings.js";
import { NS, ourExt } from "../protocol/catalogue.js";
import { errorsOf, malformed, permissionDenied, TaskError } from "../protocol/errors.js";
import type { StatusResponse } from "../protocol/payloads.js";
import { scopeInForce } from "../standing/scope-in-force.js";
import { type CredentialStanding, credentialStandingOf, revokedAt } from "../standing/standing.js";
import { findSuspension } from "../standing/suspensions.js";
import type { CredentialRow, LiveState } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";
import { isLive, latestApplications } from "./applications.js";

const refusal = errorsOf<"unknownAgent">("agent-admission/status");

export const status: Query<"status"> = {
  async answer({ document, payload, sender }, gate) {
    const { policy } = ourExt(payload);
    if (policy !== undefined && (typeof policy !== "string" || policy.includes("\0")))
      throw malformed(`ext["${NS}"].policy must be a policy id.`);
    const credential = await findCredential(gate.ledger.sql, { policy, ...payload });
    // With no time of issue, a signed request could be replayed for ever.
    const reader = document.issuedAt ? sender : undefined;
    if (!mayReadStanding(gate, reader, credential?.agent ?? payload.agent, credential?.policy_id ?? policy)) {
      throw permissionDenied(
        "This gate shows standing only to its relying parties, on a signed request with issuedAt.",
      );
    }
    // During a ledger fault the tables cannot be trusted, so only a revocation is reported.
    if (gate.ledger.fault && !credential?.ended_by) {
      throw new TaskError("unavailable", "The gate cannot establish this standing just now.", {
        cause: gate.ledger.fault,
      });
    }
    if (!credential) throw refusal("unknownAgent", await whyNoCredential(gate, payload.agent, reader, policy));
    return statusOf(gate, credential);
  },
};

const UNDER_WAY: Record<LiveState, string> = {
  open: "waits for your answers",
  waiting: "waits for a supervisor",
  approved: "has been approved: collect its result",
  offered: "has an offer that you have not signed: collect it",
};

/** Only the agent itself is told how its application stands. */
async function whyNoCredential(gate: Gate, agent?: string, reader?: string, policy?: string): Promise<string> {
  if (agent === undefined) return "There is no such completed credential.";
  if (reader !== agent) return "That agent has no completed credential. An application may still be under way.";
  const { sql } = gate.ledger;
  const ids = policy === undefined ? (await gate.policies.list(sql)).map(({ ref }) => ref.id) : [policy];
  for (const policy_id of ids) {
    const [latest] = await latestApplications(sql, { agent, policy_id }, 1);
    if (!latest || !isLive(latest) || (latest.state === "open" && gate.clock() > latest.respond_by)) continue;
    return `You hold no credential yet. Your application ${latest.id} ${UNDER_WAY[latest.state as LiveState]}.`;
  }
  return "You hold no credential, and have no application under way.";
}

export function mayReadStanding(
  { settings }: Gate,
  reader: string | undefined,
  agent: string | undefined,
  policyId: string | undefined,
): boolean {
  if (settings.statusAccess === "public" || (reader !== undefined && reader === agent)) return true;
  return [settings.relyingParties, settings.supervisors].some((parties) => findParty(parties, reader, policyId));
}

const completedBy = (db: Sql["db"], agent: string) =>
  db
    .selectFrom("credentials")
    .selectAll()
    .where("agent", "=", agent)
    .where("issued_position", "is not", null)
    .orderBy("issued_position", "desc")
    .limit(1);

const newest = prepared((db, { agent }: { agent: string }) => completedBy(db, agent));

const newestUnder = prepared((db, { agent, policy }: { agent: string; policy: string }) =>
  completedBy(db, agent).where("policy_id", "=", policy),
);

async function findCredential(
  sql: Sql,
  { agent = "", credentialId, policy }: { agent?: string; credentialId?: string; policy?: string },
): Promise<CredentialRow | undefined> {
  if (credentialId === undefined)
    return policy === undefined ? sql.first(newest, { agent }) : sql.first(newestUnder, { agent, policy });
  const credential = await sql.find("credentials", { id: credentialId });
  const fits =
    credential?.agent === (agent || credential?.agent) && credential?.policy_id === (policy ?? credential?.policy_id);
  return fits ? credential : undefined;
}

/** For a completed credential. */
export async function statusOf(gate: Gate, credential: CredentialRow): Promise<StatusResponse> {
  const { sql } = gate.ledger;
  const { agent, verdict, tier, policy_id: policy, policy_version: policyVersion } = credential;
  const credentialId = credential.id as string;
  const marks = gate.settings.anchors.length > 0 ? await sql.list("outbox", { subject: credentialId }) : undefined;
  const now = gate.clock();
  const revoked = revokedAt(credential, now);
  const validUntil = timestamp(credential.valid_until);
  return {
    agent,
    credentialId,
    verdict,
    tierGrant: { tier, scopeFunction: policyUrl(gate, policy, policyVersion) },
    issuedAt: timestamp(credential.issued_at as number),
    revoked: revoked !== undefined,
    ...(revoked !== undefined && { revokedAt: timestamp(revoked) }),
    ...(marks && { anchors: anchorsReached(marks, "issued") }),
    ext: { [NS]: { policy, policyVersion, validUntil, ...(await inForce(gate, credential, now)) } },
  };
}

/** The credential's standing, and the operations that it covers now. */
async function inForce(
  gate: Gate,
  credential: CredentialRow,
  now: number,
): Promise<{ standing: CredentialStanding | "suspended"; scope: string[] }> {
  const { sql } = gate.ledger;
  const { agent, tier, policy_id, policy_version: policyVersion } = credential;
  const standing = credentialStandingOf(credential, now);
  if (standing === "revoked" || standing === "expired") return { standing, scope: [] };
  if (await findSuspension(sql, policy_id, [agent])) return { standing: "suspended", scope: [] };
  const current = await gate.policies.current(sql, policy_id);
  return { standing, scope: current ? await scopeInForce(sql, gate, current.policy, { tier, policyVersion }) : [] };
}
