import { referredIn } from "../exam/verdict.js";
import { existing, flag, type Projections } from "../ledger/projection.js";

const listOrNull = (ids: string[]): string | null => (ids.length > 0 ? JSON.stringify(ids) : null);

export const applicationProjections: Projections = {
  async applicationOpened(sql, { entry, detail }, at) {
    await sql.insert("applications", {
      id: entry.applicationId,
      agent: entry.agent,
      position: entry.index,
      policy_id: entry.policy.id,
      policy_version: entry.policy.version,
      attempt: detail.attempt,
      state: "open",
      since: at,
      respond_by: detail.respondBy,
      refusals: 0,
      renews: detail.renews ?? null,
      opened_at: at,
    });
    await sql.put("submissions", { digest: detail.submissionDigest }, { agent: entry.agent });
  },

  trialStep: (sql, { entry: { applicationId, index }, detail }) =>
    sql.insert("trial_steps", { application_id: applicationId, position: index, criterion_id: detail.criterionId }),

  async responseRefused(sql, { entry: { applicationId: id, index } }) {
    const { refusals } = existing(await sql.find("applications", { id }));
    await sql.update("applications", { id }, { refusals: refusals + 1 });
    await sql.insert("unscored_responses", { application_id: id, position: index });
  },

  async responseUngraded(sql, { entry: { applicationId: id, index }, detail }) {
    await sql.update("applications", { id }, { ungraded_answers: detail.answersDigest });
    await sql.insert("unscored_responses", { application_id: id, position: index });
  },

  understandingGate: (sql, { digest, entry, detail: { assessment } }, at) =>
    sql.update(
      "applications",
      { id: entry.applicationId },
      {
        state: entry.passed ? "waiting" : "failed",
        since: at,
        understanding_entry: digest,
        passed: flag(entry.passed),
        score: entry.score,
        verdict: assessment.verdict,
        blocked_outright: assessment.blockedOutright ? 1 : null,
        referred: listOrNull(referredIn(assessment)),
        tier: assessment.tier,
      },
    ),

  async supervisorGate(sql, { digest, entry: { applicationId: id, passed, supervisor } }, at) {
    const application = existing(await sql.find("applications", { id }));
    // A failed exam stays failed when it is approved, and a disclosed block stays in force.
    const decided = passed ? (application.passed ? "approved" : "failed") : "denied";
    const state = application.state === "blocked" ? "blocked" : decided;
    await sql.update(
      "applications",
      { id },
      { state, since: at, supervisor_entry: digest, supervisor, approved: flag(passed) },
    );
  },

  applicationClosed: (sql, { digest, entry }, at) =>
    sql.update(
      "applications",
      { id: entry.applicationId },
      { state: "closed", since: at, closed_by: entry.cause, closed_entry: digest },
    ),
};
