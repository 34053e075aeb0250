import { digest } from "../../crypto/digest.js";
import type { EntryKind } from "../../evidence/entries.js";
import { ourExt, type RequestOf, type TaskName } from "../../messages/catalogue.js";
import type { Sql } from "../../store/sql.js";
import type { LedgerRecord } from "../details.js";

/** A request that can lie behind an entry. */
export interface Cause {
  task: TaskName;
  /** Who must have signed it. Undefined where the entry names nobody, as for a revocation. */
  from: string | undefined;
  asksForThis(payload: never, state: Sql): boolean | Promise<boolean>;
}

function asked<Name extends TaskName>(
  task: Name,
  from: string | undefined,
  asksForThis: (payload: RequestOf<Name>, state: Sql) => boolean | Promise<boolean> = () => true,
): Cause {
  return { task, from, asksForThis };
}

type Application = { applicationId: string; agent: string };

const byItsAgent = (task: "respond" | "requestOffer", { applicationId, agent }: Application): Cause =>
  asked(task, agent, (payload) => payload.applicationId === applicationId);

const anyRevocationOf = ({ agent }: Application): Cause =>
  asked("revoke", undefined, (payload) => payload.agent === agent);

const CAUSES: { [Kind in EntryKind]: (record: LedgerRecord<Kind>) => Cause[] } = {
  policyPublished: () => [],

  applicationOpened: ({ entry: { agent, policy }, detail }) => [
    asked(
      "apply",
      agent,
      ({ policyRef, submissionDigest }) =>
        `/${policyRef}`.endsWith(`/${policy.id}/${policy.version}`) &&
        submissionDigest === detail.submissionDigest &&
        submissionDigest === digest(detail.submission),
    ),
  ],
  responseRefused: ({ entry }) => [byItsAgent("respond", entry)],
  responseUngraded: ({ entry }) => [byItsAgent("respond", entry)],
  understandingGate: ({ entry }) => [byItsAgent("respond", entry)],
  supervisorGate: ({ entry }) => [
    asked(
      "approve",
      entry.supervisor,
      ({ applicationId, agent, decision }) =>
        applicationId === entry.applicationId && agent === entry.agent && (decision === "approve") === entry.passed,
    ),
  ],
  applicationClosed: ({ entry }) => [
    {
      replaced: asked("apply", entry.agent),
      lapsed: byItsAgent("respond", entry),
      refusedThrice: byItsAgent("respond", entry),
      revoked: anyRevocationOf(entry),
    }[entry.cause],
  ],

  issuanceRefused: ({ entry }) => [byItsAgent("requestOffer", entry)],
  credentialOffered: ({ entry }) => [byItsAgent("requestOffer", entry)],
  credentialIssued: ({ entry }) => [
    asked(
      "counterSign",
      entry.agent,
      (payload) =>
        payload.applicationId === entry.applicationId && digest(ourExt(payload).credential) === entry.credentialId,
    ),
  ],
  credentialEnded: ({ entry }) =>
    ({
      revoked: [
        asked("revoke", undefined, ({ credentialId: id }) => [entry.credentialId, entry.applicationId].includes(id)),
      ],
      replaced: [asked("counterSign", entry.agent)],
      adverseVerdict: [asked("requestOffer", entry.agent)],
      withdrawn: [asked("apply", entry.agent), anyRevocationOf(entry)],
      lapsed: [],
    })[entry.cause],

  actionDecided: ({ entry, detail }) =>
    (entry.redeems ? (["redeem"] as const) : (["decide", "redeem"] as const)).map((task) =>
      asked(
        task,
        detail.caller,
        ({ action }) =>
          action.agent === entry.agent && [action, detail.action].every((each) => digest(each) === entry.actionDigest),
      ),
    ),
  actionReviewed: ({ entry }) => [
    asked(
      "review",
      entry.supervisor,
      async ({ decisionId: id, actionDigest, decision }, state) =>
        decision === entry.decision &&
        (await state.find("decisions", { id, action_digest: actionDigest }))?.escalation_id === entry.decisionId,
    ),
  ],
  actionReported: ({ entry }) => [
    asked(
      "report",
      entry.reporter,
      async ({ decisionId: id, stage, result }, state) =>
        stage === entry.stage &&
        result === entry.result &&
        (id === entry.decisionId || (await state.find("decisions", { id }))?.redeems === entry.decisionId),
    ),
  ],
  authorityDelegated: ({ entry }) => [
    asked(
      "delegate",
      entry.delegator,
      ({ delegate, scope, parent = null, expiresAt }) =>
        digest([delegate, scope, parent]) === digest([entry.delegate, entry.scope, entry.parent]) &&
        Date.parse(expiresAt) === Date.parse(entry.expiresAt),
    ),
  ],
  delegationWithdrawn: ({ entry }) => [
    asked("withdraw", entry.by, ({ delegationId }) => delegationId === entry.delegationId),
  ],
};

export function causesOf<Kind extends EntryKind>(record: LedgerRecord<Kind>): Cause[] {
  return CAUSES[(record.entry as LedgerRecord["entry"]).kind as Kind](record);
}

/** What the gate does of itself, and what it decides for a gateway that holds a token instead of a key. */
export function needsNoRequest({ entry, detail }: LedgerRecord): boolean {
  if (entry.kind === "applicationClosed" || entry.kind === "credentialEnded") return entry.cause === "lapsed";
  if (entry.kind !== "actionDecided" && entry.kind !== "actionReported") return entry.kind === "policyPublished";
  return detail.evaluation?.inputs.some(({ name, reason }) => name === "key" && reason === "bearer-token") ?? false;
}
