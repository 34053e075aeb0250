import { canonicalJson } from "../crypto/json.js";
import type { EntryAudits } from "../ledger/audit/causes.js";
import type { Projections } from "../ledger/projection.js";

export const policyProjections: Projections<"policyPublished"> = {
  policyPublished: (sql, { entry, detail }) =>
    sql.insert("policies", {
      ...entry.policy,
      position: entry.index,
      salt: detail.examSalt,
      definition: canonicalJson(detail.definition),
    }),
};

export const policyAudits: EntryAudits<"policyPublished"> = {
  policyPublished: { causes: () => [], needsNoRequest: () => true },
};
