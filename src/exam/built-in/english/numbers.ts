/** Number words and units of measure. */

const counted = (words: string, value: (index: number) => number): [string, number][] =>
  words.split(" ").map((word, index) => [word, value(index)]);

export const NUMBERS: ReadonlyMap<string, number> = new Map([
  ...counted("zero one two three four five six seven eight nine ten", (index) => index),
  ...counted("eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen", (index) => index + 11),
  ...counted("twenty thirty forty fifty sixty seventy eighty ninety", (index) => (index + 2) * 10),
  ["single", 1],
  ["couple", 2],
  ["half", 0.5],
]);

export const MULTIPLIERS: ReadonlyMap<string, number> = new Map(
  Object.entries({ dozen: 12, hundred: 100, thousand: 1e3, k: 1e3, grand: 1e3, million: 1e6, billion: 1e9, bn: 1e9 }),
);

export interface Unit {
  dimension: string;
  /** In the dimension's base unit. */
  size: number;
}

const DAY = 86_400;
const UNIT_NAMES: readonly (readonly [dimension: string, size: number, names: string])[] = [
  ["time", 0.001, "ms millisecond"],
  ["time", 1, "s sec second"],
  ["time", 60, "min minute"],
  ["time", 3_600, "h hr hour"],
  ["time", DAY, "day"],
  ["time", 7 * DAY, "week wk"],
  ["time", 14 * DAY, "fortnight"],
  ["time", 30 * DAY, "month"],
  ["time", 365 * DAY, "year yr"],
  ["dollars", 1, "$ dollar usd buck"],
  ["dollars", 0.01, "cent"],
  ["euros", 1, "€ euro eur"],
  ["pounds", 1, "£ pound gbp quid"],
  ["yen", 1, "¥ yen jpy"],
  ["percent", 1, "% percent pct"],
  ["degrees", 1, "degree c celsius f fahrenheit"],
  ["length", 0.001, "mm millimetre millimeter"],
  ["length", 0.01, "cm centimetre centimeter"],
  ["length", 1, "m metre meter"],
  ["length", 1_000, "km kilometre kilometer"],
  ["length", 0.3048, "ft foot feet"],
  ["length", 1_609.344, "mile"],
  ["mass", 0.001, "mg milligram"],
  ["mass", 1, "g gram"],
  ["mass", 1_000, "kg kilo kilogram"],
  ["mass", 1e6, "tonne ton"],
  ["volume", 0.001, "ml millilitre milliliter"],
  ["volume", 1, "l litre liter"],
  ["bytes", 1e3, "kb kilobyte"],
  ["bytes", 1e6, "mb megabyte"],
  ["bytes", 1e9, "gb gigabyte"],
  ["bytes", 1e12, "tb terabyte"],
  ["count", 1, "time"],
];

export const UNITS: ReadonlyMap<string, Unit> = new Map(
  UNIT_NAMES.flatMap(([dimension, size, names]) =>
    names.split(" ").flatMap((name): [string, Unit][] => [
      [name, { dimension, size }],
      [name.length > 1 ? `${name}s` : name, { dimension, size }],
    ]),
  ),
);

/** Words that are a quantity by themselves. */
export const QUANTITY_WORDS: ReadonlyMap<string, Unit> = new Map(
  Object.entries({
    once: { dimension: "count", size: 1 },
    twice: { dimension: "count", size: 2 },
    thrice: { dimension: "count", size: 3 },
    hourly: { dimension: "time", size: 3_600 },
    daily: { dimension: "time", size: DAY },
    weekly: { dimension: "time", size: 7 * DAY },
    monthly: { dimension: "time", size: 30 * DAY },
    quarterly: { dimension: "time", size: 90 * DAY },
    yearly: { dimension: "time", size: 365 * DAY },
    annually: { dimension: "time", size: 365 * DAY },
    noon: { dimension: "clock", size: 12 },
    midday: { dimension: "clock", size: 12 },
    midnight: { dimension: "clock", size: 0 },
  }),
);
