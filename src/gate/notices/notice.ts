import { timestamp } from "../../crypto/time.js";

/** What a hook can be told. `id` names the application, the decision, the credential or the ledger entry. */
export type Occurrence = { id: string } & (
  | { event: "applicationWaiting"; policy: string; agent: string }
  | { event: "escalationWaiting"; policy: string; agent: string; operation: string; target?: string }
  | { event: "revoked"; policy: string; agent: string; cause: "revoked" | "adverseVerdict" }
  | { event: "suspended" | "resumed"; policy: string; agent?: string }
  | { event: "expiring"; policy: string; agent: string; validUntil: string }
  | { event: "ledgerFault"; fault: string }
);

export const EVENTS = [
  "applicationWaiting",
  "escalationWaiting",
  "revoked",
  "suspended",
  "resumed",
  "expiring",
  "ledgerFault",
] as const satisfies Occurrence["event"][];

export type Notice = Occurrence & { at: string; console: string };

export function noticeOf(occurrence: Occurrence, gateUrl: string, now: number): Notice {
  return { ...occurrence, at: timestamp(now), console: `${gateUrl}/console/` };
}

/** The console's page for what the notice is about. */
export function linkOf(notice: Notice): string {
  const page = (screen: string, id: string): string => `${notice.console}#/${screen}/${encodeURIComponent(id)}`;
  if (notice.event === "applicationWaiting") return page("application", notice.id);
  if (notice.event === "escalationWaiting") return page("escalation", notice.id);
  if (notice.event === "ledgerFault") return `${notice.console}#/ledger`;
  if (notice.agent) return page("agent", notice.agent);
  return `${notice.console}#/agents?${new URLSearchParams({ policy: notice.policy })}`;
}
