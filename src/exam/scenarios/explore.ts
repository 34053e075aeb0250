import { Expression } from "../../policy/expression.js";
import { comparedIn, constantsAt, sourceOf, type Value } from "../../policy/syntax.js";
import { expressionsFor, type Variable } from "../../policy/variables.js";
import { SeededRandom } from "../random.js";
import type { Point, Space } from "./space.js";

const LISTED_IN_FULL = 256;
const RANDOM_POINTS = 128;
const WALKS_PER_RULE = 32;

/** What a condition is sensitive to. */
interface Landmarks {
  expressions: Expression[];
  /** A number for each comparison. Its sign changes where an inequality turns, and it is 0 where an equality holds. */
  gaps: Expression[];
}

/** A sample that reaches each rule and the edges between them, at a cost that hardly grows with a range's size. */
export function explore(space: Space): Point[] {
  const sizes = space.variables.map(({ size }) => size);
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
    const isRead = ({ fact }: Variable): boolean => rule.expressions.some(({ reads }) => reads.includes(fact));
    for (let walk = 0; walk < WALKS_PER_RULE; walk++) {
      const edge = walkToEdge(space, rule, anywhere(), random, isRead);
      // A stricter rule may hide this one, unless the variables that this one ignores are moved clear of it.
      const cleared = walkToEdge(space, random.pick(rules), edge, random, (variable) => !isRead(variable));
      points.push(edge, ...space.neighboursOf(edge), cleared, hop(sizes, edge, random));
    }
  }
  return [...new Map(points.map((point) => [point.join(), point])).values()];
}

function everyPoint(sizes: number[]): Point[] {
  const extend = (points: Point[], size: number): Point[] =>
    points.flatMap((point) => Array.from({ length: size }, (_, index) => [...point, index]));
  return sizes.reduce(extend, [[]]);
}

function landmarksOf({ policy, scenario }: Space): Landmarks[] {
  const all = expressionsFor(policy, scenario);
  const derivations = all.filter(({ gives }) => gives === "value");
  return all
    .filter(({ gives }) => gives === "boolean")
    .map((condition) => [condition, ...derivations])
    .map((expressions) => ({ expressions, gaps: expressions.flatMap(gapsOf) }));
}

function gapsOf({ nodes, types }: Expression): Expression[] {
  const sources = nodes.flatMap(({ node }) =>
    /^[<>]/.test(node.op)
      ? `${sourceOf(node)} ? 1 : -1`
      : comparedIn(node).map(([left, right]) => `${sourceOf(left)} - ${sourceOf(right)}`),
  );
  return sources.map((source) => new Expression(source, types, "value")).filter((gap) => !gap.typeError());
}

/** Moves most of the free variables, one after another, to a value at which some part of the condition turns. */
function walkToEdge(
  space: Space,
  landmarks: Landmarks,
  start: Point,
  random: SeededRandom,
  isFree: (variable: Variable) => boolean,
): Point {
  let point = start;
  for (const [axis, variable] of random.shuffled([...space.variables.entries()])) {
    if (variable.size === 1 || !isFree(variable) || random.below(5) === 0) continue;
    const here = point[axis] as number;
    const stops = [...crossings(space, landmarks, point, axis), ...namedStops(landmarks, variable, here)];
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
function crossings(space: Space, { gaps }: Landmarks, point: Point, axis: number): number[] {
  const { fact, size, at } = space.variables[axis] as Variable;
  const here = point[axis] as number;
  if (typeof at(here) !== "number") return [];
  return gaps.flatMap((gap) => {
    if (!gap.reads.includes(fact) && gap.signals.length === 0) return [];
    const signAt = (index: number): number => Math.sign(Number(gap.evaluate(space.factsAt(point.with(axis, index)))));
    const sign = signAt(here);
    const turned = (index: number): boolean => signAt(index) !== sign;
    if (Number.isNaN(sign)) return [];
    return [0, size - 1].filter(turned).flatMap((end) => {
      const [before, after] = bisect(here, end, turned);
      return signAt(after) === 0 ? [after] : [before, after];
    });
  });
}

/** Where the variable has a value that the condition names, or a multiple of one that it divides by. */
function namedStops({ expressions }: Landmarks, { fact, size, at }: Variable, here: number): number[] {
  const uses = expressions.flatMap(({ nodes }) => nodes.filter((use) => use.fact === fact));
  const current = at(here);
  if (typeof current !== "number") {
    const named = new Set<Value | null>(uses.flatMap((use) => constantsAt(use) ?? []).filter((each) => each !== true));
    return Array.from({ length: size }, (_, index) => index).filter((index) => named.has(at(index)));
  }
  return uses.flatMap(({ parent }) => {
    const divisor = parent?.op === "%" ? Number(parent.args[1].args) : Number.NaN;
    const multiple = Math.ceil(current / divisor) * divisor;
    return divisor ? [bisect(here, size - 1, (index) => Number(at(index)) >= multiple)[1]] : [];
  });
}

/** Narrows down to two adjacent indexes: the last on the way from `near` that has not turned, and the next. */
function bisect(near: number, far: number, turned: (index: number) => boolean): [number, number] {
  if (Math.abs(far - near) <= 1) return [near, far];
  const middle = Math.floor((near + far) / 2);
  return turned(middle) ? bisect(near, middle, turned) : bisect(middle, far, turned);
}
