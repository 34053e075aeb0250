import type { SignalValue } from "../../signals/input.js";
import type { Budget } from "./budget.js";
import { type Exact, isExact } from "./numbers.js";
import { Duration, Instant } from "./time.js";

export type Kind = "number" | "string" | "bool" | "null" | "list" | "map" | "timestamp" | "duration" | "bytes" | "type";

/** What `type(x)` gives. Every number is a `double`, so no value is an `int` or a `uint`. */
export class TypeName {
  constructor(readonly kind: Kind | "int" | "uint") {}
}

export type CelMap = { readonly [key: string]: Value };

/** JSON is used as it is, with no conversion. */
export type Value = Exact | string | boolean | null | Value[] | CelMap | Instant | Duration | Uint8Array | TypeName;

/** The result depends on a signal that is not established. Asking again may give one. */
export const UNKNOWN: unique symbol = Symbol("unknown");
/** There is no result, whatever the signals are: a zero divisor, a missing member, a value of the wrong type. */
export const FAILED: unique symbol = Symbol("failed");

export type Failure = typeof UNKNOWN | typeof FAILED;
export type Result = Value | Failure;

export const isFailure = (result: Result | undefined): result is Failure => typeof result === "symbol";

/** Undefined for NaN and the infinities, which nothing can be done with. */
export function kindOf(value: Value): Kind | undefined {
  if (typeof value === "number") return Number.isFinite(value) ? "number" : undefined;
  if (typeof value === "string") return "string";
  if (typeof value === "boolean") return "bool";
  if (value === null) return "null";
  if (Array.isArray(value)) return "list";
  if (isExact(value)) return "number";
  if (value instanceof Instant) return "timestamp";
  if (value instanceof Duration) return "duration";
  if (value instanceof Uint8Array) return "bytes";
  return value instanceof TypeName ? "type" : "map";
}

export const isMap = (value: Value): value is CelMap => kindOf(value) === "map";
export const isNumber = (value: Result): value is Exact => !isFailure(value) && kindOf(value) === "number";

export function keysOf(map: CelMap, budget: Budget): string[] {
  const keys = Object.keys(map);
  budget.spend(4 * keys.length);
  // JSON objects have no order, and storage changes it.
  return keys.sort();
}

/** A number is rounded to the nearest that JSON can hold. Undefined for a value with no JSON form, such as a duration. */
export function toJson(value: Value, budget: Budget): SignalValue | null | undefined {
  budget.spend(typeof value === "string" ? 1 + value.length : 1);
  if (isExact(value)) return Number(value);
  if (typeof value !== "object" || value === null) return value;
  if (!Array.isArray(value) && !isMap(value)) return undefined;
  const members = Object.entries(value).map(([key, member]) => [key, toJson(member, budget)] as const);
  if (members.some(([, member]) => member === undefined)) return undefined;
  return (Array.isArray(value) ? members.map(([, member]) => member) : Object.fromEntries(members)) as SignalValue;
}

/** Follows keys into objects and lists. Undefined if one is missing. */
export function memberAt(value: unknown, keys: readonly string[]): unknown {
  const step = (owner: unknown, key: string): unknown =>
    typeof owner === "object" && owner !== null && Object.hasOwn(owner, key) ? (owner as CelMap)[key] : undefined;
  return keys.reduce(step, value);
}
