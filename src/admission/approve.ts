import { type Command, evaluationFor, requireSupervisor, supervisorInput } from "../gate/handler.js";
import { NS, nextStep } from "../protocol/catalogue.js";
import { errorsOf } from "../protocol/errors.js";
import type { ApproveRequest } from "../protocol/payloads.js";
import { notRequired, observed } from "../signals/input.js";
import type { ApplicationRow } from "../store/schema.js";
import {
  about,
  endEarlierAdmission,
  findApplication,
  gateResult,
  isSuperseded,
  unacceptedAnswers,
  verdictInForce,
} from "./applications.js";
import { mismatchOf, statementIn, statementInvalid } from "./statement.js";

const refusal = errorsOf<
  "unknownApplication" | "supervisorIsAgent" | "alreadyDecided" | "notAnswered" | "answersReferred"
>("agent-admission/approve");

const unknown = (): Error => refusal("unknownApplication", "That agent has no such application, or it is closed.");

export const approve: Command<"approve"> = {
  async prepare(request, gate) {
    const { sender: supervisor, payload } = request;
    const passed = payload.decision === "approve";
    requireSupervisor(gate, supervisor);
    if (supervisor === payload.agent) throw refusal("supervisorIsAgent", "Nobody decides their own application.");
    const statement = await statementIn(request, gate);

    return async (transaction) => {
      const { sql, now } = transaction;
      const application = await findApplication(sql, payload.applicationId, payload.agent);
      if (!application) throw unknown();
      requireSupervisor(gate, supervisor, application.policy_id);
      refuseUnlessUndecided(application);
      const understanding = application.understanding_entry;
      if (passed && !understanding) refuseEarlyApproval(application, now);
      if (passed) refuseUnlessAccepted(application, payload);
      if (statement) {
        const { ref, terms } = await gate.policies.of(sql, application);
        const mismatch = mismatchOf(statement, application, { digest: ref.digest, tiers: terms.tiers }, now);
        if (mismatch) throw statementInvalid(mismatch);
      }

      const evaluation = evaluationFor(request, gate, now, [
        supervisorInput(gate, supervisor, application.policy_id, now),
        passed
          ? observed("response", { source: "ledger", now, satisfies: true, reason: "scored" })
          : notRequired("response"),
      ]);
      const record = await transaction.record(
        "supervisorGate",
        { passed, supervisor, understanding, ...about(application) },
        { evaluation, statement },
      );
      const verdict = verdictInForce(application);
      if (verdict && verdict !== "validated" && !(await isSuperseded(sql, application)))
        await endEarlierAdmission(transaction, gate, application, "adverseVerdict");
      const ext =
        passed && application.passed
          ? nextStep("requestOffer", "The agent asks for its offer.")
          : nextStep(undefined, "Nothing will be issued for this application.");
      return { applicationId: application.id, supervisorGate: gateResult(record), ext };
    };
  },
};

function refuseUnlessUndecided({ state, supervisor_entry, approved }: ApplicationRow): void {
  if (supervisor_entry)
    throw refusal("alreadyDecided", `A supervisor has already ${approved ? "approved" : "denied"} this application.`);
  if (state === "closed") throw unknown();
}

function refuseEarlyApproval({ respond_by, ungraded_answers }: ApplicationRow, now: number): never {
  if (now > respond_by && !ungraded_answers) throw unknown();
  throw refusal("notAnswered", "There is no scored response to approve yet.", { retryable: true });
}

function refuseUnlessAccepted(application: ApplicationRow, payload: ApproveRequest): void {
  const criterionIds = unacceptedAnswers(application, payload);
  if (criterionIds.length === 0) return;
  const message = `The grader referred ${criterionIds.join(", ")} to you. To approve, list each in ext["${NS}"].accepted.`;
  throw refusal("answersReferred", message, { details: { criterionIds } });
}
