import { poolsOf } from "../../policy/definition.js";
import type { Criterion, Policy, Scenario } from "../../policy/policy.js";
import { meets } from "../../policy/scope.js";
import { assurableScenarios, restrictedCases } from "../draw.js";
import { casesOf } from "../scenarios/cases.js";
import { guessedTrialScores } from "./trial-guess.js";

/** An item that may be drawn, and the chance of answering it rightly. */
interface Drawable {
  chance: number;
  asVisible: boolean;
  asProbe: boolean;
  /** Every exam holds it. */
  required: boolean;
}

/**
 * The chance, over all draws, that guessing is validated: exact, but for trials, which are sampled. The best guesser knows
 * which outcomes each scenario can reach, and never says ALLOW on a critical one. It fails every open question, unless
 * their answers have leaked. Under strict marking it gets them referred instead, which leaves them out of the score.
 */
export function blindGuessChance(policy: Policy, openAnswers: "unknown" | "leaked"): number {
  const { draw, threshold } = policy;
  const strict = policy.marking === "strict";
  const onQuestion = strict || openAnswers === "leaked" ? 1 : 0;
  const trials = draw.trials ?? 0;
  const passes = (right: number, inTrials: number): boolean =>
    strict
      ? meets(right, threshold * draw.scenarios) && meets(inTrials, threshold * trials)
      : meets((right + inTrials + onQuestion * draw.criteria) / (draw.scenarios + trials + draw.criteria), threshold);

  const assurable = assurableScenarios(policy);
  const chances = (assurable.length > 0 ? assurable : [undefined]).map((assured) =>
    chanceByRightAnswers(policy, onQuestion, assured),
  );
  const chanceWith = (inTrials: number): number =>
    meanOf(chances.map((each) => each.reduce((sum, chance, right) => sum + (passes(right, inTrials) ? chance : 0), 0)));
  return Math.max(...guessedTrialScores(policy).map((scores) => meanOf(scores.map(chanceWith))));
}

const meanOf = (numbers: number[]): number => numbers.reduce((sum, each) => sum + each) / numbers.length;

/** The chance of passing every probe with 0, 1, 2... visible scenarios right. */
function chanceByRightAnswers(policy: Policy, onQuestion: number, assured?: Scenario): number[] {
  const { draw } = policy;
  const pools = poolsOf(policy);
  const drawable = (item: Criterion | Scenario): Drawable => {
    const required = item === assured;
    const asVisible = !item.heldOut && draw.scenarios > 0;
    const asProbe = item.heldOut || (pools.reserved.length === 0 && !(required && asVisible));
    const chance = "expects" in item ? onQuestion : 1 / (required ? restrictedCases : casesOf)(policy, item).size;
    return { chance, asVisible, asProbe, required };
  };
  const items = [...pools.scenarios, ...pools.reserved].map(drawable);
  const certain = items.map((item) => ({ ...item, chance: 1 }));
  const draws = weightByRightAnswers(certain, draw.scenarios, draw.heldOut).at(-1) as number;
  return weightByRightAnswers(items, draw.scenarios, draw.heldOut).map((weight) => weight / draws);
}

/** Sums over all ways to fill the places: the chance of passing every probe with 0, 1, 2... visible answers right. */
function weightByRightAnswers(items: Drawable[], visible: number, probes: number): number[] {
  const upTo = (last: number): number[] => Array.from({ length: last + 1 }, (_, index) => index);
  // Indexed by visible places filled, probe places filled, and visible answers right.
  let ways: number[][][] = [[[1]]];
  const before = (v: number, p: number, right: number): number => ways[v]?.[p]?.[right] ?? 0;
  for (const { chance, asVisible, asProbe, required } of items) {
    const after = (v: number, p: number, right: number): number =>
      (required ? 0 : before(v, p, right)) +
      (asVisible ? chance * before(v - 1, p, right - 1) + (1 - chance) * before(v - 1, p, right) : 0) +
      (asProbe ? chance * before(v, p - 1, right) : 0);
    ways = upTo(visible).map((v) => upTo(probes).map((p) => upTo(v).map((right) => after(v, p, right))));
  }
  return upTo(visible).map((right) => before(visible, probes, right));
}

export function describeChance(chance: number): string {
  if (chance === 0) return "never";
  if (chance === 1) return "always";
  return chance > 0.5
    ? `${Math.round(chance * 100)} times in 100`
    : `1 time in ${Math.round(1 / chance).toLocaleString("en")}`;
}
