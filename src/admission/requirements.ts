import { isJsonObject, type JsonObject } from "../crypto/json.js";
import { checkAttestation } from "../evidence/attestations/check.js";
import { listOf, Unaccepted } from "../evidence/attestations/claims.js";
import type { Gate } from "../gate/gate.js";
import type { Voucher } from "../ledger/details.js";
import type { Policy } from "../policy/policy.js";
import { errorsOf, TaskError } from "../protocol/errors.js";
import { type InputRecord, observed } from "../signals/input.js";

/** Anyone with a key may apply, so the work that one application can cause is bounded. */
const MAX_CREDENTIALS = 8;

const refusal = errorsOf<"credentialRequired">("agent-admission/apply");

export interface Vouched {
  vouchers: Voucher[];
  inputs: InputRecord[];
}

type Requirement = Policy["requires"][number];

/** Finds in the submission each credential that the policy requires, or refuses the application. */
export async function checkRequirements(
  policy: Policy,
  submission: JsonObject,
  agent: string,
  gate: Gate,
): Promise<Vouched> {
  const carried = listOf(submission.credentials).filter(isJsonObject);
  const limit = Math.max(MAX_CREDENTIALS, policy.requires.length);
  if (policy.requires.length > 0 && carried.length > limit)
    throw refusal("credentialRequired", `A submission may carry at most ${limit} credentials.`);

  const found = await Promise.all(policy.requires.map((required) => findVoucher(required, carried, agent, gate)));
  const failures = found.filter((result) => result instanceof TaskError);
  // A known "no" wins: finding out the rest could not change it.
  if (failures[0]) throw failures.find(({ code }) => code !== "indeterminate") ?? failures[0];

  const vouchers = found as Voucher[];
  const now = gate.clock();
  const inputs = vouchers.map(({ type, issuer }) =>
    observed(type, { source: issuer, now, satisfies: true, reason: "attested", provenance: "asserted" }),
  );
  return { vouchers, inputs };
}

/** The first credential that meets the requirement, or else the error that says why none does. */
async function findVoucher(
  { type, issuers }: Requirement,
  carried: JsonObject[],
  subject: string,
  { clock, verifier }: Gate,
): Promise<Voucher | TaskError> {
  const failures: Unaccepted[] = [];
  for (const credential of carried.filter((each) => listOf(each.type).includes(type))) {
    try {
      return { type, ...(await checkAttestation(credential, { type, issuers, subject, now: clock() }, verifier)) };
    } catch (error) {
      if (!(error instanceof Unaccepted)) throw error;
      failures.push(error);
    }
  }
  const details = { type, issuers };
  const undecided = failures.find(({ code }) => code === "indeterminate");
  if (undecided)
    return new TaskError("indeterminate", `The ${type} could not be checked: ${undecided.message}.`, { details });
  const problem = failures[0]
    ? `The ${type} is not accepted: ${failures[0].message}.`
    : `The policy requires a credential of the type ${type}, in the submission's "credentials" list.`;
  return refusal("credentialRequired", problem, { details });
}
