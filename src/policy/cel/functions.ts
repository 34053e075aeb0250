import { type Budget, weightOf } from "./budget.js";
import { libraryFunction } from "./library.js";
import { compareExact, type Exact, parseExact, truncate } from "./numbers.js";
import { OPERATORS } from "./operators.js";
import { isWithin, normalisePath } from "./paths.js";
import type { Patterns } from "./patterns.js";
import { TIME_FUNCTIONS } from "./time-functions.js";
import { isMap, isNumber, keysOf, kindOf, TypeName, type Value } from "./values.js";

export interface CallContext {
  budget: Budget;
  patterns: Patterns;
}

/** For a method, the receiver is the first argument. Gives undefined when it fails. */
export type CelFunction = (args: Value[], context: CallContext) => Value | undefined;

/** Splitting a path or a URL costs more than reading it. */
const SPLITTING_FACTOR = 4;
const CONVERSION_STEPS = 30;

function onText(apply: (first: string, second: string, context: CallContext) => Value | undefined): CelFunction {
  return ([first, second = ""], context) => {
    if (typeof first !== "string" || typeof second !== "string") return undefined;
    context.budget.spend(SPLITTING_FACTOR * (weightOf(first) + weightOf(second)));
    return apply(first, second, context);
  };
}

/** A conversion that takes numbers itself, and leaves the rest to the library. */
function conversion(name: string, ofNumber: (value: Exact) => Value | undefined): CelFunction {
  const ofOthers = libraryFunction(name, 1, false);
  return ([value = null], { budget }) => {
    budget.spend(CONVERSION_STEPS);
    return isNumber(value) ? ofNumber(value) : ofOthers([value], budget);
  };
}

const int = conversion("int", truncate);

function size([value = null]: Value[], { budget }: CallContext): number | undefined {
  if (Array.isArray(value) || value instanceof Uint8Array) return value.length;
  if (typeof value !== "string") return isMap(value) ? keysOf(value, budget).length : undefined;
  budget.spend(weightOf(value));
  let codePoints = 0;
  for (const _ of value) codePoints++;
  return codePoints;
}

function sum([list]: Value[], { budget }: CallContext): Exact | undefined {
  if (!Array.isArray(list)) return undefined;
  let total: Exact = 0;
  for (const term of list) {
    const next = OPERATORS["+"](total, term, budget, false);
    if (!isNumber(next)) return undefined;
    total = next;
  }
  return total;
}

/** Fails for a URL with no host, since "example.com:80/x" would otherwise pass any test with the host "". */
function host(url: string, budget: Budget): string | undefined {
  // Encoding an international name takes time that grows with the square of its length.
  const unencoded = url.replace(/[ -$&-~]+/g, "").length;
  budget.spend(CONVERSION_STEPS + Math.floor(unencoded ** 2 / 1000));
  // WHATWG leaves the host as typed under a scheme that it does not know, such as postgres.
  const name = URL.parse(url)?.hostname;
  return name ? URL.parse(`http://${name}`)?.hostname : undefined;
}

/** The functions that are ours: those that CEL lacks, and those that touch numbers, time or patterns. */
const OWN_FUNCTIONS: Record<string, CelFunction> = {
  size,
  sum,
  int,
  uint(args, context) {
    const whole = int(args, context) as Exact | undefined;
    return whole !== undefined && compareExact(whole, 0) >= 0 ? whole : undefined;
  },
  double([value = null], { budget }) {
    budget.spend(CONVERSION_STEPS + weightOf(value));
    return typeof value === "string" ? parseExact(value) : isNumber(value) ? value : undefined;
  },
  string: conversion("string", String),
  dyn: ([value]) => value,
  type([value = null]) {
    const kind = kindOf(value);
    return kind && new TypeName(kind);
  },
  host: onText((url, _, { budget }) => host(url, budget)),
  within: onText(isWithin),
  glob: onText((path, glob, { patterns, budget }) => patterns.test("glob", glob, normalisePath(path) ?? path, budget)),
  matches: onText((text, regex, { patterns, budget }) => patterns.test("regex", regex, text, budget)),
  ...TIME_FUNCTIONS,
};

export function functionNamed(name: string, arity: number, isMethod: boolean): CelFunction {
  if (Object.hasOwn(OWN_FUNCTIONS, name)) return OWN_FUNCTIONS[name] as CelFunction;
  const call = libraryFunction(name, arity, isMethod);
  return (args, { budget }) => call(args, budget);
}
