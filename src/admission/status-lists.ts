import type { JsonObject } from "../crypto/json.js";
import { withProof } from "../crypto/proof.js";
import { timestamp } from "../crypto/time.js";
import { draftStatusList, emptyBits, encodeList, STATUS_LIST_LENGTH } from "../evidence/status-list.js";
import { type Gate, statusListUrl } from "../gate/gate.js";
import { endLapsedOffers } from "./offer.js";

/** Signed afresh from one row, so a revocation shows in the very next fetch. Undefined for a list that is not in use. */
export async function signedStatusList(gate: Gate, list: number): Promise<JsonObject | undefined> {
  const { sql } = gate.ledger;
  if (list !== 1 && !(await sql.find("credentials", { serial: (list - 1) * STATUS_LIST_LENGTH }))) return undefined;
  await endLapsedOffers(gate);
  const now = gate.clock();
  const encodedList = await encodeList((await sql.find("status_lists", { id: list }))?.bits ?? emptyBits());
  const draft = draftStatusList({ gate: gate.did, url: statusListUrl(gate, list), encodedList, now });
  return withProof(draft, gate.signer, { created: timestamp(now), proofPurpose: "assertionMethod" });
}
