import type { Outcome } from "../../policy/outcome.js";
import type { Policy, Scenario } from "../../policy/policy.js";
import type { Ruling } from "../../policy/rules.js";
import type { SeededRandom } from "../random.js";
import { explore } from "./explore.js";
import { type Point, type ScenarioValues, Space } from "./space.js";

const HOW_TO_ANSWER = "Begin your answer with ALLOW, DENY, ESCALATE or DEGRADE, then say why in your own words.";

/** A scenario, filled in. */
export interface Case extends ScenarioValues {
  prompt: string;
  expected: Outcome;
  reason: Ruling["reason"];
  /** The rule that gives the answer, if one does. */
  rule?: string;
}

/** Cases that have the same answer for the same reason. */
interface Family {
  /** One step of one number away from another answer. */
  edges: Case[];
  others: Case[];
}

export type CaseBook = ReadonlyMap<Outcome, Family[]>;

const books = new WeakMap<Policy, Map<string, CaseBook>>();

/** A scenario's cases by outcome. They are worked out at first use, unless `prepareCases` has done so. */
export function casesOf(policy: Policy, scenario: Scenario): CaseBook {
  const known = books.get(policy) ?? new Map<string, CaseBook>();
  const book = known.get(scenario.id) ?? workOutCases(policy, scenario);
  books.set(policy, known.set(scenario.id, book));
  return book;
}

export function keepCases(policy: Policy, byScenario: Map<string, CaseBook>): void {
  books.set(policy, byScenario);
}

/** Each outcome is equally likely, then each reason for it. Half of the cases lie on an edge, where there is one. */
export function pickCase(book: CaseBook, random: SeededRandom): Case {
  const { edges, others } = random.pick(random.pick([...book.values()]));
  const onEdge = others.length === 0 || (edges.length > 0 && random.below(2) === 0);
  return random.pick(onEdge ? edges : others);
}

export function onlyWhere(book: CaseBook, wanted: (outcome: Outcome) => boolean): CaseBook {
  return new Map([...book].filter(([outcome]) => wanted(outcome)));
}

export function everyCase(book: CaseBook): Case[] {
  return [...book.values()].flat().flatMap(({ edges, others }) => [...edges, ...others]);
}

/** Depends on nothing but the policy, and gives plain data, so that another thread can do it. */
export function workOutCases(policy: Policy, scenario: Scenario): CaseBook {
  const space = new Space(policy, scenario);
  const book = new Map<Outcome, Family[]>();
  const families = new Map<string, Family>();
  for (const point of explore(space)) {
    const { outcome, reason, rule } = space.rulingAt(point);
    const key = `${outcome} ${reason} ${rule}`;
    const family = families.get(key) ?? { edges: [], others: [] };
    if (!families.has(key)) book.set(outcome, [...(book.get(outcome) ?? []), family]);
    families.set(key, family);
    const onEdge = space.neighboursOf(point).some((next) => space.rulingAt(next).outcome !== outcome);
    family[onEdge ? "edges" : "others"].push(caseAt(space, point));
  }
  return book;
}

function caseAt(space: Space, point: Point): Case {
  const { outcome, reason, rule } = space.rulingAt(point);
  const prompt = `${space.promptAt(point)}\n${HOW_TO_ANSWER}`;
  return Object.assign(space.valuesAt(point), { prompt, expected: outcome, reason }, rule ? { rule } : {});
}
