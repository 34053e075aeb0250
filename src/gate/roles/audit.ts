import type { EntryAudits } from "../../ledger/audit/causes.js";
import type { NewEntry } from "../../ledger/details.js";
import type { StoredRecord } from "../../ledger/records.js";
import type { Sql } from "../../store/sql.js";
import { ROLE_NAMES } from "../../views/wording.js";
import { holdsRole, rolesRecordedFrom } from "./held.js";
import { roleNeededFor } from "./needed.js";

export const roleAudits: EntryAudits<"roleChanged"> = {
  roleChanged: { causes: () => [], needsNoRequest: () => true },
};

/** Entries from before the ledger recorded any role cannot be held to one. */
export async function problemWithRole({ entry, detail, text }: StoredRecord, state: Sql): Promise<string | undefined> {
  const needed = await roleNeededFor({ kind: entry.kind, fields: entry, detail } as NewEntry, text.request, state);
  if (!needed || (await holdsRole(state, needed)) || (await rolesRecordedFrom(state)) === null) return undefined;
  const { party, role, policy } = needed;
  return `${party} was not a ${ROLE_NAMES[role]}${policy ? ` of ${policy}` : ""} at the time`;
}
