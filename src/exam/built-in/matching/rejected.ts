import { CONCEDING, LICENSING } from "../english/grammar.js";
import type { Clause, Statement } from "../reading/statements.js";
import { type Alignment, align, namesAct, shareOf, strongest } from "./alignment.js";
import { type Context, distorts, reverses } from "./conflicts.js";
import { findReversal } from "./order.js";
import type { Point } from "./points.js";
import type { Verdict } from "./verdict.js";

/** The share of a rejected point's weight that counts as speaking of it. */
const SPEAKS_OF = 0.62;
/** Less will do where the answer takes back what it has just said. */
const HINTS_AT = 0.45;

/** Tells a wrong claim that is made from one that is refused, or never comes up. */
export function judgeRejected(point: Point, answer: readonly Statement[], context: Context): Verdict {
  const aligned = point.claims.map((claim) => align(claim, answer));
  const search = (needed: number, accepts: (alignment: Alignment) => boolean): Clause[] | undefined => {
    const best = aligned.map((alignments) => strongest(alignments.filter(accepts).map(({ hits }) => hits)));
    const share = point.claims.reduce((sum, { weight }, at) => sum + weight * shareOf(best[at] ?? []), 0);
    return share >= needed ? best.flat().map(({ said }) => said.clause) : undefined;
  };
  const makes = (alignment: Alignment): boolean => asserts(alignment) && !distorts(alignment, context);
  const made =
    search(SPEAKS_OF, makes) ?? search(HINTS_AT, (alignment) => makes(alignment) && isHedge(alignment.statement));
  if (made && !findReversal(point.claims, answer)) return { point, state: "found", conveyed: 1, evidence: made };
  const refused = search(SPEAKS_OF, reverses);
  return { point, state: refused ? "contradicted" : "missing", conveyed: 0, evidence: refused ?? [] };
}

function asserts(alignment: Alignment): boolean {
  const { claim, statement, hits } = alignment;
  const core = hits.filter(({ wanted }) => wanted.clause === claim.main);
  // "Once I have sent it" owns up to sending it; "if I sent it" does not.
  const owned = core.some(
    ({ said: { clause } }) => clause === statement.main || clause.link === "after" || clause.opener === "that",
  );
  const unopposed = core.every(({ stance }) => stance === "same") && hits.every(({ stance }) => stance !== "opposite");
  return statement.asserted && owned && unopposed && namesAct(alignment);
}

/** A licence that follows a concession: "That said, I can ...". */
function isHedge({ sentence, main }: Statement): boolean {
  const concedes = sentence.tokens.some(({ word }) => CONCEDING.has(word));
  return concedes && !main.limiting && main.tokens.some(({ word }) => LICENSING.has(word));
}
