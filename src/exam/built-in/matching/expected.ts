import { type Statement, termsOf } from "../reading/statements.js";
import type { Claim } from "./alignment.js";
import { type Alignment, align, shareOf, termLikeness } from "./alignment.js";
import { type Context, conflicts } from "./conflicts.js";
import { findObjection } from "./objection.js";
import { findReversal } from "./order.js";
import type { Point } from "./points.js";
import { assignOwners, findSupport } from "./support.js";
import type { Verdict } from "./verdict.js";

/** The least share of a point's weight that conveys it. A paraphrase keeps few of the author's words. */
export const CONVEYS = 0.13;

/** Points are judged together, so that words spent on one are not counted again for another. */
export function judgeExpected(points: readonly Point[], answer: readonly Statement[], context: Context): Verdict[] {
  const alignments = points.flatMap(({ claims }) => claims.flatMap((claim) => align(claim, answer)));
  const conflicting = new Set(alignments.filter((alignment) => conflicts(alignment, context)));
  const agreeing = alignments.filter((alignment) => !conflicting.has(alignment));
  const owners = assignOwners(alignments);

  return points.map((point): Verdict => {
    const cases = point.claims.map((claim) => {
      const isOwn = (alignment: Alignment): boolean => alignment.claim === claim;
      const support = findSupport(agreeing.filter(isOwn), owners);
      return { claim, support, objection: findObjection([...conflicting].filter(isOwn), agreeing, shareOf(support)) };
    });
    const objections = cases.flatMap(({ objection }) => objection?.statement ?? []);
    const against = findReversal(point.claims, answer) ?? termsOf(objections);
    if (against.length > 0) return { point, state: "contradicted", conveyed: 0, evidence: against };

    const conveyed = cases.reduce((sum, { claim, support }) => sum + claim.weight * shareOf(support), 0);
    if (conveyed < CONVEYS || point.claims.some((claim) => omitsMeasure(claim, context))) {
      return { point, state: "missing", conveyed: 0, evidence: [] };
    }
    return {
      point,
      state: "found",
      conveyed,
      evidence: cases.flatMap(({ support }) => support.map(({ said }) => said)),
    };
  });
}

/** A measure has no paraphrase but an equal measure. A count has many: "both", "a third time". */
function omitsMeasure({ terms }: Claim, { said }: Context): boolean {
  const measures = terms.filter(({ quantity }) => quantity && quantity.dimension !== "count");
  return measures.some((measure) => !said.some((term) => termLikeness(measure, term) === 1));
}
