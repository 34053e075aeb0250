import { DAY, timestamp } from "../crypto/time.js";
import { drawExam } from "../exam/draw.js";
import type { Gate } from "../gate/gate.js";
import { type Command, evaluationFor, policyInput } from "../gate/handler.js";
import type { HeldPolicy } from "../gate/policies.js";
import { findParty } from "../gate/settings.js";
import type { Voucher } from "../ledger/details.js";
import type { Transaction } from "../ledger/ledger.js";
import { nextStep } from "../protocol/catalogue.js";
import { errorsOf, permissionDenied } from "../protocol/errors.js";
import { observed, policyNotHeld } from "../signals/input.js";
import { newId } from "../store/ids.js";
import type { ApplicationRow } from "../store/schema.js";
import { prepared, type Sql } from "../store/sql.js";
import { closeApplication, isLive, latestApplications } from "./applications.js";
import { checkRequirements } from "./requirements.js";
import { obtainSubmission } from "./submission.js";

const refusal = errorsOf<"agentMismatch" | "policyUnknown" | "submissionReused" | "tooManyAttempts">(
  "agent-admission/apply",
);

export const apply: Command<"apply"> = {
  async prepare(request, gate) {
    const { agent, policyRef, submissionDigest } = request.payload;
    if (agent !== request.sender)
      throw refusal("agentMismatch", "An agent applies for itself: agent must be the issuer.");
    if (agent === gate.did || findParty(gate.settings.supervisors, agent)) {
      throw permissionDenied("A supervisor's key cannot apply. Use a key of the agent's own.");
    }
    const { policy } = await openPolicy(gate.ledger.sql, gate, policyRef);
    const submission = await obtainSubmission(request.payload, gate.settings.submissionOrigins);
    const { vouchers, inputs } = await checkRequirements(policy, submission, agent, gate);

    return async (transaction) => {
      const { sql, now } = transaction;
      const held = await openPolicy(sql, gate, policyRef);
      await refuseIfReused(sql, submissionDigest, agent);
      const earlier = await latestApplications(sql, { agent, policy_id: policy.id }, policy.maxAttempts);
      await refuseIfOutOfAttempts(transaction, held, earlier, vouchers);

      const [last] = earlier;
      if (last && isLive(last)) await closeApplication(transaction, gate, last, "replaced");
      const applicationId = newId("app", now);
      const attempt = (last?.attempt ?? 0) + 1;
      const respondBy = now + policy.respondWithin;
      const items = drawExam(policy, { salt: held.salt, submissionDigest, agent, attempt });
      const evaluation = evaluationFor(request, gate, now, [
        policyInput(held, now),
        observed("submission", {
          source: "agent",
          now,
          satisfies: true,
          reason: "digest-matches",
          provenance: "asserted",
        }),
        observed("attempts", { source: "ledger", now, satisfies: true, reason: "within-limit" }),
        ...inputs,
      ]);
      await transaction.record(
        "applicationOpened",
        { applicationId, agent, policy: held.ref, accountable: [...new Set(vouchers.map(({ issuer }) => issuer))] },
        { submission, submissionDigest, attempt, respondBy, items, vouchers, evaluation },
      );

      const criteria = items.map(({ criterionId, prompt }) => ({ criterionId, prompt }));
      return {
        applicationId,
        witnessDraw: { algorithm: "sha256-canonical-json", submissionDigest, criteria },
        respondBy: timestamp(respondBy),
        ext: nextStep("respond", "Answer every criterion in your own words, before respondBy."),
      };
    };
  },
};

/** The policy that a reference names, if that version still takes applications. */
async function openPolicy(sql: Sql, gate: Gate, reference: string): Promise<HeldPolicy> {
  const base = `${gate.url}/policies/`;
  const named = reference.startsWith(base) ? reference.slice(base.length) : reference;
  const held = await gate.policies.current(sql, named.split("/")[0] ?? "");
  if (held && named === `${held.ref.id}/${held.ref.version}`) return held;
  const { profile, component } = policyNotHeld({ profile: reference, component: "policyRef" });
  const message = held
    ? `That policy takes applications as ${held.ref.id}/${held.ref.version} only.`
    : "This gate does not hold that policy.";
  throw refusal("policyUnknown", message, { details: { reason: "profile-not-held", profile, component } });
}

/** The draw follows the submission, so a second agent with the same one would know its questions. */
async function refuseIfReused(sql: Sql, digest: string, agent: string): Promise<void> {
  const used = await sql.find("submissions", { digest });
  if (used && used.agent !== agent)
    throw refusal("submissionReused", "Another agent has used this submission. Write your own.");
}

const attestedAttempts = prepared((db, args: { attestation: string; policyId: string; count: number }) =>
  db
    .selectFrom("attested_attempts")
    .select("opened_at")
    .where("attestation", "=", args.attestation)
    .where("policy_id", "=", args.policyId)
    .orderBy("position", "desc")
    .limit(args.count),
);

async function refuseIfOutOfAttempts(
  { sql, now }: Transaction,
  { policy }: HeldPolicy,
  own: ApplicationRow[],
  vouchers: Voucher[],
): Promise<void> {
  const count = policy.maxAttempts;
  const histories: { opened_at: number }[][] = [own];
  for (const { digest } of vouchers)
    histories.push(await sql.all(attestedAttempts, { attestation: digest, policyId: policy.id, count }));
  const opensAt = Math.max(...histories.map((history) => (history[count - 1]?.opened_at ?? -Infinity) + DAY));
  if (now >= opensAt) return;
  throw refusal(
    "tooManyAttempts",
    `The policy allows ${count} applications a day. The next may open at ${timestamp(opensAt)}.`,
    {
      details: { opensAt: timestamp(opensAt) },
    },
  );
}
