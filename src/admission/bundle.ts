import { digest } from "../crypto/digest.js";
import { withProof } from "../crypto/proof.js";
import { timestamp } from "../crypto/time.js";
import { type ENTRY_KINDS, type EvidenceBundle, STATUS_TYPE, STEPS, type Step } from "../evidence/bundle.js";
import type { Credential } from "../evidence/credential.js";
import type { ProvenEntry } from "../evidence/entries.js";
import { checkpointIn } from "../evidence/witnessed.js";
import type { Gate } from "../gate/gate.js";
import { witnessedBeside } from "../gate/witnesses/stored.js";
import { LedgerFault, readRecord, requestOf, type StoredRecord } from "../ledger/records.js";
import { publish } from "../policy/published.js";
import { ourExt } from "../protocol/catalogue.js";
import { TaskError } from "../protocol/errors.js";
import type { Ext } from "../protocol/payloads.js";
import type { CredentialRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";
import { statusOf } from "./status.js";

/** `asOf` is a time from before the row was read, so that the status never claims to be fresher than it is. */
export async function assembleBundle(gate: Gate, row: CredentialRow, asOf: number): Promise<EvidenceBundle> {
  const { sql } = gate.ledger;
  const records = await recordsBehind(sql, row);
  const { proven, fault } = await gate.ledger.prove(STEPS.map((step) => records[step]));
  if (fault) throw new TaskError("unavailable", "The gate's ledger has a fault, so it vouches for no credential.");

  const { checkpoint } = proven[0] as ProvenEntry;
  const entries = proven.map(({ entry, inclusion }, i) => [STEPS[i], { entry, inclusion }]);
  const witnessed = await witnessedBeside(sql, gate.settings.witnesses, checkpointIn(checkpoint).size);
  const held = await gate.policies.of(sql, row);
  const policy = publish(held.terms, records.understanding.entry.grader, held.policy.marking);
  const { statement } = records.approval.detail;
  const status = {
    type: STATUS_TYPE,
    asOf: timestamp(asOf),
    ...(witnessed.length > 0 && { witnessed }),
    ...(await statusOf(gate, row)),
    covers: { policy: digest(policy), checkpoint: digest(checkpoint) },
    ...(statement && { approval: statement }),
    ...(gate.keys.changes.length > 0 && { keyHistory: gate.keys.changes }),
  } as const;
  return {
    credential: completedCredential(records.issuance, row),
    policy,
    entries: Object.fromEntries(entries),
    checkpoint,
    supervisor: records.approval.entry.supervisor,
    status: await withProof(status, gate.signer, { created: status.asOf, proofPurpose: "assertionMethod" }),
  };
}

type Records = { [S in Step]: StoredRecord<(typeof ENTRY_KINDS)[S]> };

async function recordsBehind(sql: Sql, row: CredentialRow): Promise<Records> {
  const application = await sql.find("applications", { id: row.application_id });
  if (!application) throw new LedgerFault(`the application ${row.application_id} is missing`);
  const issuance = await readRecord(sql, "credentialIssued", { digest: row.issued_entry ?? "" });
  const { understandingChallenge, supervisorApproval } = issuance.entry.gates;
  return {
    application: await readRecord(sql, "applicationOpened", { position: application.position }),
    understanding: await readRecord(sql, "understandingGate", { digest: understandingChallenge }),
    approval: await readRecord(sql, "supervisorGate", { digest: supervisorApproval }),
    issuance,
  };
}

/** The completed credential is in the agent's signed request, which is stored with the issuance entry. */
function completedCredential(issuance: Records["issuance"], { id }: CredentialRow): Credential {
  const { credential = null } = ourExt(requestOf<{ ext?: Ext }>(issuance)?.payload ?? {});
  if (digest(credential) === id) return credential as Credential;
  throw new LedgerFault(`it did not issue the credential ${id}`, issuance.entry.index);
}
