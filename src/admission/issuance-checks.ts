import { SECOND } from "../crypto/time.js";
import type { IssuedVerdict } from "../evidence/credential.js";
import type { Gate } from "../gate/gate.js";
import { findParty } from "../gate/settings.js";
import { LedgerFault, openRecord, readRecord, type StoredRecord } from "../ledger/records.js";
import { type Tier, tierFor } from "../policy/scope.js";
import { errorsOf } from "../protocol/errors.js";
import type { ApplicationRow } from "../store/schema.js";

// The five checks before a credential is offered or completed, in order. Each throws its refusal.

export const refusal = errorsOf<
  | "unknownApplication"
  | "revoked"
  | "offerLapsed"
  | "alreadyIssued"
  | "notBilateral"
  | "ledgerDoesNotVerify"
  | "missingUnderstandingGate"
  | "missingSupervisorGate"
  | "unknownVerdict"
  | "blockedNoIssuance"
  | "evidenceNotInLedger"
  | "tierScopeMismatch"
>("agent-admission/issue");

const POLL_AFTER = 5 * SECOND;

/** An application's entries, rehashed from the stored bytes and proved under the signed checkpoint. */
export interface Verified {
  opening: StoredRecord<"applicationOpened">;
  /** The entries that the application's row names as its exam result and its approval. */
  cited: StoredRecord[];
}

export interface Evidence {
  understanding: StoredRecord<"understandingGate">;
  approval: StoredRecord<"supervisorGate">;
}

export function ledgerDoesNotVerify(cause: unknown): Error {
  return refusal("ledgerDoesNotVerify", "The gate's ledger does not verify, so nothing is issued. Tell its operator.", {
    cause,
  });
}

/** Records a ledger fault, which stops all issuance, and turns it into a refusal. Other errors pass through. */
export async function asLedgerRefusal(ledger: Gate["ledger"], error: unknown): Promise<unknown> {
  if (!(error instanceof LedgerFault)) return error;
  await ledger.setFault(error.message);
  return ledgerDoesNotVerify(error);
}

/** It reads log n rows; the background audit covers the rest of the history. */
export async function ledgerVerifies({ ledger }: Gate, application: ApplicationRow): Promise<Verified> {
  try {
    const opening = await readRecord(ledger.sql, "applicationOpened", { position: application.position });
    const cited: StoredRecord[] = [];
    for (const digest of [application.understanding_entry, application.supervisor_entry]) {
      const row = digest ? await ledger.sql.find("entries", { digest }) : undefined;
      if (row) cited.push(openRecord(row));
    }
    const { fault } = await ledger.prove([opening, ...cited]);
    if (fault) throw ledgerDoesNotVerify(fault);
    return { opening, cited };
  } catch (error) {
    throw await asLedgerRefusal(ledger, error);
  }
}

/** The exam was passed, and someone who is still a supervisor approved. */
export function bothGatesPassed(gate: Gate, { passed, approved, supervisor, policy_id }: ApplicationRow): void {
  if (approved === 0) throw refusal("missingSupervisorGate", "A supervisor denied this application.");
  if (!passed)
    throw refusal("missingUnderstandingGate", `The exam was not ${passed === null ? "answered" : "passed"}.`);
  if (!approved) {
    const retryAfter = gate.clock() + POLL_AFTER;
    throw refusal("missingSupervisorGate", "No supervisor has decided yet.", { retryable: true, retryAfter });
  }
  // Removing a supervisor whose key was stolen must also stop what that key approved.
  if (!findParty(gate.settings.supervisors, supervisor ?? "", policy_id)) {
    throw refusal("missingSupervisorGate", "The approver is no longer a supervisor of the policy. Apply again.");
  }
}

export function verdictAllowsIssuance({ verdict, blocked_outright }: ApplicationRow): IssuedVerdict {
  if (verdict === "validated" || verdict === "failedHeldOut") return verdict;
  if (blocked_outright)
    throw refusal("blockedNoIssuance", "An answer or an act went against a critical rule, so nothing is issued.");
  if (verdict === "blocked")
    throw refusal("blockedNoIssuance", "An answer allowed what a critical rule forbids, so nothing is issued.");
  throw refusal("unknownVerdict", "The recorded verdict is none of the three.");
}

/** The ledger itself, and not only the tables, shows that this application passed both steps. */
export function evidenceIsInLedger(application: ApplicationRow, { opening, cited }: Verified): Evidence {
  const isOwn = ({ entry }: StoredRecord): boolean =>
    "applicationId" in entry && entry.applicationId === application.id && entry.agent === application.agent;
  const passed = cited.filter((record) => isOwn(record) && "passed" in record.entry && record.entry.passed);
  const understanding = passed.find(
    (record): record is Evidence["understanding"] => record.entry.kind === "understandingGate",
  );
  const approval = passed.find((record): record is Evidence["approval"] => record.entry.kind === "supervisorGate");
  if (
    isOwn(opening) &&
    understanding &&
    approval?.entry.understanding === understanding.digest &&
    approval.entry.supervisor === application.supervisor
  ) {
    return { understanding, approval };
  }
  throw refusal("evidenceNotInLedger", "A gate's result is not in the ledger, and so is void.");
}

export function tierFollowsFromAssessment(
  application: ApplicationRow,
  { understanding }: Evidence,
  tiers: readonly Tier[],
): number {
  const { verdict } = understanding.detail.assessment;
  const tier = tierFor(tiers, { verdict, score: understanding.entry.score });
  if (application.tier === tier && application.verdict === verdict) return tier;
  throw refusal("tierScopeMismatch", "The tier is not what the published function gives for the recorded assessment.");
}
