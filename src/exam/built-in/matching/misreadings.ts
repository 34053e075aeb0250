import { LIGHT_WORDS, NEGATORS } from "../english/grammar.js";
import type { Clause } from "../reading/clauses.js";
import { isNegative } from "../reading/polarity.js";
import type { Statement } from "../reading/statements.js";
import type { Pair, Stance } from "./stance.js";

/** The stance where a negation or an opposite does not mean what it seems to. Revision 1 knew none of these. */
export function correctedStance(
  { wanted, said }: Pair,
  pairs: readonly Pair[],
  claim: Statement,
  statement: Statement,
): Stance | undefined {
  if (rulesSomeoneOut(claim) && rulesSomeoneOut(statement)) return "converse";
  if (deniesDenial(said.clause)) return "unclear";
  if (isNegative(wanted.clause)) return undefined;
  if (setsBound(said.clause, pairs)) return "unclear";
  // "Get" is an opposite of "leave", but "get out" is not.
  const isWeakOpposite = (pair: Pair): boolean =>
    pair.said.clause === said.clause && pair.likeness < 0 && LIGHT_WORDS.has(pair.said.lemma);
  return !isNegative(said.clause) && pairs.some(isWeakOpposite) ? "unclear" : undefined;
}

/** "Whoever wrote it cannot sign", "the signer cannot be the one who wrote it", "someone who did not write it signs". */
function rulesSomeoneOut({ main, clauses }: Statement): boolean {
  const relative = clauses.find(({ opener }) => opener === "who");
  return relative !== undefined && isNegative(main) !== isNegative(relative);
}

const textOf = ({ tokens }: Clause): string => tokens.map(({ word }) => word).join(" ");

/** "It is not true that it needs no consent." */
function deniesDenial(clause: Clause): boolean {
  const negators = clause.tokens.filter(({ word }) => NEGATORS.has(word));
  return negators.length === 2 && textOf(clause).includes("not true that");
}

/** "No earlier", "never by fewer than two". */
function setsBound(clause: Clause, pairs: readonly Pair[]): boolean {
  const deniesLess = ({ wanted, said }: Pair): boolean =>
    said.clause === clause && said.quantity?.bound === "under" && wanted.quantity?.bound === undefined;
  return clause.denied && (/\bno (earlier|sooner)\b/.test(textOf(clause)) || pairs.some(deniesLess));
}
