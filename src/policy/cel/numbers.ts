import { Decimal } from "decimal.js";
import { Fraction } from "./fraction.js";

/**
 * A JavaScript number stands for its shortest spelling, so 0.1 is exactly a tenth. A `Decimal` is used only where no
 * such number exists, and a `Fraction` only for a quotient that never ends, so each value has one form.
 */
export type Exact = number | Decimal | Fraction;

/** Enough digits to add any two JSON numbers without rounding. Past the largest exponent, a result is infinite. */
const Wide = Decimal.clone({ precision: 1000, maxE: 1000, minE: -1000 });

export const isExact = (value: unknown): value is Exact =>
  typeof value === "number" || value instanceof Decimal || value instanceof Fraction;

function narrowed(decimal: Decimal): Exact | undefined {
  if (!decimal.isFinite()) return undefined;
  const number = decimal.toNumber();
  return decimal.eq(number) ? number + 0 : decimal;
}

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** Undefined for text that is not a finite decimal number. */
export function parseExact(text: string): Exact | undefined {
  return text.length <= Wide.precision && DECIMAL.test(text) ? narrowed(new Wide(text)) : undefined;
}

/** Never in exponent notation. A quotient that never ends is rounded to 50 digits. */
export const decimalText = (value: Exact): string =>
  value instanceof Fraction ? String(value) : new Wide(value).toFixed();

const fractionOf = (value: Exact): Fraction => (value instanceof Fraction ? value : Fraction.parse(decimalText(value)));

/** Two numbers as numerators over one denominator. */
function overOne(a: Exact, b: Exact): [a: bigint, b: bigint, bottom: bigint] {
  const [x, y] = [fractionOf(a), fractionOf(b)];
  return [x.top * y.bottom, y.top * x.bottom, x.bottom * y.bottom];
}

function ratio(top: bigint, bottom: bigint): Exact | undefined {
  if (bottom === 0n) return undefined;
  const fraction = new Fraction(top, bottom);
  if (fraction.digits > Wide.precision) return undefined;
  return fraction.terminates ? narrowed(Wide.div(String(fraction.top), String(fraction.bottom))) : fraction;
}

export function compareExact(a: Exact, b: Exact): number {
  if (typeof a === "number" && typeof b === "number") return Math.sign(a - b);
  if (!(a instanceof Fraction || b instanceof Fraction)) return new Wide(a).cmp(b);
  const [x, y] = overOne(a, b);
  return Math.sign(Number(x - y));
}

/** Gives undefined for a zero divisor, or a result that is too large. */
type Arithmetic = (a: Exact, b: Exact) => Exact | undefined;

/** One operation in three forms. The first that can give an exact result is the quickest. */
function arithmetic(
  whole: (a: number, b: number) => number,
  decimal: "add" | "sub" | "mul" | "mod" | undefined,
  rational: (a: bigint, b: bigint, bottom: bigint) => Exact | undefined,
): Arithmetic {
  return (a, b) => {
    if (Number.isSafeInteger(a) && Number.isSafeInteger(b)) {
      const result = whole(a as number, b as number);
      if (Number.isSafeInteger(result)) return result + 0;
    }
    if (!decimal || a instanceof Fraction || b instanceof Fraction) return rational(...overOne(a, b));
    return narrowed(Wide[decimal](a, b));
  };
}

export const add = arithmetic(
  (a, b) => a + b,
  "add",
  (a, b, bottom) => ratio(a + b, bottom),
);
export const subtract = arithmetic(
  (a, b) => a - b,
  "sub",
  (a, b, bottom) => ratio(a - b, bottom),
);
export const multiply = arithmetic(
  (a, b) => a * b,
  "mul",
  (a, b, bottom) => ratio(a * b, bottom ** 2n),
);
export const divide = arithmetic((a, b) => (a % b === 0 ? a / b : Number.NaN), undefined, ratio);
export const remainder = arithmetic(
  (a, b) => a % b,
  "mod",
  (a, b, bottom) => (b === 0n ? undefined : ratio(a % b, bottom)),
);

export const truncate = (value: Exact): Exact | undefined =>
  value instanceof Fraction ? ratio(value.top / value.bottom, 1n) : narrowed(new Wide(value).trunc());

/** What one operation on two numbers costs. It grows with the digits between the largest and the smallest. */
export function stepsFor(a: Exact, b: Exact): number {
  if (Number.isSafeInteger(a) && Number.isSafeInteger(b)) return 1;
  return 20 + Math.floor((digitsOf(a) + digitsOf(b)) ** 2 / 200);
}

function digitsOf(value: Exact): number {
  if (value instanceof Fraction) return value.digits;
  if (typeof value !== "number") return value.sd() + Math.abs(value.e);
  return value === 0 ? 1 : 17 + Math.abs(Number(value.toExponential(0).split("e")[1]));
}
