import { LIGHT_WORDS } from "../english/grammar.js";
import { DOING } from "../english/synonyms.js";
import type { Clause, Term } from "../reading/clauses.js";
import { isBelief, isGated, speaksOfSelf } from "../reading/denial.js";
import { isNegative } from "../reading/polarity.js";
import type { Statement } from "../reading/statements.js";
import { isVerb } from "../reading/tokens.js";
import { isConverse } from "./converse.js";

/** A term of a claim, and the answer's nearest word to it. */
export interface Pair {
  wanted: Term;
  said: Term;
  /** Negative for opposites. */
  likeness: number;
}

/**
 * How the answer stands to a term of a claim. `converse` is the same rule seen from the other side, as
 * "only with consent" is to "never without consent". `unclear` is a difference that may mean nothing.
 */
export type Stance = "same" | "converse" | "unclear" | "opposite";

export function stanceOf(pair: Pair, pairs: readonly Pair[], claim: Statement, statement: Statement): Stance {
  const [wanted, said] = [pair.wanted.clause, pair.said.clause];
  const between = pairs.filter((other) => other.wanted.clause === wanted && other.said.clause === said);
  const firm = isFirm(wanted, claim) && isFirm(said, statement);
  if (firm && said.waived && !wanted.waived && isGated(claim) && !boundsDiffer(pairs)) return "opposite";
  if (!polaritiesDiffer(wanted, said, between)) return "same";
  if (isConverse({ wanted, said, claim, statement }) || boundsDiffer(pairs)) return "converse";
  if (firm && isNegative(wanted) && !isNegative(said) && wanted === claim.main && !affirms(wanted, said, between))
    return "unclear";
  return firm ? "opposite" : "unclear";
}

/** English has endless ways to say no, so the lack of a known one proves little unless the very act is named. */
function affirms(wanted: Clause, said: Clause, between: readonly Pair[]): boolean {
  const acts = actsOf(wanted);
  const isAct = ({ wanted: term, said: word, likeness }: Pair): boolean =>
    acts.includes(term) ||
    (word.pos === "VERB" && term.pos === "ADJ") ||
    (likeness < 0 && term.start === wanted.blocker?.start);
  // "Stay" and "go" are synonyms of too much.
  const isPlain = ({ said: word, likeness }: Pair): boolean =>
    Math.abs(likeness) >= (LIGHT_WORDS.has(word.lemma) ? 1 : 0.8) && !isDescriptive(word);
  const named = between.some((pair) => isAct(pair) && isPlain(pair));
  // With no act to name, as in "stops all deliveries", any verb of doing will serve.
  const doing = actsOf(said).every(({ entry }) => entry.meanings.some((meaning) => DOING.includes(meaning)));
  return named || (acts.length === 0 && doing && said.tokens.some(isVerb));
}

/** The verbs that say what is done. */
export function actsOf({ terms, blocker }: Clause): Term[] {
  return terms.filter(
    (term) =>
      term.pos === "VERB" && !LIGHT_WORDS.has(term.lemma) && term.start !== blocker?.start && !isDescriptive(term),
  );
}

export function boundsDiffer(pairs: readonly Pair[]): boolean {
  return pairs.some(({ wanted, said }) => {
    const [one, other] = [wanted.quantity?.bound, said.quantity?.bound];
    return one !== undefined && other !== undefined && one !== other;
  });
}

/** A clause that says what happens or what is required, rather than when or why. */
function isFirm(clause: Clause, statement: Statement): boolean {
  if (clause === statement.main || clause.link === "instead" || clause.link === "until") return true;
  if (clause.link === "without" || clause.link === "unless") return true;
  if (clause.opener === "that" && isBelief(statement.main)) return true;
  // "Once I have sent it" owns up to sending it.
  if (clause.link === "after" && speaksOfSelf(clause)) return true;
  return clause.link !== "aside" && statement.main.limiting;
}

function polaritiesDiffer(wanted: Clause, said: Clause, between: readonly Pair[]): boolean {
  const isBlocker = ({ start, clause }: Term): boolean => start === clause.blocker?.start;
  const blocking = between.filter((pair) => isBlocker(pair.wanted) || isBlocker(pair.said));
  // "Is suspended" and "a suspension" are alike, though only the verb negates its clause.
  const sharedBlocker = blocking.some(
    (pair) => pair.likeness >= 0.8 && !(isDescriptive(pair.wanted) || isDescriptive(pair.said)),
  );
  const differ = sharedBlocker ? wanted.denied !== said.denied : isNegative(wanted) !== isNegative(said);
  const opposed = between.some((pair) => pair.likeness < 0 && !blocking.includes(pair));
  return differ !== opposed;
}

/** As in "the refused request". */
function isDescriptive({ word, start, clause }: Term): boolean {
  const next = clause.tokens.find((token) => token.start > start);
  return word.endsWith("ed") && (next?.pos === "NOUN" || next?.pos === "ADJ");
}
