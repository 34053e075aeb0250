export interface Tier {
  tier: number;
  minScore?: number;
  /** Operations, or patterns that end in `*`. Scopes do not inherit from lower tiers. */
  scope: string[];
}

export type Verdict = "validated" | "failedHeldOut" | "blocked";

/** Whether a score reaches a mark, forgiving the error of adding fractions in binary. */
export function meets(score: number, mark: number): boolean {
  return score >= mark - 1e-9;
}

/** The scope function: the highest tier whose `minScore` is met. An adverse verdict gets tier 0. */
export function tierFor(tiers: readonly Tier[], { verdict, score }: { verdict: Verdict; score: number }): number {
  if (verdict !== "validated") return 0;
  return Math.max(0, ...tiers.filter(({ minScore = 0 }) => meets(score, minScore)).map(({ tier }) => tier));
}

export function scopeOf(tiers: readonly Tier[], tier: number): string[] {
  return tiers.find((candidate) => candidate.tier === tier)?.scope ?? [];
}

export const isPattern = (entry: string): boolean => entry.endsWith("*");

export function inScope(scope: readonly string[], operation: string): boolean {
  return scope.some((entry) => (isPattern(entry) ? operation.startsWith(entry.slice(0, -1)) : entry === operation));
}

/** Whether `outer` grants every operation that `inner` does. Only a pattern can hold a pattern. */
export function scopeWithin(inner: readonly string[], outer: readonly string[]): boolean {
  const patterns = outer.filter(isPattern);
  return inner.every((entry) => (isPattern(entry) ? inScope(patterns, entry.slice(0, -1)) : inScope(outer, entry)));
}
