export const MAX_COUNTED = 100;

/** What every screen of the console needs. */
export interface Overview {
  supervisor: { did: string; name?: string };
  /** Those that this supervisor may see. Versions come newest first. */
  policies: { id: string; versions: string[] }[];
  /** How many things wait, counted up to {@link MAX_COUNTED}. */
  waiting: number;
  /** Up to {@link MAX_COUNTED} for each policy. One with no `agent` stops the whole policy. */
  suspensions: { policy: string; agent?: string }[];
  checkpoint: string;
  /** Why the gate has stopped issuing and allowing. */
  fault?: string;
}
