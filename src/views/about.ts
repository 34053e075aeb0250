import type { KeyChange } from "../crypto/key-history.js";

/** What `GET /.well-known/admission-gate` gives. */
export interface About {
  /** The key that signs now. */
  did: string;
  /** Present once the gate has changed its key, or committed to the next. */
  keyHistory?: readonly KeyChange[];
  policies: { id: string; version: string; title: string; ref: string }[];
}
