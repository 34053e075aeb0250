import { isJsonObject } from "../crypto/json.js";
import type { Sql } from "../store/sql.js";

/** An entry as it was stored, which may be anything if it was damaged. */
export type StoredEntry = Record<string, unknown>;

/** Whom and what an entry is about. */
export interface EntrySubject {
  policy_id: string | null;
  agent?: string;
  principal?: string | null;
  operation?: string;
}

export function parseEntry(text: string): StoredEntry {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}

export async function subjectOf(sql: Sql, entry: StoredEntry): Promise<EntrySubject> {
  const { applicationId, decisionId, delegationId, policy, agent } = entry;
  const nothing = { policy_id: null };
  if (typeof applicationId === "string") return (await sql.find("applications", { id: applicationId })) ?? nothing;
  if (typeof decisionId === "string") return (await sql.find("decisions", { id: decisionId })) ?? nothing;
  if (typeof delegationId === "string") {
    const link = await sql.find("delegations", { id: delegationId });
    return link ? { policy_id: link.policy_id, agent: link.delegator } : nothing;
  }
  const id = isJsonObject(policy) ? policy.id : policy;
  return { policy_id: typeof id === "string" ? id : null, agent: typeof agent === "string" ? agent : undefined };
}
