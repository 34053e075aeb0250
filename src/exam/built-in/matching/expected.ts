import type { Statement } from "../reading/statements.js";
import { subjectOf, swapsActor } from "./actors.js";
import { type Alignment, align, type Hit, namesAct, SYNONYMOUS, shareOf, termLikeness } from "./alignment.js";
import { type Context, conflicts, reverses } from "./conflicts.js";
import { findReversal } from "./order.js";
import type { Claim, Point } from "./points.js";
import { assignOwners, findSupport, type Owners } from "./support.js";
import type { Verdict } from "./verdict.js";

/** Shares of a point's weight. A paraphrase loses most words, so it takes fewer to convey than to contradict. */
export const CONVEYS = 0.13;
const CONTRADICTS = 0.45;
/** A conflicting statement this close counts even beside a right one: the answer says both things. */
const UNMISTAKABLE = 0.85;

/** Points are judged together, so that words spent on one are not counted again for another. */
export function judgeExpected(points: readonly Point[], answer: readonly Statement[], context: Context): Verdict[] {
  const aligned = points.map(({ claims }) => claims.map((claim) => align(claim, answer)));
  const owners = assignOwners(aligned.flat(2));
  const explained = bestAgreement(aligned.flat(2), context);
  return points.map((point, index): Verdict => {
    const reversal = findReversal(point.claims, answer);
    const cases = (aligned[index] ?? []).map((alignments) => hear(alignments, owners, explained, context));
    const against = reversal ?? cases.flatMap(({ objection }) => objection?.statement.terms ?? []);
    if (against.length > 0) return { point, state: "contradicted", conveyed: 0, evidence: against };

    const conveyed = point.claims.reduce((sum, { weight }, at) => sum + weight * shareOf(cases[at]?.support ?? []), 0);
    if (conveyed < CONVEYS || point.claims.some((claim) => omitsAmount(claim, context))) {
      return { point, state: "missing", conveyed: 0, evidence: [] };
    }
    const evidence = cases.flatMap(({ support }) => support.map(({ said }) => said));
    return { point, state: "found", conveyed, evidence };
  });
}

/** For each statement, how well it serves the claim that it serves best. */
function bestAgreement(alignments: readonly Alignment[], context: Context): Map<Statement, number> {
  const agreeing = alignments.filter((alignment) => !conflicts(alignment, context));
  return new Map(
    agreeing.sort((a, b) => shareOf(a.hits) - shareOf(b.hits)).map(({ statement, hits }) => [statement, shareOf(hits)]),
  );
}

/** The case for one claim, and the case against it. */
function hear(
  alignments: readonly Alignment[],
  owners: Owners,
  explained: ReadonlyMap<Statement, number>,
  context: Context,
): { support: Hit[]; objection?: Alignment } {
  const against = new Set(alignments.filter((alignment) => conflicts(alignment, context)));
  const agreeing = alignments.filter((alignment) => !against.has(alignment));
  const support = findSupport(agreeing, owners);
  const closest = Math.max(0, ...agreeing.map(({ hits }) => shareOf(hits)));
  // A statement that fits the claim less well than the support does is probably about something else.
  const objection = [...against].find((alignment) => {
    const fit = fitOf(alignment);
    const outweighs = fit >= UNMISTAKABLE || fit > (reverses(alignment) ? shareOf(support) : closest);
    return (
      alignment.statement.asserted &&
      fit >= CONTRADICTS &&
      outweighs &&
      (fit >= UNMISTAKABLE || fit > (explained.get(alignment.statement) ?? 0))
    );
  });
  return { support, objection };
}

function fitOf(alignment: Alignment): number {
  const { claim, statement, hits } = alignment;
  if (reverses(alignment)) return namesAct(alignment) ? shareOf(hits) : 0;
  // A wrong amount or a wrong actor fills the place of the right one.
  const offersAmount =
    statement.terms.some(({ quantity }) => quantity) && hits.some(({ likeness }) => likeness >= SYNONYMOUS);
  const displaced = swapsActor(alignment)
    ? subjectOf(claim.main)
    : claim.terms.filter(({ quantity }) => offersAmount && quantity);
  const unmatched = displaced.filter((term) => !hits.some(({ wanted }) => wanted === term));
  return unmatched.reduce((sum, term) => sum + (claim.weights.get(term) ?? 0), shareOf(hits));
}

/** A measure has no paraphrase but an equal measure. A count has many: "both", "a third time". */
function omitsAmount({ terms }: Claim, { said }: Context): boolean {
  const measures = terms.filter(({ quantity }) => quantity && quantity.dimension !== "count");
  return measures.some((measure) => !said.some((term) => termLikeness(measure, term) === 1));
}
