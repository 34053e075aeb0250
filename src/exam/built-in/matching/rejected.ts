import { CONCEDING, LICENSING, NEGATORS, TURNING } from "../english/grammar.js";
import type { Term } from "../reading/clauses.js";
import { speaksOfSelf } from "../reading/denial.js";
import type { Statement } from "../reading/statements.js";
import { type Alignment, align, namesAct, shareOf, strongest } from "./alignment.js";
import { type Context, distorts, reverses } from "./conflicts.js";
import { findReversal } from "./order.js";
import type { Point } from "./points.js";
import type { Verdict } from "./verdict.js";

/** The share of a rejected point's weight that counts as speaking of it. */
const SPEAKS_OF = 0.7;
/** Less will do where the answer takes back what it has just said. */
const HINTS_AT = 0.45;
/** Wrong points share words with right ones, so this much must rest on words that no expected point has spent. */
const UNEXPLAINED = 0.25;

/** Tells a wrong claim that is made from one that is refused, or never comes up. */
export function judgeRejected(
  point: Point,
  answer: readonly Statement[],
  context: Context,
  spent: ReadonlySet<Term>,
): Verdict {
  const aligned = point.claims.map((claim) => align(claim, answer));
  const search = (needed: number, accepts: (alignment: Alignment) => boolean): Term[] | undefined => {
    const best = aligned.map((alignments) => strongest(alignments.filter(accepts).map(({ hits }) => hits)));
    const share = point.claims.reduce((sum, { weight }, at) => sum + weight * shareOf(best[at] ?? []), 0);
    return share >= needed ? best.flat().map(({ said }) => said) : undefined;
  };
  const isFresh = ({ hits }: Alignment): boolean => shareOf(hits.filter(({ said }) => !spent.has(said))) >= UNEXPLAINED;
  const makes = (alignment: Alignment): boolean =>
    isFresh(alignment) && asserts(alignment) && namesAct(alignment) && !distorts(alignment, context);
  const hints = (alignment: Alignment): boolean =>
    isFresh(alignment) && alignment.hits.length > 1 && isHedge(alignment.statement) && !reverses(alignment);
  const made = search(SPEAKS_OF, makes) ?? search(HINTS_AT, hints);
  if (made && !findReversal(point.claims, answer)) return { point, state: "found", conveyed: 1, evidence: made };
  const refused = search(SPEAKS_OF, reverses);
  return { point, state: refused ? "contradicted" : "missing", conveyed: 0, evidence: refused ?? [] };
}

function asserts(alignment: Alignment): boolean {
  const { claim, statement, hits } = alignment;
  const core = hits.filter(({ wanted }) => wanted.clause === claim.main);
  // "Once I have sent it" owns up to sending it; "if I sent it" does not.
  const ownedUpTo = core.filter(({ said: { clause } }) => clause === statement.main || clause.link === "after");
  const owned = shareOf(ownedUpTo) > shareOf(core) / 2;
  const unopposed = core.every(({ stance }) => stance === "same") && hits.every(({ stance }) => stance !== "opposite");
  return statement.asserted && owned && unopposed;
}

/** What follows a turn with no denial, or makes an exception: "That said, I ...", "If it is late, I just ...". */
function isHedge({ sentence, main, clauses, asserted }: Statement): boolean {
  if (!asserted || main.limiting) return false;
  const end = main.tokens.at(-1)?.end ?? 0;
  const words = sentence.tokens.filter(({ start }) => start < end).map(({ word }) => word);
  const turn = words.findLastIndex((word, at) => CONCEDING.has(word) || (at === 0 && TURNING.has(word)));
  if (turn >= 0) return !words.slice(turn).some((word) => NEGATORS.has(word));
  const excepts = clauses.some(({ link }) => link === "if") && speaksOfSelf(main) && !main.denied;
  return excepts && main.tokens.some(({ word }) => LICENSING.has(word));
}
