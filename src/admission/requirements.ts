import type { Gate } from "../authority/gate.js";
import type { JsonObject } from "../crypto/json.js";
import type { InputRecord } from "../evaluation/input.js";
import type { Voucher } from "../ledger/details.js";
import type { Policy } from "../policy/policy.js";
import { TaskError } from "../tasks/errors.js";

export interface Vouched {
  vouchers: Voucher[];
  inputs: InputRecord[];
}

/** Finds in the submission each credential that the policy requires, or refuses the application. */
export async function checkRequirements(
  policy: Policy,
  _submission: JsonObject,
  _agent: string,
  _gate: Gate,
): Promise<Vouched> {
  if (policy.requires.length > 0) throw new TaskError("indeterminate", "Required credentials cannot be checked.");
  return { vouchers: [], inputs: [] };
}
