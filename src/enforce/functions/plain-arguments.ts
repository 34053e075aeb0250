import { Refused } from "../../client/refusal.js";
import { isJsonObject, type JsonObject } from "../../crypto/json.js";

/** A copy that the caller cannot change while the gate decides. What JSON would alter is refused, not judged wrongly. */
export function copyOfArguments(input: unknown = {}): JsonObject {
  try {
    if (!isJsonObject(input)) throw new Error("they are not an object");
    return JSON.parse(JSON.stringify(input, onlyPlain));
  } catch (error) {
    throw new Refused("invalidRequest", `The arguments must be plain JSON, but ${(error as Error).message}.`);
  }
}

function onlyPlain(this: JsonObject, name: string): unknown {
  // The value that a replacer is given has been through `toJSON`.
  const value = this[name];
  const isScalar = value === null || ["string", "boolean"].includes(typeof value) || Number.isFinite(value);
  const isLeftOut = value === undefined && !Array.isArray(this);
  const isRecord = isJsonObject(value) && [Object.prototype, null].includes(Object.getPrototypeOf(value));
  if (isScalar || isLeftOut || isRecord || Array.isArray(value)) return value;
  throw new Error(name ? `${name} is not` : "they are an instance of a class");
}
