import { canonicalJson } from "../crypto/json.js";
import type { EntryAudits } from "../ledger/audit/causes.js";
import type { Projections } from "../ledger/projection.js";
import type { PolicyDefinition } from "../policy/policy.js";

/** When credentials from earlier versions end, for a version that is published at this time. */
export function reexaminationDeadline({ reexamineWithin }: PolicyDefinition, at: number): number | null {
  return reexamineWithin === undefined ? null : at + reexamineWithin;
}

export const policyProjections: Projections = {
  policyPublished: (sql, { entry, detail }, at) =>
    sql.insert("policies", {
      ...entry.policy,
      position: entry.index,
      reexamine_by: reexaminationDeadline(detail.definition, at),
      salt: detail.examSalt,
      definition: canonicalJson(detail.definition),
    }),
};

export const policyAudits: EntryAudits<"policyPublished"> = {
  policyPublished: { causes: () => [], needsNoRequest: () => true },
};
