import { canonicalJson, isJsonObject, JsonError, parseJson, withoutEscapes } from "../../crypto/json.js";

/** A number that JavaScript would write differently, such as `1.0` or `812345678901234688`. */
export class NumberLiteral {
  constructor(readonly text: string) {}

  /** Undefined if reading it as a double would change its value. */
  get value(): number | undefined {
    const value = Number(this.text);
    return Number.isFinite(value) && significantDigits(String(value)) === significantDigits(this.text)
      ? value
      : undefined;
  }
}

const significantDigits = (text: string): string => /[1-9](\d*[1-9])?/.exec(text.replace(/e.*|\./gi, ""))?.[0] ?? "";

const STRING_OR_NUMBER = /"[^"]*"|-?\d[\d.eE+-]*/g;
/** Each costs far more to carry than an ordinary number. */
const MAX_LITERALS = 100_000;

/** As strict as {@link parseJson}, but keeps each number's spelling. Node 20's own parser cannot. */
export function parseExact(text: string): unknown {
  try {
    // Checked first, since quoting a number could make bad JSON good.
    JSON.parse(text);
  } catch (cause) {
    throw new JsonError("it is not JSON", { cause });
  }
  const mark = crypto.randomUUID();
  let literals = 0;
  const marked = withoutEscapes(text).replace(STRING_OR_NUMBER, (token, at: number) => {
    if (token[0] === '"' || String(Number(token)) === token) return text.slice(at, at + token.length);
    if (++literals > MAX_LITERALS)
      throw new JsonError(`it has over ${MAX_LITERALS} numbers that are not in their shortest form`);
    return `"${mark}${token}"`;
  });
  return mapScalars(parseJson(marked), (each) =>
    typeof each === "string" && each.startsWith(mark) ? new NumberLiteral(each.slice(mark.length)) : each,
  );
}

export function stringifyExact(value: unknown, stringify: (value: unknown) => string = JSON.stringify): string {
  const mark = crypto.randomUUID();
  const marked = mapScalars(value, (each) => (each instanceof NumberLiteral ? mark + each.text : each));
  return stringify(marked).replace(new RegExp(`"${mark}([^"]*)"`, "g"), "$1");
}

export const canonicalExact = (value: unknown): string => stringifyExact(value, canonicalJson);

/** A copy, in which whatever is not a list or an object has been through `change`. */
export function mapScalars(value: unknown, change: (scalar: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapScalars(item, change));
  if (value instanceof NumberLiteral || !isJsonObject(value)) return change(value);
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, mapScalars(member, change)]));
}
