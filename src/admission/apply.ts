import { timestamp } from "../crypto/time.js";
import { drawExam, type ExamItem } from "../exam/draw.js";
import { prepareCases } from "../exam/scenarios/prepare.js";
import type { Gate } from "../gate/gate.js";
import { type Command, evaluationFor, isListedParty, policyInput } from "../gate/handler.js";
import type { HeldPolicy } from "../gate/policies.js";
import { nextStep, ourExt } from "../protocol/catalogue.js";
import { errorsOf, permissionDenied } from "../protocol/errors.js";
import type { Ext } from "../protocol/payloads.js";
import { observed, policyNotHeld } from "../signals/input.js";
import { newId } from "../store/ids.js";
import type { Sql } from "../store/sql.js";
import { closeApplication, isLive, latestApplications } from "./applications.js";
import { nextAttemptAt, unusedRenewal } from "./attempts.js";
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
    if (gate.keys.has(agent) || isListedParty(gate.settings, agent)) {
      throw permissionDenied("A supervisor's or relying party's key cannot apply. Use a key of the agent's own.");
    }
    const { policy } = await policyToApplyUnder(gate.ledger.sql, gate, policyRef);
    const submission = await obtainSubmission(request.payload, gate.settings.submissionOrigins);
    const { vouchers, inputs } = await checkRequirements(policy, submission, agent, gate);
    await prepareCases(policy);
    const wantsRenewal = ourExt(request.payload).renew === true;

    return async (transaction) => {
      const { sql, now } = transaction;
      const held = await policyToApplyUnder(sql, gate, policyRef);
      await refuseIfReused(sql, submissionDigest, agent);
      const holder = { agent, policy_id: policy.id };
      const renews = wantsRenewal ? await unusedRenewal(transaction, holder) : undefined;
      const opensAt = renews ? now : await nextAttemptAt(sql, holder, policy.maxAttempts);
      if (now < opensAt) throw tooManyAttempts(policy.maxAttempts, timestamp(opensAt));

      const [last] = await latestApplications(sql, holder, 1);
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
        observed("attempts", { source: "ledger", now, satisfies: true, reason: renews ? "renewal" : "within-limit" }),
        ...inputs,
      ]);
      await transaction.record(
        "applicationOpened",
        { applicationId, agent, policy: held.ref, accountable: [...new Set(vouchers.map(({ issuer }) => issuer))] },
        { submission, submissionDigest, attempt, respondBy, items, vouchers, renews, evaluation },
      );

      const criteria = items.map(({ criterionId, prompt }) => ({ criterionId, prompt }));
      return {
        applicationId,
        witnessDraw: { algorithm: "sha256-canonical-json", submissionDigest, criteria },
        respondBy: timestamp(respondBy),
        ext: afterApplying(items, renews),
      };
    };
  },
};

function afterApplying(items: ExamItem[], renews: string | undefined): Ext {
  const trials = items.filter(({ kind }) => kind === "trial").map(({ criterionId }) => criterionId);
  if (trials.length === 0)
    return nextStep("respond", "Answer every criterion in your own words, before respondBy.", { renews });
  const hint = "Work through each trial. Then answer every criterion in your own words, before respondBy.";
  return nextStep("trial", hint, { renews, trials });
}

/** The policy that a reference names, if that version still takes applications. */
async function policyToApplyUnder(sql: Sql, gate: Gate, reference: string): Promise<HeldPolicy> {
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
    throw refusal(
      "submissionReused",
      "Another agent has used this submission. Add something of your own to it, such as your DID.",
    );
}

function tooManyAttempts(count: number, opensAt: string): Error {
  const message = `The policy allows ${count} applications a day. The next may open at ${opensAt}.`;
  return refusal("tooManyAttempts", message, { details: { opensAt } });
}
