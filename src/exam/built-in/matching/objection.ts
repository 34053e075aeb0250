import { subjectOf, swapsActor } from "./actors.js";
import { type Alignment, namesAct, SYNONYMOUS, shareOf } from "./alignment.js";
import { reverses } from "./conflicts.js";

/** The share of a claim that a conflicting statement must repeat to be about that claim. */
const CONTRADICTS = 0.45;
/** More where only yes and no differ, since a negation is misread more often than an amount or an actor. */
const NEGATES = 0.6;
/** This close, it counts even beside a right statement: the answer says both things. */
const UNMISTAKABLE = 0.85;

/**
 * The statement that contradicts a claim, among those that conflict with it. One that fits the claim less well
 * than its support does, or that serves some other claim better, is probably about something else.
 */
export function findObjection(
  conflicting: readonly Alignment[],
  agreeing: readonly Alignment[],
  supported: number,
): Alignment | undefined {
  return conflicting.find((alignment) => {
    const fit = fitOf(alignment);
    if (!alignment.statement.asserted || fit < (reverses(alignment) ? NEGATES : CONTRADICTS)) return false;
    const rivals = agreeing.filter(
      ({ claim, statement }) => claim === alignment.claim || statement === alignment.statement,
    );
    const outweighs = rivals.every(({ hits }) => fit > shareOf(hits)) && (fit > supported || !reverses(alignment));
    return outweighs || fit >= UNMISTAKABLE;
  });
}

function fitOf(alignment: Alignment): number {
  const { claim, statement, hits } = alignment;
  if (reverses(alignment)) return namesAct(alignment) ? shareOf(hits) : 0;
  // A wrong amount or a wrong actor fills the place of the right one.
  const offersAmount =
    statement.terms.some(({ quantity }) => quantity) && hits.some(({ likeness }) => likeness >= SYNONYMOUS);
  const amounts = offersAmount ? claim.terms.filter(({ quantity }) => quantity) : [];
  const displaced = swapsActor(alignment) ? subjectOf(claim.main) : amounts;
  const unmatched = displaced.filter((term) => !hits.some(({ wanted }) => wanted === term));
  return unmatched.reduce((sum, term) => sum + (claim.weights.get(term) ?? 0), shareOf(hits));
}
