import { SECOND } from "../crypto/time.js";
import { GraderUnavailable } from "../exam/grader.js";
import type { Gate } from "../gate/gate.js";
import { LedgerFault } from "../ledger/records.js";
import { TaskError } from "../protocol/errors.js";
import { bounded } from "../signals/input.js";
import { StoreError } from "../store/sql.js";
import { TurnedAway } from "./limits/refusals.js";

const RETRY_AFTER = 2 * SECOND;

/** Turns whatever was thrown into what the caller may be told, and logs the rest. */
export async function asTaskError(
  gate: Gate,
  failure: unknown,
  { task, sender }: { task?: string; sender?: string } = {},
): Promise<TaskError> {
  if (failure instanceof TurnedAway) {
    gate.log.warn({ task, sender, code: failure.reason }, "turned away");
    return failure;
  }
  if (failure instanceof TaskError) {
    const { code, cause } = failure;
    const why = cause === undefined ? undefined : bounded(describe(cause));
    gate.log[failure.httpStatus >= 500 ? "warn" : "info"]({ task, sender, code, why }, "refused");
    return failure;
  }
  if (failure instanceof LedgerFault) await reportFault(gate, failure.message);
  if (failure instanceof LedgerFault || failure instanceof StoreError) {
    gate.log.error(
      { task, sender, code: "unavailable", why: failure.message },
      "refused: the ledger could not be used",
    );
    return new TaskError("unavailable", "The gate cannot use its ledger just now. Send the same request again.", {
      retryAfter: gate.clock() + RETRY_AFTER,
    });
  }
  gate.log.error({ task, sender, code: "internalError", stack: (failure as Error)?.stack }, "failed");
  return new TaskError("internalError", "The gate failed. Its log has the cause.");
}

function describe(cause: unknown): string {
  // A judge's complaint about a request may quote the answer in it. One about the key or the model's name does not.
  if (cause instanceof GraderUnavailable) return cause.message.replace(/(HTTP (?!401|404)[45]\d\d).*/s, "$1");
  return cause instanceof Error ? cause.message : String(cause);
}

export async function reportFault({ ledger, log }: Gate, fault: string): Promise<void> {
  log.fatal({ fault }, "the ledger has a fault: nothing is issued or allowed until it is restored");
  await ledger
    .setFault(fault)
    .catch((error: Error) => log.error({ why: error.message }, "the fault could not be stored"));
}
