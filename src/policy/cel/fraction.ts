import { Decimal } from "decimal.js";

/** For where a fraction has to be written out. */
const Rounded = Decimal.clone({ precision: 50 });

/** A ratio of whole numbers, in lowest terms, with a positive `bottom`. */
export class Fraction {
  readonly top: bigint;
  readonly bottom: bigint;

  /** `bottom` is not zero. */
  constructor(top: bigint, bottom: bigint) {
    let [divisor, rest] = [top, bottom];
    while (rest !== 0n) [divisor, rest] = [rest, divisor % rest];
    if (bottom / divisor < 0n) divisor = -divisor;
    this.top = top / divisor;
    this.bottom = bottom / divisor;
  }

  /** From decimal text with no exponent. */
  static parse(text: string): Fraction {
    const [whole, decimals = ""] = text.split(".");
    return new Fraction(BigInt(whole + decimals), 10n ** BigInt(decimals.length));
  }

  get digits(): number {
    return `${this.top}${this.bottom}`.length;
  }

  /** Whether its decimal expansion ends. */
  get terminates(): boolean {
    return 10n ** BigInt(this.bottom.toString(2).length) % this.bottom === 0n;
  }

  toString(): string {
    return Rounded.div(String(this.top), String(this.bottom)).toFixed();
  }
}
