import { MAX_RECORDED_LENGTH, type Scalar, type SignalValue } from "./input.js";

/** Both for an authority's answer, and for a value as JSON. Each decision that reads a value records all of it. */
export const MAX_VALUE_BYTES = 256 * 1024;
/** Leaves room for the record that is nested around the value. */
export const MAX_VALUE_DEPTH = 32;

/** What an agent's own beliefs may hold. */
export function isShortScalar(value: unknown): value is Scalar {
  if (typeof value === "string") return value.length <= MAX_RECORDED_LENGTH && value.isWellFormed();
  return typeof value === "boolean" || Number.isFinite(value);
}

/** What a policy's signal may hold: JSON that a record can keep unchanged. `null` alone is the lack of a value. */
export function isSignalValue(value: unknown): value is SignalValue {
  if (isShortScalar(value)) return true;
  if (value === null || !isJson(value, MAX_VALUE_DEPTH)) return false;
  return new TextEncoder().encode(JSON.stringify(value)).length <= MAX_VALUE_BYTES;
}

function isJson(value: unknown, depth: number): boolean {
  if (typeof value === "string") return value.isWellFormed();
  if (typeof value !== "object") return isShortScalar(value);
  return value === null || (depth > 0 && Object.values(value).every((member) => isJson(member, depth - 1)));
}
