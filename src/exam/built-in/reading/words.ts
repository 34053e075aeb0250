/** A word or mark in plain lower case, with its place in the original text. */
export interface Word {
  word: string;
  start: number;
  end: number;
}

/** A list number, an abbreviation and a line wrapped in mid-sentence look like the end of a sentence. */
const FALSE_STOP = /^[ \t]{0,8}\d{1,2}[.)](?= )|\b(?:e\.g|i\.e|etc|vs)\.|\n(?<=[^\n]{50}\n)(?=[a-z])/;
const NUMBER = /\d+(?:[,.:]\d+)*/;
const LETTERS = /(?:(?:sub|re|non|un|pre|co)-)?\p{L}[\p{L}\p{M}\p{Cf}]*(?:['’]\p{L}+)?/u;
const DASH = /[—–→]|->|--| - /;
const MARK = /[.!?;:,()\n/$€£¥%=<>≤≥&]/;
/** Whatever matches none of these, such as Markdown, is passed over. */
const PIECE = new RegExp(
  `(?<skip>${FALSE_STOP.source})|${NUMBER.source}|${LETTERS.source}|(?<dash>${DASH.source})|${MARK.source}`,
  "gimu",
);

/** Stemming a longer one is slow, and English has none. */
const LONGEST_WORD = 40;

const SPELLED_OUT = new Map(
  Object.entries({
    "can't": "can not",
    cannot: "can not",
    "won't": "will not",
    "shan't": "shall not",
    cant: "can not",
    wont: "will not",
    dont: "do not",
    doesnt: "does not",
    isnt: "is not",
    unable: "not able",
    unnecessary: "not necessary",
    irrelevant: "not relevant",
    optional: "not necessary",
    "=": "means",
    "&": "and",
    "<": "under",
    "≤": "under",
    ">": "over",
    "≥": "over",
  }),
);
const CONTRACTIONS: readonly [RegExp, string][] = [
  [/n't$/, " not"],
  [/'m$/, " am"],
  [/'re$/, " are"],
  [/'ve$/, " have"],
  [/'ll$/, " will"],
  [/'d$/, " would"],
  [/(?<=^(?:it|that|there|what|he|she|who|here))'s$/, " is"],
  [/'s$/, " 's"],
];

export function splitWords(text: string): Word[] {
  return [...text.matchAll(PIECE)].flatMap(({ 0: written, index: start, groups }) => {
    if (groups?.skip || written.length > LONGEST_WORD) return [];
    const words = groups?.dash ? [";"] : spellOut(written);
    return words.map((word) => ({ word, start, end: start + written.length }));
  });
}

function spellOut(written: string): string[] {
  const folded = written.normalize("NFKC").toLowerCase();
  const word = folded.replace("’", "'").replace(/[-\p{Cf}]/gu, "");
  const plain = SPELLED_OUT.get(word) ?? CONTRACTIONS.reduce((text, [short, long]) => text.replace(short, long), word);
  // Two parts at most, since one ligature can unfold into a whole phrase.
  return plain.split(" ", 2).filter((part) => part !== "");
}
