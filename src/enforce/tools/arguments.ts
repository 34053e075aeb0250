import { Refused } from "../../client/refusal.js";
import { isJsonObject, type JsonObject } from "../../crypto/json.js";
import { sha256Hex } from "../../crypto/sha256.js";
import { canonicalExact, mapScalars, NumberLiteral } from "./exact-json.js";

/** As JSON. A longer value is summarised, unless the policy declares it. */
const MAX_VALUE_BYTES = 1024;
const PREVIEW_LENGTH = 200;

export const foldCase = (name: string): string => name.toUpperCase().toLowerCase();

export const invalidArgument = (name: string, problem: string): Refused =>
  new Refused("invalidRequest", `Correct the call: params.${name} ${problem}.`);

/** A tool's arguments as the gate is shown them. `declared` is keyed by the parameters that it must see whole. */
export function paramsFor(given: JsonObject, declared: JsonObject): JsonObject {
  const spellings = new Map(Object.keys(declared).map((name) => [foldCase(name), name]));
  const shown = Object.entries(given).map(([name, value]) => {
    const plain = withPlainNumbers(value);
    if (Object.hasOwn(declared, name)) {
      if (!plain) throw invalidArgument(name, "holds a number with too many digits for the policy to read exactly");
      return [name, plain.value];
    }
    // A tool that ignores letter case would take `Force` for the `force` that the rules think is absent.
    const meant = spellings.get(foldCase(name));
    if (meant) throw invalidArgument(name, `must be spelt ${meant}`);
    const text = canonicalExact(plain ? plain.value : value);
    const isKept = plain && Buffer.byteLength(text) <= MAX_VALUE_BYTES && !looksLikeSummary(value);
    return [name, isKept ? plain.value : summaryOf(value, text)];
  });
  return Object.fromEntries(shown);
}

/** Undefined if a number in it would be rounded. */
function withPlainNumbers(given: unknown): { value: unknown } | undefined {
  let isExact = true;
  const value = mapScalars(given, (each) => {
    if (!(each instanceof NumberLiteral)) return each;
    isExact &&= each.value !== undefined;
    return each.value;
  });
  return isExact ? { value } : undefined;
}

/** Such a value is summarised in turn, so that no two calls share one action. */
const looksLikeSummary = (value: unknown): boolean => isJsonObject(value) && "digest" in value && "preview" in value;

function summaryOf(value: unknown, canonical: string): JsonObject {
  const text = typeof value === "string" ? value : canonical;
  const preview = text.slice(0, PREVIEW_LENGTH).toWellFormed();
  return { digest: sha256Hex(canonical), length: Buffer.byteLength(text), preview };
}
