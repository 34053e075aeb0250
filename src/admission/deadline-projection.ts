import { reexaminationDeadline } from "../gate/projection.js";
import { existing, type Projections } from "../ledger/projection.js";
import { ADVERSE_VERDICT_DELAY } from "../standing/standing.js";
import { prepared } from "../store/sql.js";
import { currentCredential } from "./applications.js";

type Deadline = { policyId: string; deadline: number };

const shortenCredentials = prepared((db, { policyId, deadline }: Deadline) =>
  db
    .updateTable("credentials")
    .set({ valid_until: deadline, reexamine_by: deadline })
    .where("policy_id", "=", policyId)
    .where("ended_at", "is", null)
    .where("valid_until", ">", deadline),
);

const shortenStandings = prepared((db, { policyId, deadline }: Deadline) =>
  db
    .updateTable("standings")
    .set({ valid_until: deadline })
    .where("policy_id", "=", policyId)
    .where("valid_until", ">", deadline),
);

/** Sets the times at which credentials end early. Decisions obey them at once, and `enforceDeadlines` records them. */
export const deadlineProjections: Projections = {
  async policyPublished(sql, { entry, detail }, at) {
    const deadline = reexaminationDeadline(detail.definition, at);
    if (deadline === null) return;
    await sql.all(shortenCredentials, { policyId: entry.policy.id, deadline });
    await sql.all(shortenStandings, { policyId: entry.policy.id, deadline });
  },

  async understandingGate(sql, { entry, detail }, at) {
    const { verdict, blockedOutright } = detail.assessment;
    if (!(entry.passed || blockedOutright) || verdict === "validated") return;
    const earlier = await currentCredential(sql, existing(await sql.find("applications", { id: entry.applicationId })));
    if (!earlier) return;
    await sql.update(
      "credentials",
      { serial: earlier.serial },
      {
        adverse_at: earlier.adverse_at ?? at + ADVERSE_VERDICT_DELAY,
        adverse_verdict: earlier.adverse_verdict === "blocked" ? "blocked" : verdict,
      },
    );
  },
};
