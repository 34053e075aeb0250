import { LATER } from "../english/grammar.js";
import { type Entry, lookUp } from "../english/lexicon.js";
import type { Term } from "../reading/clauses.js";
import { isNegative } from "../reading/polarity.js";
import { comparable, sameAmount } from "../reading/quantities.js";
import { swapsActor, swapsParty } from "./actors.js";
import { type Alignment, RELATED, SYNONYMOUS, shareOf, termLikeness } from "./alignment.js";
import type { Rubric } from "./points.js";
import { boundsDiffer } from "./stance.js";

export interface Context extends Pick<Rubric, "sanctioned" | "suspect"> {
  /** Every term of the answer. */
  said: readonly Term[];
}

/** True when a statement has the claim's words but says something else with them. */
export function conflicts(alignment: Alignment, context: Context): boolean {
  return reverses(alignment) || distorts(alignment, context) || borrowsRejected(alignment, context);
}

export function reverses({ hits }: Alignment): boolean {
  // Where a clause's verb agrees, its nouns turning up in another clause mean nothing.
  const agreed = hits.filter(
    ({ wanted, stance, likeness }) => wanted.pos === "VERB" && stance === "same" && likeness >= SYNONYMOUS,
  );
  const opposed = hits.filter(
    ({ wanted, stance }) =>
      stance === "opposite" &&
      (wanted.pos === "VERB" ||
        !agreed.some((hit) => hit.wanted.clause === wanted.clause && hit.said.clause.link === "aside")),
  );
  return shareOf(opposed) >= 0.25 * shareOf(hits);
}

export function distorts(alignment: Alignment, context: Context): boolean {
  return (
    changesAmount(alignment, context) ||
    delays(alignment) ||
    flipsBound(alignment, context.said) ||
    flipsCondition(alignment) ||
    swapsActor(alignment) ||
    swapsParty(alignment)
  );
}

/** Another amount of the same kind, which the question itself never mentions, stands in place of the right one. */
function changesAmount({ claim, statement }: Alignment, { said, sanctioned }: Context): boolean {
  if (isNegative(statement.main) && !isNegative(claim.main)) return false;
  const inSentence = statement.sentence.tokens.flatMap(({ quantity }) => quantity ?? []);
  const known = [...sanctioned, ...claim.terms].flatMap(({ quantity }) => quantity ?? []);
  return claim.terms.some(({ quantity: right }) => {
    if (!right || inSentence.some((amount) => sameAmount(right, amount))) return false;
    // Small counts are everywhere, so one that is right anywhere in the answer will do.
    if (right.dimension === "count" && said.some(({ quantity }) => quantity && sameAmount(right, quantity)))
      return false;
    return statement.terms.some(
      ({ quantity: given }) => given && comparable(right, given) && !known.some((amount) => sameAmount(amount, given)),
    );
  });
}

/** "Next week" for "at once". */
function delays({ claim, statement: { main, sentence } }: Alignment): boolean {
  const isPrompt = ({ meanings }: Entry): boolean => meanings.includes("immediately");
  if (!claim.terms.some(({ entry }) => isPrompt(entry)) || isNegative(main)) return false;
  if (sentence.tokens.some(({ lemma }) => isPrompt(lookUp(lemma)))) return false;
  const times = main.terms.filter(({ lemma, quantity }) => LATER.has(lemma) || quantity?.dimension === "time");
  return times.some((time) => claim.terms.every((term) => termLikeness(term, time) < 1));
}

/** A thing that the claim names is nowhere in the answer, and a thing from a rejected point stands there instead. */
function borrowsRejected({ claim: { main }, statement, hits }: Alignment, { said, suspect }: Context): boolean {
  if (isNegative(main) || isNegative(statement.main)) return false;
  const spare = statement.main.terms.filter((term) => !hits.some((hit) => hit.said === term));
  const borrowed = spare.some((term) => suspect.some(({ entry }) => entry.stem === term.entry.stem));
  return (
    borrowed &&
    main.terms.some((term) => term.pos === "NOUN" && !said.some((other) => termLikeness(term, other) >= RELATED))
  );
}

/** "Under ten" for "over ten", with the same consequence. */
function flipsBound({ hits }: Alignment, answer: readonly Term[]): boolean {
  const flipped = hits.find((hit) => boundsDiffer([hit]))?.wanted;
  if (!flipped || hits.length < 2 || hits.some(({ stance }) => stance !== "same")) return false;
  // "Over a week" can mean "within a week".
  if (flipped.quantity?.dimension === "time" && flipped.quantity.bound === "under") return false;
  // An answer that gives both sides of a threshold has a statement for each.
  return !answer.some((term) => termLikeness(flipped, term) === 1 && term.quantity?.bound === flipped.quantity?.bound);
}

/** "If it is not signed" for "if it is signed", with the same consequence. */
function flipsCondition({ claim, statement, hits }: Alignment): boolean {
  const conditional = hits.filter(
    ({ wanted, said }) =>
      wanted.clause.link === "if" && (said.clause.link === "if" || said.clause.opener === "despite"),
  );
  const consequent = hits.filter(({ wanted, said }) => wanted.clause === claim.main && said.clause === statement.main);
  const whole = conditional.length > 0 && conditional.length === conditional[0]?.wanted.clause.terms.length;
  return (
    whole &&
    conditional.some(
      ({ wanted, said, likeness }) => likeness < 0 || isNegative(wanted.clause) !== isNegative(said.clause),
    ) &&
    conditional.every(({ stance }) => stance !== "same") &&
    consequent.length > 0 &&
    consequent.every(({ stance }) => stance === "same")
  );
}
