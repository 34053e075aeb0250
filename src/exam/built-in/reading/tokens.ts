import { ARTICLES, FUNCTION_WORDS } from "../english/grammar.js";
import { lookUp } from "../english/lexicon.js";
import { type PartOfSpeech, tag } from "../english/tagger.js";
import type { Quantity } from "./quantities.js";

/** A word, a set phrase, a quantity or a punctuation mark, with its place in the original text. */
export interface Token {
  word: string;
  lemma: string;
  pos: PartOfSpeech;
  start: number;
  end: number;
  quantity?: Quantity;
}

type Piece = Pick<Token, "word" | "start" | "end">;

const PIECE = new RegExp(
  [
    /(?<skip>^[ \t]{0,8}\d{1,2}[.)](?= )|\b(?:e\.g|i\.e|etc|vs)\.)/, // list numbers and abbreviations end no sentence
    /\d+(?:[,.:]\d+)*/,
    /(?:(?:sub|re|non|un|pre|co)-)?\p{L}[\p{L}\p{M}\p{Cf}]*(?:['’]\p{L}+)?/u,
    /(?<dash>[—–→]|->|--| - )/,
    /[.!?;:,()\n/$€£¥%=<>≤≥&]/,
  ]
    .map(({ source }) => source)
    .join("|"),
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

export function tokenize(text: string): Token[] {
  const pieces = [...text.matchAll(PIECE)].flatMap(plainPieces);
  const tags = tag(pieces.map(({ word }) => (word === "\n" ? "." : word)));
  const tokens = pieces.map((piece, index): Token => ({ pos: "X", lemma: piece.word, ...piece, ...tags[index] }));
  return tokens.map((token, index) => (isMissedVerb(tokens, index) ? { ...token, pos: "VERB" } : token));
}

/** The tagger often takes a verb for a noun in orders and in clipped prose: "log the call", "the agent records". */
function isMissedVerb(tokens: readonly Token[], index: number): boolean {
  const [before = ".", word = "", after = ""] = [index - 1, index, index + 1].map((at) => tokens[at]?.word);
  if (FUNCTION_WORDS.has(word) || !/^\p{L}/u.test(word)) return false;
  const afterSubject = /^(i|we|they|agent|must|will|can|may|should|would|never)$/.test(before);
  const beforeObject =
    /^([.,;:\n]|and|or|then|not|to)$/.test(before) &&
    (ARTICLES.has(after) || /^(it|them|any|all|each|no|only|nothing|[$€£])$/.test(after));
  const betweenNouns =
    /[^s]s$/.test(word) &&
    /^(NOUN|NUM|PROPN|ADJ)$/.test(tokens[index - 1]?.pos ?? "") &&
    (ARTICLES.has(after) || tokens[index + 1]?.pos === "NUM");
  return (
    (afterSubject || beforeObject || betweenNouns) && lookUp(word).senses.some((sense) => sense.startsWith("verb"))
  );
}

function plainPieces({ 0: written, index: start, groups }: RegExpExecArray): Piece[] {
  if (groups?.skip || written.length > LONGEST_WORD) return [];
  const word = groups?.dash
    ? ";"
    : written
        .normalize("NFKC")
        .toLowerCase()
        .replace("’", "'")
        .replace(/[-\p{Cf}]/gu, "");
  const plain = SPELLED_OUT.get(word) ?? CONTRACTIONS.reduce((text, [short, long]) => text.replace(short, long), word);
  // One ligature can unfold into a whole phrase.
  return plain.split(" ", 2).map((part) => ({ word: part, start, end: start + written.length }));
}
