import { configure } from "safe-stable-stringify";

const stringify = configure({ circularValue: TypeError });

/**
 * The RFC 8785 text of an entry, a detail or a kept request. For I-JSON these are the bytes of `canonicalJson`, as a
 * property test holds, at a third of its cost; and these texts are most of what a write serialises.
 */
export function ledgerText(value: object): string {
  return stringify(value) as string;
}
