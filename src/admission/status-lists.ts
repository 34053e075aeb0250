import type { JsonObject } from "../crypto/json.js";
import { withProof } from "../crypto/proof.js";
import { timestamp } from "../crypto/time.js";
import {
  draftStatusList,
  emptyBits,
  encodeList,
  STATUS_LIST_LENGTH,
  type StatusPurpose,
} from "../evidence/status-list.js";
import { type Gate, statusListUrl } from "../gate/gate.js";
import { issuerOfList } from "../gate/key-terms.js";
import { TaskError } from "../protocol/errors.js";
import { enforceDeadlines } from "./deadlines.js";

const TABLES = { revocation: "status_lists", suspension: "suspension_lists" } as const;

/**
 * Signed afresh from one row, so a change shows in the very next fetch. Undefined for a list that is not in use.
 * The issuer of its credentials signs it, as stock verifiers require, unless the current key is asked for or alone is left.
 */
export async function signedStatusList(
  gate: Gate,
  list: number,
  purpose: StatusPurpose = "revocation",
  byCurrentKey = false,
): Promise<JsonObject | undefined> {
  const { sql } = gate.ledger;
  // An edited row could have cleared a bit, and a signature would make that true for every verifier.
  const { fault } = await gate.ledger.head();
  if (fault) throw new TaskError("unavailable", "The gate cannot establish any status just now.", { cause: fault });
  if (list !== 1 && !(await sql.find("credentials", { serial: (list - 1) * STATUS_LIST_LENGTH }))) return undefined;
  await enforceDeadlines(gate);
  const now = gate.clock();
  const encodedList = await encodeList((await sql.find(TABLES[purpose], { id: list }))?.bits ?? emptyBits());
  const issuer = byCurrentKey ? gate.did : issuerOfList(gate.keyTerms, list);
  const signer = gate.retiredSigners.find(({ did }) => did === issuer) ?? gate.signer;
  const draft = draftStatusList({
    gate: signer.did,
    url: statusListUrl(gate, list, purpose),
    purpose,
    encodedList,
    now,
  });
  return withProof(draft, signer, { created: timestamp(now), proofPurpose: "assertionMethod" });
}
