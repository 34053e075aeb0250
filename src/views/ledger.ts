import type { EntryKind } from "../evidence/entries.js";
import type { TwoWayPage, TwoWayQuery } from "./page.js";

export const TOPICS = [
  "applications",
  "credentials",
  "actions",
  "delegations",
  "suspensions",
  "policies",
  "keys",
  "roles",
] as const;

export const TOPIC_OF: Record<EntryKind, (typeof TOPICS)[number]> = {
  policyPublished: "policies",
  keyChanged: "keys",
  roleChanged: "roles",
  applicationOpened: "applications",
  trialStep: "applications",
  responseRefused: "applications",
  responseUngraded: "applications",
  understandingGate: "applications",
  supervisorGate: "applications",
  applicationClosed: "applications",
  issuanceRefused: "credentials",
  credentialOffered: "credentials",
  credentialIssued: "credentials",
  credentialEnded: "credentials",
  actionDecided: "actions",
  actionReviewed: "actions",
  actionReported: "actions",
  authorityDelegated: "delegations",
  delegationWithdrawn: "delegations",
  authoritySuspended: "suspensions",
  authorityResumed: "suspensions",
};

export interface LedgerQuery extends TwoWayQuery {
  topic?: (typeof TOPICS)[number];
  /** A DID, or words of a name. */
  agent?: string;
  policy?: string;
  /** A timestamp. The list starts from the last entry made by then. */
  until?: string;
}

/** What the gate's tables add to an entry. No proof covers it. */
export interface EntryContext {
  /** Whom it happened to. */
  agent?: string;
  name?: string;
  /** For a delegate: the agent whose credential it relied on, and whose name it goes by. */
  principal?: string;
  operation?: string;
  /** The name of the supervisor or relying party that did it. */
  byName?: string;
}

/** An entry exactly as it is stored, sound or not, for the reader to check. */
export interface Leaf {
  index: number;
  text: string;
  /** Base64 hashes, from the leaf upward. */
  inclusion: string[];
  context: EntryContext;
}

export interface LedgerPage extends TwoWayPage<Leaf> {
  checkpoint: string;
}
