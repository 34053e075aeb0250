import type { NewEntry } from "../../ledger/details.js";
import type { Sql } from "../../store/sql.js";
import type { NeededRole } from "./held.js";

const supervisor = (party: string, policy: string | null = null): NeededRole => ({ party, role: "supervisor", policy });

const relyingParty = (party: string, policy: string | null = null): NeededRole => ({
  party,
  role: "relyingParty",
  policy,
});

/** The role that an entry's cause had to hold, if any. `request` is the signed request's text, and `sql` the state before it. */
export async function roleNeededFor(
  { kind, fields, detail }: NewEntry,
  request: string | null,
  sql: Sql,
): Promise<NeededRole | undefined> {
  const policyOf = async (id: string): Promise<string | undefined> =>
    (await sql.find("applications", { id }))?.policy_id;

  switch (kind) {
    case "supervisorGate":
      return supervisor(fields.supervisor, await policyOf(fields.applicationId));
    case "applicationClosed":
    case "credentialEnded":
      if (fields.cause !== "revoked" || request === null) return undefined;
      return supervisor(JSON.parse(request).issuer, await policyOf(fields.applicationId));
    case "actionReviewed":
      return supervisor(fields.supervisor, (await sql.find("escalations", { id: fields.decisionId }))?.policy_id);
    case "authoritySuspended":
    case "authorityResumed":
      return supervisor(fields.supervisor, fields.policy);
    case "delegationWithdrawn": {
      const delegation = await sql.find("delegations", { id: fields.delegationId });
      return fields.by === delegation?.delegator ? undefined : supervisor(fields.by, delegation?.policy_id);
    }
    case "actionDecided":
      return detail.caller === fields.agent && !fields.redeems ? undefined : relyingParty(detail.caller, fields.policy);
    case "actionReported": {
      const decision = await sql.find("decisions", { id: fields.decisionId });
      return fields.reporter === decision?.agent ? undefined : relyingParty(fields.reporter, decision?.policy_id);
    }
    default:
      return undefined;
  }
}
