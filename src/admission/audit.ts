import { digest } from "../crypto/digest.js";
import type { EndingCause } from "../evidence/entries.js";
import { type Cause, causedBy, type EntryAudits } from "../ledger/audit/causes.js";
import { ourExt } from "../protocol/catalogue.js";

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
  responseRefused: { causes: ({ entry }) => [byItsAgent("respond", entry)] },
  responseUngraded: { causes: ({ entry }) => [byItsAgent("respond", entry)] },
  understandingGate: { causes: ({ entry }) => [byItsAgent("respond", entry)] },
  supervisorGate: {
    causes: ({ entry }) => [
      causedBy(
        "approve",
        entry.supervisor,
        ({ applicationId, agent, decision }) =>
          applicationId === entry.applicationId && agent === entry.agent && (decision === "approve") === entry.passed,
      ),
    ],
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
