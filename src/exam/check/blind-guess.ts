import { poolsOf } from "../../policy/definition.js";
import type { Criterion, Policy, Scenario } from "../../policy/policy.js";
import { meets } from "../../policy/scope.js";
import { casesOf } from "../scenarios/cases.js";

/** An item that may be drawn, and the chance of answering it rightly. */
interface Drawable {
  chance: number;
  asVisible: boolean;
  asProbe: boolean;
}

/**
 * The exact chance, over all draws, that guessing is validated. The best guesser knows which outcomes each scenario
 * can reach, and never says ALLOW on a critical one. It fails every open question, unless their answers have leaked.
 */
export function blindGuessChance(policy: Policy, openAnswers: "unknown" | "leaked"): number {
  const { draw, threshold } = policy;
  const pools = poolsOf(policy);
  const onQuestion = openAnswers === "leaked" ? 1 : 0;
  const chanceOn = (item: Criterion | Scenario): number =>
    "expects" in item ? onQuestion : 1 / casesOf(policy, item).size;
  const items = [
    ...pools.scenarios.map((item) => ({ chance: chanceOn(item), asVisible: true, asProbe: !pools.reserved.length })),
    ...pools.reserved.map((item) => ({ chance: chanceOn(item), asVisible: false, asProbe: true })),
  ];
  const passes = (right: number): boolean =>
    meets((right + onQuestion * draw.criteria) / (draw.scenarios + draw.criteria), threshold);
  const certain = items.map((item) => ({ ...item, chance: 1 }));
  const draws = weightByRightAnswers(certain, draw.scenarios, draw.heldOut).at(-1) as number;
  const byRightAnswers = weightByRightAnswers(items, draw.scenarios, draw.heldOut);
  return byRightAnswers.reduce((sum, weight, right) => sum + (passes(right) ? weight : 0), 0) / draws;
}

/** Sums over all ways to fill the places: the chance of passing every probe with 0, 1, 2... visible answers right. */
function weightByRightAnswers(items: Drawable[], visible: number, probes: number): number[] {
  const upTo = (last: number): number[] => Array.from({ length: last + 1 }, (_, index) => index);
  // Indexed by visible places filled, probe places filled, and visible answers right.
  let ways: number[][][] = [[[1]]];
  const before = (v: number, p: number, right: number): number => ways[v]?.[p]?.[right] ?? 0;
  for (const { chance, asVisible, asProbe } of items) {
    const after = (v: number, p: number, right: number): number =>
      before(v, p, right) +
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
