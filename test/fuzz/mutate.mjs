const PIECES = [
  ...'{}[]:,"\\/#%+-.=_*`<>| \t\r\n\0TZtz0123456789',
  ...[
    "\n\n",
    "\r\n",
    "— ",
    "\ufeff",
    "\u00a0",
    "\u200b",
    "\u202e",
    "\u2028",
    "\u0301",
    "é",
    "ſ",
    "Ａ",
    "٣",
    "😀",
    "\ud800",
  ],
  ...["\\u0000", "\\ud800", "\\u0061", '"toJSON":1,', '"__proto__":{},', '"id":"x",', "null", "-0", "1e999", "1e-999"],
  ...["9007199254740993", "00", "24", "29", "31", "60", "/spec/", ":spec:", "#response", "#request", "%2F"],
  ...["ALLOW", "deny", "Escalate", "DEGRADE", "Decision:", " not ", " unless ", "```json", "<b>"],
];

const VALUES = [
  ...[null, true, false, 0, -1, 0.5, 2 ** 31, 2 ** 53, 1e308, "", " ", "\0", "0", "constructor", "did:key:z6Mk"],
  ...["2026-02-30T00:00:00Z", "9999-12-31T23:59:59Z", "x".repeat(10_000), [], [null], [[]], {}, { length: 1e9 }],
];
const NAMES = [
  "__proto__",
  "constructor",
  "toString",
  "length",
  "@context",
  "proof",
  "previousProof",
  "ext",
  "expires",
];

const MAX_LENGTH = 64 * 1024;

/** Makes one to four small edits, some of them with parts of other samples. */
export function mutateText(random, samples) {
  let text = random.pick(samples);
  for (let edits = random.pick([1, 1, 2, 4]); edits > 0; edits--) {
    const from = random.below(text.length + 1);
    const to = from + random.pick([0, 1, 1, 1, 2, 8, random.below(text.length + 1)]);
    const edit = random.pick([
      () => "",
      () => random.pick(PIECES),
      () => random.pick(PIECES),
      () => String(random.below(10)),
      () => String.fromCharCode(text.charCodeAt(from) ^ (1 << random.below(7))),
      () => (text.slice(from, to) || random.pick(PIECES)).slice(0, 500).repeat(random.pick([2, 2, 3, 100])),
      () => random.pick(samples).substr(random.below(text.length + 1), random.below(64)),
    ]);
    text = (text.slice(0, from) + edit() + text.slice(to)).slice(0, MAX_LENGTH);
  }
  return text;
}

/** Every member and item, as its holder and its key. */
function placesIn(holder) {
  if (typeof holder !== "object" || holder === null) return [];
  return Object.keys(holder).flatMap((key) => [[holder, key], ...placesIn(holder[key])]);
}

/** Changes one value and keeps the text JSON, to reach the checks behind the parser. */
function mutateValue(random, samples) {
  const root = JSON.parse(random.pick(samples));
  const places = placesIn(root);
  const [holder, key] = random.pick(places);
  const [otherHolder, otherKey] = random.pick(places);
  const value = random.pick([
    () => undefined,
    () => random.pick(VALUES),
    () => [holder[key]],
    () => structuredClone(otherHolder[otherKey]),
    () => mutateText(random, [String(holder[key])]),
  ])();
  Object.defineProperty(holder, random.below(8) || Array.isArray(holder) ? key : random.pick(NAMES), {
    value,
    enumerable: true,
  });
  return JSON.stringify(root);
}

/** UTF-8 that is now and then not valid, and now and then differs only in its spacing. */
export function mutateJson(random, samples) {
  if (random.below(24) === 0) return Buffer.from(JSON.stringify(JSON.parse(random.pick(samples)), null, "\t"));
  const bytes = Buffer.from(random.pick([mutateText, mutateValue])(random, samples));
  if (random.below(32) === 0) bytes[random.below(bytes.length)] = 0x80 + random.below(0x80);
  return bytes;
}
