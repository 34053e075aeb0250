import { digest } from "../crypto/digest.js";
import type { EndingCause } from "../evidence/entries.js";
import { maxSteps } from "../exam/trials/play.js";
import { type Cause, causedBy, type EntryAudits } from "../ledger/audit/causes.js";
import { existing } from "../ledger/projection.js";
import type { PolicyDefinition } from "../policy/policy.js";
import { ourExt } from "../protocol/catalogue.js";
import type { ApplicationRow } from "../store/schema.js";
import type { Sql } from "../store/sql.js";
import { itemIdOf } from "../views/wording.js";
import { unacceptedAnswers } from "./applications.js";
import { mismatchOf } from "./statement.js";

type Application = { applicationId: string; agent: string };

const byItsAgent = (task: "respond" | "requestOffer", { applicationId, agent }: Application): Cause =>
  causedBy(task, agent, (payload) => payload.applicationId === applicationId);

const anyRevocationOf = ({ agent }: Application): Cause =>
  causedBy("revoke", undefined, (payload) => payload.agent === agent);

const DEADLINE_COLUMNS: Partial<Record<EndingCause, "reexamine_by" | "adverse_at">> = {
  reexamination: "reexamine_by",
  adverseVerdict: "adverse_at",
};

export const admissionAudits: EntryAudits<
  | "applicationOpened"
  | "trialStep"
  | "responseRefused"
  | "responseUngraded"
  | "understandingGate"
  | "supervisorGate"
  | "applicationClosed"
  | "issuanceRefused"
  | "credentialOffered"
  | "credentialIssued"
  | "credentialEnded"
> = {
  applicationOpened: {
    oncePerRequest: true,
    causes: ({ entry: { agent, policy }, detail }) => [
      causedBy(
        "apply",
        agent,
        ({ policyRef, submissionDigest }) =>
          `/${policyRef}`.endsWith(`/${policy.id}/${policy.version}`) &&
          submissionDigest === detail.submissionDigest &&
          submissionDigest === digest(detail.submission),
      ),
    ],
  },
  trialStep: {
    oncePerRequest: true,
    causes: ({ entry, detail }) => [
      causedBy(
        "trial",
        entry.agent,
        ({ applicationId, criterionId }) => applicationId === entry.applicationId && criterionId === detail.criterionId,
      ),
    ],
    problem: ({ entry, detail }, state) => problemWithStep(state, entry, detail.criterionId),
  },
  responseRefused: { causes: ({ entry }) => [byItsAgent("respond", entry)] },
  responseUngraded: { causes: ({ entry }) => [byItsAgent("respond", entry)] },
  understandingGate: { causes: ({ entry }) => [byItsAgent("respond", entry)] },
  supervisorGate: {
    causes: ({ entry, detail: { statement } }) => [
      causedBy("approve", entry.supervisor, async (payload, state) => {
        const { applicationId: id, agent, decision } = payload;
        if (id !== entry.applicationId || agent !== entry.agent || (decision === "approve") !== entry.passed)
          return false;
        if (statement && digest(statement) !== digest(ourExt(payload).statement ?? null)) return false;
        return (
          !entry.passed || unacceptedAnswers(existing(await state.find("applications", { id })), payload).length === 0
        );
      }),
    ],
    async problem({ entry: { applicationId: id, at }, detail: { statement } }, state) {
      if (!statement) return undefined;
      const application = existing(await state.find("applications", { id }));
      const policy = await policyOf(state, application);
      const mismatch = mismatchOf(statement, application, policy, Date.parse(at));
      return mismatch && `the supervisor's statement ${mismatch}`;
    },
  },
  applicationClosed: {
    needsNoRequest: ({ entry }) => entry.cause === "lapsed",
    causes: ({ entry }) => [
      {
        replaced: causedBy("apply", entry.agent),
        lapsed: byItsAgent("respond", entry),
        refusedThrice: byItsAgent("respond", entry),
        revoked: anyRevocationOf(entry),
      }[entry.cause],
    ],
  },

  issuanceRefused: { causes: ({ entry }) => [byItsAgent("requestOffer", entry)] },
  credentialOffered: { causes: ({ entry }) => [byItsAgent("requestOffer", entry)] },
  credentialIssued: {
    causes: ({ entry }) => [
      causedBy(
        "counterSign",
        entry.agent,
        (payload) =>
          payload.applicationId === entry.applicationId && digest(ourExt(payload).credential) === entry.credentialId,
      ),
    ],
    async problem({ entry: { applicationId: id, agent, gates } }, state) {
      const passedBoth = await state.find("applications", {
        ...{ id, agent, state: "offered", passed: 1, approved: 1 },
        understanding_entry: gates.understandingChallenge,
        supervisor_entry: gates.supervisorApproval,
      });
      return passedBoth ? undefined : "it issues a credential without an offer and both gates behind it";
    },
  },
  credentialEnded: {
    needsNoRequest: ({ entry }) => ["lapsed", "reexamination", "adverseVerdict"].includes(entry.cause),
    async problem({ entry, detail }, state) {
      const column = DEADLINE_COLUMNS[entry.cause];
      if (!column || detail.request !== null) return undefined;
      const deadline = (await state.find("credentials", { application_id: entry.applicationId }))?.[column];
      return Date.parse(entry.at) >= (deadline ?? Infinity) ? undefined : "it ends a credential before its deadline";
    },
    causes: ({ entry }) =>
      ({
        revoked: [
          causedBy("revoke", undefined, ({ credentialId: id }) =>
            [entry.credentialId, entry.applicationId].includes(id),
          ),
        ],
        replaced: [causedBy("counterSign", entry.agent)],
        adverseVerdict: [
          causedBy("requestOffer", entry.agent),
          causedBy("approve", undefined, ({ agent }) => agent === entry.agent),
        ],
        reexamination: [],
        withdrawn: [causedBy("apply", entry.agent), anyRevocationOf(entry)],
        lapsed: [],
      })[entry.cause],
  },
};

async function policyOf(state: Sql, application: ApplicationRow): Promise<PolicyDefinition & { digest: string }> {
  const row = existing(
    await state.find("policies", { id: application.policy_id, version: application.policy_version }),
  );
  return { ...JSON.parse(row.definition), digest: row.digest };
}

/** `replay` goes further, and works each reply out again. */
async function problemWithStep(
  state: Sql,
  { applicationId: id, agent }: Application,
  criterionId: string,
): Promise<string | undefined> {
  const application = await state.find("applications", { id, agent, state: "open" });
  if (!application) return "it takes a step in an application that is not open";
  const { trials = [] } = await policyOf(state, application);
  const trial = trials.find((each) => each.id === itemIdOf(criterionId));
  const earlier = await state.list("trial_steps", { application_id: id, criterion_id: criterionId });
  return trial && earlier.length < maxSteps(trial.requests.count) ? undefined : "its trial has no room for that step";
}
