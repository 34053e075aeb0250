import type { Variable } from "./cel/syntax.js";
import type { Action } from "./schema.js";
import { compileType, type Reading, type ValueType } from "./types/value-type.js";

export type Params = Readonly<Record<string, unknown>>;

/** What kind of thing the target is, and what the caller knows of it. */
export type Resource = { type: string; properties?: Params };

/** A parameter that an action declares. */
export interface Param {
  name: string;
  /** As a condition spells it. */
  variable: Variable;
  type: ValueType;
  /** It has a default, or is listed as optional. */
  mayBeAbsent: boolean;
}

export function compileParams({ params, optional = [] }: Action): Param[] {
  return Object.entries(params).map(([name, declared]) => {
    const type = compileType(declared);
    return {
      name,
      variable: `params.${name}`,
      type,
      mayBeAbsent: "default" in type.schema || optional.some((each) => each === name),
    };
  });
}

/** A parameter's value as rules see it, which is `undefined` for an optional one that was left out. */
export function readParam({ name, type, mayBeAbsent }: Param, given: Params): Reading {
  const value = Object.hasOwn(given, name) ? given[name] : undefined;
  if (value !== undefined) return type.read(value);
  if ("default" in type.schema) return type.read(type.schema.default);
  return mayBeAbsent ? { value } : { place: "", problem: "is missing" };
}

/**
 * All of the caller's parameters, with defaults filled in and paths normalised, or else what is wrong with the first
 * that does not fit its type. The caller's object is never changed.
 */
export function readDeclaredParams(declared: readonly Param[], given: Params): { params: Params } | { detail: string } {
  let params = given;
  for (const param of declared) {
    const reading = readParam(param, given);
    if ("problem" in reading) return { detail: `${param.variable}${reading.place} ${reading.problem}` };
    const { value } = reading;
    if (value !== undefined && value !== given[param.name]) params = { ...params, [param.name]: value };
  }
  return { params };
}
