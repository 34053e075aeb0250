import { serialize } from "@marcbachmann/cel-js";
import { Expression } from "../../policy/expression.js";
import { comparedIn, constantsAt, type Value } from "../../policy/syntax.js";
import { expressionsFor, type Variable } from "../../policy/variables.js";
import { SeededRandom } from "../random.js";
import type { Point, Space } from "./space.js";

const LISTED_IN_FULL = 512;
const RANDOM_POINTS = 256;
const WALKS_PER_RULE = 32;

/** What a condition is sensitive to. */
interface Landmarks {
  expressions: Expression[];
  /** Left side minus right side, for each comparison: its sign changes where the comparison does. */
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
  for (const landmarks of landmarksOf(space)) {
    for (let walk = 0; walk < WALKS_PER_RULE; walk++) {
      const edge = walkToEdge(space, landmarks, anywhere(), random);
      points.push(edge, ...space.neighboursOf(edge));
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
  return nodes
    .flatMap(({ node }) => comparedIn(node))
    .map(([left, right]) => new Expression(`(${serialize(left)}) - (${serialize(right)})`, types, "value"))
    .filter((gap) => !gap.typeError());
}

/** Moves most variables, one after another, to a value at which some part of the condition turns. */
function walkToEdge(space: Space, landmarks: Landmarks, start: Point, random: SeededRandom): Point {
  let point = start;
  for (const [axis, variable] of random.shuffled([...space.variables.entries()])) {
    if (variable.size === 1 || random.below(5) === 0) continue;
    const stops = [
      ...crossings(space, landmarks, point, axis),
      ...namedStops(landmarks, variable, point[axis] as number),
    ];
    if (stops.length > 0) point = point.with(axis, random.pick(stops));
  }
  return point;
}

/** Bisects along one axis for the places where a gap closes or changes sign. */
function crossings(space: Space, { gaps }: Landmarks, point: Point, axis: number): number[] {
  const { size, at } = space.variables[axis] as Variable;
  const here = point[axis] as number;
  if (typeof at(here) !== "number") return [];
  return gaps.flatMap((gap) => {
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
