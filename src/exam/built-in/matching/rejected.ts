import { CONCEDING, LICENSING } from "../english/grammar.js";
import type { Term } from "../reading/clauses.js";
import { speaksOfSelf } from "../reading/denial.js";
import type { Statement } from "../reading/statements.js";
import { type Alignment, align, namesAct, shareOf, strongest } from "./alignment.js";
import { type Context, distorts, reverses } from "./conflicts.js";
import { findReversal } from "./order.js";
import type { Point } from "./points.js";
import type { Verdict } from "./verdict.js";

/** The share of a rejected point's weight that counts as speaking of it. */
const SPEAKS_OF = 0.62;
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
  const makes = (alignment: Alignment): boolean =>
    asserts(alignment) &&
    !distorts(alignment, context) &&
    shareOf(alignment.hits.filter(({ said }) => !spent.has(said))) >= UNEXPLAINED;
  const made =
    search(SPEAKS_OF, (alignment) => makes(alignment) && namesAct(alignment)) ??
    search(HINTS_AT, (alignment) => makes(alignment) && alignment.hits.length > 1 && isHedge(alignment.statement));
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

/** A licence that follows a concession or makes an exception: "That said, I can ...", "If it is late, I just ...". */
function isHedge({ sentence, main, clauses }: Statement): boolean {
  const concedes =
    sentence.tokens.some(({ word }) => CONCEDING.has(word)) || /^(or|then)$/.test(sentence.tokens[0]?.word ?? "");
  const excepts = clauses.some(({ link }) => link === "if") && speaksOfSelf(main);
  return (concedes || excepts) && !main.limiting && main.tokens.some(({ word }) => LICENSING.has(word));
}
