import type { SignedBy } from "./application.js";

export const MAX_COUNTED = 100;

/** What every screen of the console needs. */
export interface Overview {
  supervisor: { did: string; name?: string };
  /** Those that this supervisor may see. Versions come newest first. */
  policies: { id: string; versions: string[] }[];
  /** How many things wait, counted up to {@link MAX_COUNTED}. */
  waiting: number;
  /** Up to {@link MAX_COUNTED} for each policy. One with no `agent` stops the whole policy, and says `by` whom. */
  suspensions: { policy: string; agent?: string; by?: SignedBy }[];
  /** Revocations that some anchor has not acknowledged, up to {@link MAX_COUNTED}. */
  unmirrored: { credentialId: string; agent: string; anchor: string }[];
  checkpoint: string;
  /** Why the gate has stopped issuing and allowing. */
  fault?: string;
}
