import type { RE2JS } from "re2js";

/** For all the rules of one decision. Counting steps, not time, gives the same answer on every machine. */
export const MAX_STEPS = 1_000_000;

/** Reading this much text costs one step. */
const CHARACTERS_PER_STEP = 16;

/** Thrown, where other failures are values, so that no `||` or `exists` can absorb it. */
export class OverBudget extends Error {
  readonly code = "overBudget";
}

export class Budget {
  #left = MAX_STEPS;
  /** The patterns whose compilation has been paid for. */
  patterns?: Map<string, RE2JS | undefined>;

  spend(steps: number): void {
    this.#left -= steps;
    if (this.#left < 0) throw new OverBudget();
  }
}

/** The steps that it takes to read text, bytes or the top level of a list. */
export function weightOf(value: unknown): number {
  if (typeof value === "string" || value instanceof Uint8Array)
    return 1 + Math.floor(value.length / CHARACTERS_PER_STEP);
  return Array.isArray(value) ? 1 + value.length : 1;
}

/** Undefined if the budget runs out. */
export function withinBudget<Result>(work: (budget: Budget) => Result, budget = new Budget()): Result | undefined {
  try {
    return work(budget);
  } catch (error) {
    if (error instanceof OverBudget) return undefined;
    throw error;
  }
}
