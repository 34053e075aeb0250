import { canonicalJson } from "../crypto/json.js";
import { STATUS_LIST_LENGTH } from "../evidence/status-list.js";
import type { EntryAudits } from "../ledger/audit/causes.js";
import type { Projections } from "../ledger/projection.js";
import { nextSerial } from "./status-slots.js";

export const keyProjections: Projections = {
  async keyChanged(sql, { entry }) {
    const first_list = Math.ceil((await nextSerial(sql)) / STATUS_LIST_LENGTH) + 1;
    await sql.insert("key_changes", { position: entry.index, change: canonicalJson(entry.change), first_list });
  },
};

/** The change carries its own proofs, which the walk of the ledger checks. */
export const keyAudits: EntryAudits<"keyChanged"> = {
  keyChanged: { causes: () => [], needsNoRequest: () => true },
};
