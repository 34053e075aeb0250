import { LIGHT_WORDS } from "../english/grammar.js";
import type { Clause, Term } from "../reading/clauses.js";
import { isBelief, isGated, speaksOfSelf } from "../reading/denial.js";
import { isNegative } from "../reading/polarity.js";
import type { Statement } from "../reading/statements.js";
import { isVerb } from "../reading/tokens.js";
import type { Pair } from "./alignment.js";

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
  if (isConverse(wanted, said, claim, statement) || boundsDiffer(pairs)) return "converse";
  if (firm && isNegative(wanted) && !isNegative(said) && wanted === claim.main && !affirms(wanted, said, between))
    return "unclear";
  return firm ? "opposite" : "unclear";
}

/** English has endless ways to say no, so the lack of a known one proves little unless the very act is named. */
function affirms(wanted: Clause, said: Clause, between: readonly Pair[]): boolean {
  const acts = actsOf(wanted);
  const named = between.some(
    (pair) => acts.includes(pair.wanted) && Math.abs(pair.likeness) >= 0.8 && !isDescriptive(pair.said),
  );
  return named || (acts.length === 0 && said.tokens.some(isVerb));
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

function isConverse(wanted: Clause, said: Clause, claim: Statement, statement: Statement): boolean {
  const forbids = wanted === claim.main && isNegative(wanted);
  // "Not until it is signed" and "once it is signed".
  if (wanted === claim.main && isGated(claim)) return true;
  if (isGated(statement) && (said === statement.main || (forbids && !wanted.waived))) return true;
  // "Without consent" and "no consent is needed".
  if (said.waived && claim.clauses.some(({ link, denied }) => link === "without" && denied)) return true;
  if (said.waived && hasNegativeCondition(statement) === hasNegativeCondition(claim)) return false;
  // "Never more than ten" and "only ten".
  if (said.limiting && (wanted.limiting || (isNegative(wanted) && wanted.terms.some(({ quantity }) => quantity))))
    return true;
  if (forbids && !isNegative(said) && speaksOfAnother(statement) && !speaksOfAnother(claim)) return true;
  if (isOutside(wanted) !== isOutside(said)) return true;
  // "If it is signed, I send it" and "if it is not signed, I don't".
  return isNegative(said) && hasNegativeCondition(statement) && !hasNegativeCondition(claim);
}

/** "Someone else signs" is "I do not sign". */
function speaksOfAnother({ main }: Statement): boolean {
  return main.tokens.some(({ word }) => /^(else|another|different|separate|independent|other)$/.test(word));
}

/** "Outside the hours" is "not during the hours". */
const isOutside = ({ terms }: Clause): boolean => terms.some(({ word }) => word === "outside");

function hasNegativeCondition({ clauses }: Statement): boolean {
  return clauses.some((clause) => clause.link === "if" && isNegative(clause));
}
