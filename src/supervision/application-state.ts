import { collectBy, currentCredential, verdictInForce } from "../admission/applications.js";
import { findParty } from "../gate/settings.js";
import { scopeOf, scopeWithin } from "../policy/scope.js";
import { credentialStandingOf, revokedAt } from "../standing/standing.js";
import { findSuspension } from "../standing/suspensions.js";
import type { ApplicationRow, CredentialRow } from "../store/schema.js";
import type { ApplicationSummary } from "../views/queue.js";
import type { Viewer } from "./viewer.js";

type State = ApplicationSummary["present"];

export async function applicationStates(
  viewer: Viewer,
  row: ApplicationRow,
): Promise<Pick<ApplicationSummary, "state" | "present">> {
  const present = await presentState(viewer, row);
  switch (present) {
    case "void":
    case "suspended":
    case "replaced":
    case "expired":
    case "ended":
      return { state: row.state, present };
    default:
      return { state: present, present };
  }
}

/** The row holds the last step that was recorded. Time, gate.yaml and the credential's fate decide the rest. */
async function presentState(viewer: Viewer, row: ApplicationRow): Promise<State> {
  const { gate, sql, now } = viewer;
  const { state, closed_by, respond_by, ungraded_answers } = row;
  if (state === "open") return now > respond_by && !ungraded_answers ? "lapsed" : state;
  if (state === "closed") return closed_by === "lapsed" || closed_by === "revoked" ? closed_by : state;
  if (state !== "approved" && state !== "offered" && state !== "issued") return state;
  const credential = await sql.find("credentials", { application_id: row.id });
  if (state === "issued") return credential ? credentialState(viewer, credential) : state;
  if (now >= (credential?.lapses_at ?? collectBy(row))) return "lapsed";
  const isVoid =
    row.verdict !== "blocked" && !findParty(gate.settings.supervisors, row.supervisor ?? "", row.policy_id);
  return isVoid ? "void" : state;
}

async function credentialState({ sql, now }: Viewer, credential: CredentialRow): Promise<State> {
  const { ended_by, agent, policy_id } = credential;
  if (ended_by === "revoked" || ended_by === "replaced") return ended_by;
  if (revokedAt(credential, now) !== undefined) return "ended";
  if (credentialStandingOf(credential, now) === "expired") return "expired";
  return (await findSuspension(sql, policy_id, [agent])) ? "suspended" : "issued";
}

/** The credential in force that an application would end, and the operations that would go with it. */
export async function replacedBy(
  { gate, sql, now }: Viewer,
  row: ApplicationRow,
  state: State,
): Promise<ApplicationSummary["replaces"]> {
  if (state !== "waiting" && state !== "approved" && state !== "offered") return undefined;
  const held = await currentCredential(sql, row);
  if (!held || credentialStandingOf(held, now) !== "admitted") return undefined;
  const scopeIn = async (of: ApplicationRow | CredentialRow): Promise<string[]> =>
    scopeOf((await gate.policies.of(sql, of)).policy.tiers, of.tier ?? 0);
  const next = verdictInForce(row) === "blocked" ? [] : await scopeIn(row);
  const loses = (await scopeIn(held)).filter((entry) => !scopeWithin([entry], next));
  return { applicationId: held.application_id, tier: held.tier, loses };
}
