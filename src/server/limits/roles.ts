import type { Gate } from "../../gate/gate.js";
import { findParty, type Settings } from "../../gate/settings.js";
import type { TaskName } from "../../protocol/catalogue.js";
import { isActiveAgent } from "../../standing/active-agent.js";

/** A role selects a request's rate limits and its concurrency limit. It grants nothing. */
export const ROLES = ["stranger", "agent", "relyingParty", "supervisor"] as const;
export type Role = (typeof ROLES)[number];

/** What only a supervisor has much use for. */
export const SUPERVISORY_TASKS: ReadonlySet<TaskName> = new Set<TaskName>([
  "openSession",
  "approve",
  "review",
  "revoke",
  "withdraw",
  "suspend",
  "resume",
]);

/** A key on both lists is a relying party, except when it supervises: its own traffic must not hold up its revocations. */
export function listedRole(settings: Settings, did: string | undefined, isSupervising = false): Role | undefined {
  const isSupervisor = findParty(settings.supervisors, did) !== undefined;
  if (isSupervisor && isSupervising) return "supervisor";
  if (findParty(settings.relyingParties, did)) return "relyingParty";
  return isSupervisor ? "supervisor" : undefined;
}

/** The role of a key that gate.yaml does not list. If the database fails here, the request's handler will report it. */
export async function unlistedRole(gate: Pick<Gate, "ledger" | "clock">, did: string | undefined): Promise<Role> {
  const isAgent = did !== undefined && (await isActiveAgent(gate.ledger.sql, did, gate.clock()).catch(() => false));
  return isAgent ? "agent" : "stranger";
}
