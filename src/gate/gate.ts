import type { Logger } from "pino";
import type { KeyHistory } from "../crypto/key-history.js";
import type { Signer } from "../crypto/keys.js";
import type { Verifier } from "../crypto/proof.js";
import type { Clock } from "../crypto/time.js";
import type { StatusPurpose } from "../evidence/status-list.js";
import type { Grader } from "../exam/grader.js";
import type { Ledger } from "../ledger/ledger.js";
import type { SignalResolver } from "../signals/signals.js";
import type { Grants } from "./grants.js";
import type { KeyTerm } from "./key-terms.js";
import type { OutboxRelay } from "./outbox-relay.js";
import type { Policies } from "./policies.js";
import type { Sessions } from "./sessions.js";
import type { Settings } from "./settings.js";
import type { StatusSlots } from "./status-slots.js";

/** The services that a task's handler may use. Settings can be reloaded, so read them from here each time. */
export interface Gate {
  /** Of the key that signs now. */
  readonly did: string;
  readonly signer: Signer;
  readonly keys: KeyHistory;
  readonly keyTerms: readonly KeyTerm[];
  /** The retired keys that the home still holds. Each signs its own status lists, and nothing else. */
  readonly retiredSigners: readonly Signer[];
  readonly verifier: Verifier;
  readonly clock: Clock;
  readonly log: Logger;
  readonly ledger: Ledger;
  readonly policies: Policies;
  readonly grants: Grants;
  readonly sessions: Sessions;
  readonly statusSlots: StatusSlots;
  readonly relay: OutboxRelay;
  settings: Settings;
  grader: Grader;
  signals: SignalResolver;
  /** The base of every URL that the gate gives out, with no trailing slash. */
  url: string;
}

export function policyUrl({ url }: Pick<Gate, "url">, id: string, version: string): string {
  return `${url}/policies/${id}/${version}`;
}

export function statusListUrl({ url }: Pick<Gate, "url">, list: number, purpose: StatusPurpose): string {
  return `${url}/status/${list}${purpose === "suspension" ? "/suspension" : ""}`;
}
