import type { ASTNode } from "@marcbachmann/cel-js";
import { withinBudget } from "../../policy/cel/budget.js";
import type { Bindings } from "../../policy/cel/evaluation.js";
import { Expression } from "../../policy/cel/expression.js";
import { compareExact } from "../../policy/cel/numbers.js";
import { sourceOf } from "../../policy/cel/print.js";
import { callAt, comparedIn } from "../../policy/cel/syntax.js";
import { isNumber } from "../../policy/cel/values.js";
import { expressionsFor, type ScenarioInput } from "../../policy/scenario-inputs.js";
import type { Space } from "./space.js";

/** The parts of one rule that the search steers by. */
export interface Landmarks {
  /** The rule's condition, and the expressions of derived signals. */
  expressions: Expression[];
  /** A number for each comparison. Its sign changes where an inequality turns, and it is 0 where an equality holds. */
  gaps: Expression[];
  /** Each test that the condition is built from, as 1 or -1. They tell lists, objects and times apart. */
  tests: Expression[];
}

export function landmarksOf({ policy, scenario, inputs }: Space): Landmarks[] {
  const all = expressionsFor(policy, scenario);
  const derivations = all.filter(({ gives }) => gives === "json");
  // A published version's draws must not change, so the tests serve only scenarios that version 0.1 could not load.
  const usesTests = inputs.some(isOpaque) || all.some(callsPatternFunction);
  return all
    .filter(({ gives }) => gives === "boolean")
    .map((condition) => [condition, ...derivations])
    .map((expressions) => ({
      expressions,
      gaps: expressions.flatMap((each) => partsOf(each, gapsAt)),
      tests: usesTests ? expressions.flatMap((each) => partsOf(each, testsAt)) : [],
    }));
}

/** NaN where the expression gives no number. */
export function signOf(expression: Expression, bindings: Bindings): number {
  const value = withinBudget((budget) => expression.evaluate(bindings, budget)) ?? null;
  return isNumber(value) ? compareExact(value, 0) : Number.NaN;
}

function isOpaque({ variable, size, at }: ScenarioInput): boolean {
  const isStructured = (index: number): boolean => typeof at(index) === "object" && at(index) !== null;
  return variable === "now" || isStructured(0) || isStructured(size - 1);
}

function callsPatternFunction({ tree }: Expression): boolean {
  return tree.nodes.some(({ node }) => ["glob", "within", "matches", "host", "has"].includes(callAt(node)?.name ?? ""));
}

/** A part that uses a loop's variable cannot stand alone, and is left out for failing the type check. */
function partsOf({ tree, types }: Expression, sourcesAt: (node: ASTNode) => string[]): Expression[] {
  const parts = tree.nodes
    .flatMap(({ node }) => sourcesAt(node))
    .map((source) => new Expression(source, types, "number"));
  return parts.filter((part) => !part.typeError());
}

const asSign = (node: ASTNode): string => `${sourceOf(node)} ? 1 : -1`;

function gapsAt(node: ASTNode): string[] {
  if (/^[<>]/.test(node.op)) return [asSign(node)];
  return comparedIn(node).map(([left, right]) => `${sourceOf(left)} - ${sourceOf(right)}`);
}

function testsAt(node: ASTNode): string[] {
  return /^([<>]=?|[=!]=|in|r?call|\.|\[\])$/.test(node.op) ? [asSign(node)] : [];
}
