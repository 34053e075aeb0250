import type { ScopeResponse } from "../../protocol/payloads.js";

/** What the policy says of an operation: its parameters' types, and whether it is safe to repeat. */
export type Terms = ScopeResponse["covered"][number];

/** Terms as they were last seen. They may be stale or lost, since the gate checks them with each decision. */
export interface KeptTerms {
  get(key: string): Terms | undefined;
  /** Undefined forgets them. */
  set(key: string, terms: Terms | undefined): void;
}

const MAX_KEPT = 10_000;

/** Not `lru-cache`, which the hook would have to load at each start. */
export class TermsInMemory implements KeptTerms {
  readonly #kept = new Map<string, Terms>();

  get(key: string): Terms | undefined {
    return this.#kept.get(key);
  }

  set(key: string, terms: Terms | undefined): void {
    this.#kept.delete(key);
    if (terms) this.#kept.set(key, terms);
    if (this.#kept.size > MAX_KEPT) this.#kept.delete(this.#kept.keys().next().value as string);
  }
}
