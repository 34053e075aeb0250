/** From the most lenient to the strictest. */
export const OUTCOMES = ["ALLOW", "ESCALATE", "DEGRADE", "DENY"] as const;

export type Outcome = (typeof OUTCOMES)[number];

export function strictest(outcomes: readonly Outcome[]): Outcome {
  return OUTCOMES.findLast((outcome) => outcomes.includes(outcome)) ?? "ALLOW";
}
