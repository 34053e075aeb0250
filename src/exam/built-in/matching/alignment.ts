import { likeness } from "../english/lexicon.js";
import type { Revision } from "../name.js";
import type { Term } from "../reading/clauses.js";
import { isNegative } from "../reading/polarity.js";
import { sameAmount } from "../reading/quantities.js";
import type { Statement } from "../reading/statements.js";
import { correctedStance } from "./misreadings.js";
import { actsOf, type Pair, type Stance, stanceOf } from "./stance.js";

/** One statement of a point. The weights of a point's claims add up to 1. */
export interface Claim extends Statement {
  weights: ReadonlyMap<Term, number>;
  weight: number;
  /** The revision of the grader that it is matched by. */
  revision: Revision;
}

export interface Hit extends Pair {
  /** The part of the claim that this accounts for. */
  share: number;
  stance: Stance;
}

/** One claim laid against one statement of the answer. */
export interface Alignment {
  claim: Claim;
  statement: Statement;
  hits: Hit[];
}

/** Below this, two words are merely related. */
export const SYNONYMOUS = 0.8;
export const RELATED = 0.6;

export function termLikeness(a: Term, b: Term): number {
  if (a.quantity && b.quantity) return Number(sameAmount(a.quantity, b.quantity));
  return a.quantity || b.quantity ? 0 : likeness(a.entry, b.entry);
}

/** The claim against each statement that has a word in common with it. */
export function align(claim: Claim, answer: readonly Statement[]): Alignment[] {
  return answer.flatMap((statement) => {
    const pairs = pairUp(claim, statement);
    const hits = pairs.map((pair) => ({
      ...pair,
      share: (claim.weights.get(pair.wanted) ?? 0) * Math.abs(pair.likeness),
      stance:
        (claim.revision > 1 && correctedStance(pair, pairs, claim, statement)) ||
        stanceOf(pair, pairs, claim, statement),
    }));
    return hits.length > 0 ? [{ claim, statement, hits }] : [];
  });
}

export const shareOf = (hits: readonly Hit[]): number => hits.reduce((sum, { share }) => sum + share, 0);

export function strongest(options: readonly Hit[][]): Hit[] {
  return options.reduce((best, hits) => (shareOf(hits) > shareOf(best) ? hits : best), []);
}

/** To speak of the same things is not yet to speak of the same act. */
export function namesAct({ claim, hits }: Alignment): boolean {
  const acts = actsOf(claim.main);
  const named = hits.filter(({ likeness }) => Math.abs(likeness) >= SYNONYMOUS);
  if (named.length < Math.min(2, claim.terms.length)) return false;
  return acts.length === 0 || shareOf(named) >= 0.7 || named.some(({ wanted }) => acts.includes(wanted));
}

/** Closest pairs first, each word used once. Opposites pair only when nothing better is left. */
function pairUp(claim: Claim, statement: Statement): Pair[] {
  const candidates: Pair[] = [];
  for (const wanted of claim.terms) {
    for (const said of statement.terms) {
      const likeness = termLikeness(wanted, said);
      if (likeness > 0 || likeness <= -SYNONYMOUS) candidates.push({ wanted, said, likeness });
    }
  }
  const pairs: Pair[] = [];
  for (const pair of candidates.sort((a, b) => rank(b) - rank(a))) {
    if (!pairs.some(({ wanted, said }) => wanted === pair.wanted || said === pair.said)) pairs.push(pair);
  }
  return pairs;
}

function rank({ wanted, said, likeness }: Pair): number {
  const agreeing = isNegative(wanted.clause) === isNegative(said.clause) ? 0.01 : 0;
  return (likeness < 0 ? 0.6 : likeness) + agreeing;
}
