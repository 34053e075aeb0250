import type { Logger } from "pino";
import type { Signer } from "../crypto/keys.js";
import { withProof } from "../crypto/proof.js";
import { type Clock, MINUTE, SECOND, timestamp } from "../crypto/time.js";
import type { Ledger } from "../ledger/ledger.js";
import type { Settings } from "./settings.js";

// What the messages to anchors and to hooks have in common.

export const DELIVERY_LIMITS = { timeout: 3 * SECOND, maxBytes: 16 * 1024 };

const MAX_BACKOFF = 10 * MINUTE;

export interface Sender {
  ledger: Ledger;
  signer: Signer;
  clock: Clock;
  log: Logger;
  settings(): Settings;
  countNotice(destination: string, result: "delivered" | "failed" | "dropped"): void;
}

/** The pause before the next try, given how many there were before this one. */
export const backoffAfter = (attempts: number): number => Math.min(SECOND * 2 ** attempts, MAX_BACKOFF);

export function signed(message: object, { signer, clock }: Sender): Promise<object> {
  return withProof(message, signer, { created: timestamp(clock()), proofPurpose: "assertionMethod" });
}
