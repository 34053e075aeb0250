import type { Expression } from "../../policy/cel/expression.js";
import { constantsAt } from "../../policy/cel/syntax.js";
import type { Policy, Scenario } from "../../policy/policy.js";
import { inputsOf, type ScenarioInput } from "../../policy/scenario-inputs.js";
import { SeededRandom } from "../random.js";
import { type Landmarks, landmarksOf, signOf } from "./landmarks.js";
import type { Point, Space } from "./space.js";

const LISTED_IN_FULL = 256;
const RANDOM_POINTS = 128;
const WALKS_PER_RULE = 32;
/** An edge, two neighbours and two more points near it. */
const POINTS_PER_WALK = 5;

/** A sample that reaches each rule and the edges between them, at a cost that hardly grows with a range's size. */
export function explore(space: Space): Point[] {
  const sizes = space.inputs.map(({ size }) => size);
  if (sizes.reduce((product, size) => product * size) <= LISTED_IN_FULL) return everyPoint(sizes);

  const random = new SeededRandom("explore", space.scenario.id);
  const anywhere = (): Point => sizes.map((size) => random.below(size));
  const points = [
    sizes.map(() => 0),
    sizes.map((size) => size - 1),
    ...Array.from({ length: RANDOM_POINTS }, anywhere),
  ];
  const rules = landmarksOf(space);
  for (const rule of rules) {
    const isRead = ({ variable }: ScenarioInput): boolean =>
      rule.expressions.some(({ reads }) => reads.includes(variable));
    for (let walk = 0; walk < WALKS_PER_RULE; walk++) {
      const edge = walkToEdge(space, rule, anywhere(), random, isRead);
      // A stricter rule may hide this one, unless the inputs that this one ignores are moved clear of it.
      const cleared = walkToEdge(space, random.pick(rules), edge, random, (input) => !isRead(input));
      points.push(edge, ...space.neighboursOf(edge), cleared, hop(sizes, edge, random));
    }
  }
  return [...new Map(points.map((point) => [point.join(), point])).values()];
}

/** Roughly how many times a rule is evaluated to work out a scenario's cases. */
export function estimatedEvaluations(policy: Policy, scenario: Scenario): number {
  const size = inputsOf(scenario).reduce((product, input) => product * input.size, 1);
  const rules = policy.operation(scenario.action).rules.length;
  return (1 + rules) * (size <= LISTED_IN_FULL ? size : RANDOM_POINTS + rules * WALKS_PER_RULE * POINTS_PER_WALK);
}

function everyPoint(sizes: number[]): Point[] {
  const extend = (points: Point[], size: number): Point[] =>
    points.flatMap((point) => Array.from({ length: size }, (_, index) => [...point, index]));
  return sizes.reduce(extend, [[]]);
}

/** Moves most of the free inputs, one after another, to a value at which some part of the condition turns. */
function walkToEdge(
  space: Space,
  landmarks: Landmarks,
  start: Point,
  random: SeededRandom,
  isFree: (input: ScenarioInput) => boolean,
): Point {
  let point = start;
  for (const [axis, input] of random.shuffled([...space.inputs.entries()])) {
    if (input.size === 1 || !isFree(input) || random.below(5) === 0) continue;
    const here = point[axis] as number;
    const stops = [
      ...crossings(space, landmarks, point, axis),
      ...namedStops(landmarks, input, here),
      ...distinctStops(space, landmarks, point, axis),
    ];
    if (stops.length > 0) point = point.with(axis, random.pick(stops));
  }
  return point;
}

/** Leaves an edge by a distance of any order of magnitude, so that a narrow band of a wide range has varied cases. */
function hop(sizes: number[], edge: Point, random: SeededRandom): Point {
  return sizes.map((size, axis) => {
    const reach = Math.ceil(size ** (random.below(100) / 100));
    return Math.min(size - 1, Math.max(0, (edge[axis] as number) + random.below(2 * reach + 1) - reach));
  });
}

/** Bisects along one axis for the places where a gap closes or changes sign. */
function crossings(space: Space, { gaps, tests }: Landmarks, point: Point, axis: number): number[] {
  const { variable, size, at } = space.inputs[axis] as ScenarioInput;
  const here = point[axis] as number;
  if (typeof at(here) !== "number") return [];
  return [...gaps, ...tests].flatMap((gap) => {
    if (!mayDependOn(gap, variable)) return [];
    const signAt = (index: number): number => signOf(gap, space.bindingsAt(point.with(axis, index)));
    const sign = signAt(here);
    const turned = (index: number): boolean => signAt(index) !== sign;
    if (Number.isNaN(sign)) return [];
    return [0, size - 1].filter(turned).flatMap((end) => {
      const [before, after] = bisect(here, end, turned);
      return signAt(after) === 0 ? [after] : [before, after];
    });
  });
}

/** Where the input has a value that the condition names, or a multiple of one that it divides by. */
function namedStops({ expressions }: Landmarks, { variable, size, at }: ScenarioInput, here: number): number[] {
  const uses = expressions.flatMap(({ tree }) => tree.nodes.filter((use) => use.variable === variable));
  const current = at(here);
  if (typeof current !== "number") {
    const named = new Set<unknown>(uses.flatMap((use) => constantsAt(use) ?? []).filter((each) => each !== true));
    return Array.from({ length: size }, (_, index) => index).filter((index) => named.has(at(index)));
  }
  return uses.flatMap(({ parent }) => {
    const divisor = parent?.op === "%" ? Number(parent.args[1].args) : Number.NaN;
    const multiple = Math.ceil(current / divisor) * divisor;
    return divisor ? [bisect(here, size - 1, (index) => Number(at(index)) >= multiple)[1]] : [];
  });
}

/** One of each kind of value that the condition's tests tell apart, so that a rare kind is tried as often as any. */
function distinctStops(space: Space, { tests }: Landmarks, point: Point, axis: number): number[] {
  const { variable, size, at } = space.inputs[axis] as ScenarioInput;
  const relevant = tests.filter((test) => mayDependOn(test, variable));
  if (relevant.length === 0 || typeof at(0) === "number") return [];
  const kinds = Array.from({ length: size }, (_, index) => {
    const bindings = space.bindingsAt(point.with(axis, index));
    return [relevant.map((test) => signOf(test, bindings)).join(), index] as const;
  });
  return [...new Map(kinds).values()];
}

/** A signal may be derived from the variable. */
const mayDependOn = ({ reads, signals }: Expression, variable: string): boolean =>
  reads.includes(variable) || signals.length > 0;

/** Narrows down to two adjacent indexes: the last on the way from `near` that has not turned, and the next. */
function bisect(near: number, far: number, turned: (index: number) => boolean): [number, number] {
  if (Math.abs(far - near) <= 1) return [near, far];
  const middle = Math.floor((near + far) / 2);
  return turned(middle) ? bisect(near, middle, turned) : bisect(middle, far, turned);
}
