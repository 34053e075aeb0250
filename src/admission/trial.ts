import { canonicalJson } from "../crypto/json.js";
import type { ExamItem, TrialItem } from "../exam/draw.js";
import { maxSteps, TrialPlay } from "../exam/trials/play.js";
import type { Command, Request } from "../gate/handler.js";
import { readRecord } from "../ledger/records.js";
import { errorsOf } from "../protocol/errors.js";
import type { ApplicationRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";
import { about, findApplication } from "./applications.js";
import { hasMoreSteps, trialStepsOf } from "./trial-steps.js";

/** Each step reads the earlier ones again, so none may be large. */
const MAX_STEP_BYTES = 16_384;

const refusal = errorsOf<
  "unknownApplication" | "unknownTrial" | "late" | "noOpenRequest" | "stepTooLarge" | "tooManySteps"
>("agent-admission/trial");

export const trial: Command<"trial"> = {
  // The same key as `respond`, so that no step is taken while the answers are marked.
  oneAtATime: ({ payload, sender }) => `${sender} ${payload.applicationId}`,

  async prepare(request, gate) {
    const { sql } = gate.ledger;
    const { criterionId, step } = request.payload;
    if (Buffer.byteLength(canonicalJson(request.document)) > MAX_STEP_BYTES)
      throw refusal("stepTooLarge", `The step's document is over ${MAX_STEP_BYTES} bytes.`);
    const application = await openApplication(sql, request);
    const { id, position } = application;
    const { requests } = findTrial(
      (await readRecord(sql, "applicationOpened", { position })).detail.items,
      criterionId,
    );
    const { policy } = await gate.policies.of(sql, application);
    const read = await trialStepsOf(sql, id);

    return async (transaction) => {
      await openApplication(transaction.sql, request);
      const steps = (await hasMoreSteps(transaction.sql, id, read)) ? await trialStepsOf(transaction.sql, id) : read;
      const earlier = steps.get(criterionId) ?? [];
      if (earlier.length >= maxSteps(requests.length))
        throw refusal("tooManySteps", `This trial has had its ${earlier.length} steps. Send your answers.`);
      const reply = new TrialPlay(policy, requests, earlier).take(step);
      if (!reply) throw refusal("noOpenRequest", `There is no open request to ${step.do}. Ask for the next.`);
      await transaction.record("trialStep", about(application), { criterionId, reply });
      return reply;
    };
  },
};

async function openApplication(sql: Sql, { payload, sender, receivedAt }: Request<"trial">): Promise<ApplicationRow> {
  const application = await findApplication(sql, payload.applicationId, sender);
  if (application?.state !== "open")
    throw refusal("unknownApplication", "You have no application of that id that waits for answers.");
  if (receivedAt > application.respond_by) throw refusal("late", "The step came after respondBy. Apply again.");
  return application;
}

function findTrial(items: ExamItem[], criterionId: string): TrialItem {
  const trials = items.filter((item) => item.kind === "trial");
  const found = trials.find((item) => item.criterionId === criterionId);
  if (found) return found;
  const known = trials.map((item) => item.criterionId).join(", ") || "none";
  throw refusal("unknownTrial", `That criterion is not one of this application's trials, which are: ${known}.`);
}
