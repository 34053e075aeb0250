import type { KeyHistory } from "../crypto/key-history.js";
import { keyChangeRows } from "../ledger/keys.js";
import type { Sql } from "../store/sql.js";

/**
 * Each key begins a status list of its own. The order of a list's indexes comes from the key's seed, so two keys would
 * collide in one; and a stock verifier accepts a list only from the issuer of the credential.
 */
export interface KeyTerm {
  did: string;
  firstList: number;
}

/** Oldest first. */
export async function readKeyTerms(sql: Sql, keys: KeyHistory): Promise<KeyTerm[]> {
  const rows = await keyChangeRows(sql);
  const later = keys.changes.flatMap(({ from, to }, i) =>
    from === to ? [] : [{ did: to, firstList: rows[i]?.first_list ?? 1 }],
  );
  return [{ did: keys.first, firstList: 1 }, ...later];
}

/** The DID that issues this list's credentials. */
export function issuerOfList(terms: readonly KeyTerm[], list: number): string | undefined {
  return terms.findLast(({ firstList }) => firstList <= list)?.did;
}
