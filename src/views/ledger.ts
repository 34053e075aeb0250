import type { Page } from "./page.js";

/** An entry exactly as it is stored, sound or not, for the reader to check. */
export interface Leaf {
  index: number;
  text: string;
  /** Base64 hashes, from the leaf upward. */
  inclusion: string[];
}

export interface LedgerPage extends Page<Leaf> {
  checkpoint: string;
}
