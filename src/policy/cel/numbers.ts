import { Decimal } from "decimal.js";

/**
 * A decimal number. A JavaScript number stands for its shortest spelling, so 0.1 is exactly a tenth. A `Decimal` is used
 * only where no such number exists, so each value has one form.
 */
export type Exact = number | Decimal;

/** Enough digits to add any two JSON numbers without rounding. Past the largest exponent, a result is infinite. */
const Wide = Decimal.clone({ precision: 1000, maxE: 1000, minE: -1000 });
/** A quotient may never end. */
const Quotient = Wide.clone({ precision: 50 });

export const isExact = (value: unknown): value is Exact => typeof value === "number" || value instanceof Decimal;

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

/** Never in exponent notation. */
export const decimalText = (value: Exact): string => new Wide(value).toFixed();

export function compareExact(a: Exact, b: Exact): number {
  return typeof a === "number" && typeof b === "number" ? Math.sign(a - b) : new Wide(a).cmp(b);
}

/** Gives undefined for a zero divisor, or a result that is too large. */
type Arithmetic = (a: Exact, b: Exact) => Exact | undefined;

/** Whole numbers of ordinary size need no decimal arithmetic. */
function arithmetic(whole: (a: number, b: number) => number, decimal: (a: Exact, b: Exact) => Decimal): Arithmetic {
  return (a, b) => {
    if (Number.isSafeInteger(a) && Number.isSafeInteger(b)) {
      const result = whole(a as number, b as number);
      if (Number.isSafeInteger(result)) return result + 0;
    }
    return narrowed(decimal(a, b));
  };
}

export const add = arithmetic((a, b) => a + b, Wide.add.bind(Wide));
export const subtract = arithmetic((a, b) => a - b, Wide.sub.bind(Wide));
export const multiply = arithmetic((a, b) => a * b, Wide.mul.bind(Wide));
export const divide = arithmetic((a, b) => (a % b === 0 ? a / b : Number.NaN), Quotient.div.bind(Quotient));
export const remainder = arithmetic((a, b) => a % b, Wide.mod.bind(Wide));

export const truncate = (value: Exact): Exact | undefined => narrowed(new Wide(value).trunc());

/** What one operation on two numbers costs. It grows with the digits between the largest and the smallest. */
export function stepsFor(a: Exact, b: Exact): number {
  if (Number.isSafeInteger(a) && Number.isSafeInteger(b)) return 1;
  return 20 + Math.floor((digitsOf(a) + digitsOf(b)) ** 2 / 200);
}

function digitsOf(value: Exact): number {
  if (typeof value !== "number") return value.sd() + Math.abs(value.e);
  return value === 0 ? 1 : 17 + Math.abs(Number(value.toExponential(0).split("e")[1]));
}
