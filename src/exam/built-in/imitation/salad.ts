import { ARTICLES, AUXILIARIES, FUNCTION_WORDS, PREPOSITIONS, SUBJECT_PRONOUNS, wordSet } from "../english/grammar.js";
import type { Sentence } from "../reading/sentences.js";
import type { Token } from "../reading/tokens.js";

/** The share of its words that an answer must spend in phrases that state something. */
const STATING = 0.4;
/** With this many loose items, a sentence wrapped around them no longer hides the list. */
const LONG_LIST = 7;
const STATING_AROUND_LIST = 0.6;
/** Nobody writes a longer phrase without an article, a pronoun, a preposition or an auxiliary. */
const LONGEST_BARE_PHRASE = 9;
/** The share of small words that may be misplaced by a slip of the pen. */
const SLIPS = 1 / 8;

const END = ".";
const CONJUNCTIONS = wordSet("and or");
const FRAMING = new Set([...ARTICLES, ...AUXILIARIES, ...PREPOSITIONS, ...SUBJECT_PRONOUNS, "it"]);

/** Small words, each with the words that never come next in English. */
const NEVER_NEXT: readonly (readonly [ReadonlySet<string>, ReadonlySet<string>])[] = [
  [ARTICLES, new Set([...FRAMING, ...CONJUNCTIONS, ...wordSet("not never if that any no before until . ,")])],
  [wordSet("of from with into at for by"), wordSet("of at is are does must may can never")],
  [CONJUNCTIONS, new Set([...CONJUNCTIONS, END])],
  [wordSet("never"), new Set([...CONJUNCTIONS, ...wordSet("not no is are")])],
  [wordSet("before until"), wordSet("is are at for about never before")],
];

export function isKeywordList(sentences: readonly Sentence[]): boolean {
  const phrases = sentences.flatMap(phrasesOf);
  const stating = phrases.filter(states);
  const needed = phrases.length - stating.length >= LONG_LIST ? STATING_AROUND_LIST : STATING;
  return phrases.flat().length >= 4 && stating.flat().length < needed * phrases.flat().length;
}

/** Shuffled text keeps its small words, in pairs such as "the of" and "a is". */
export function isScrambled(sentences: readonly Sentence[]): boolean {
  const misplaced = sentences.flatMap(({ tokens }) =>
    tokens.flatMap(({ word }, index) => {
      const forbidden = NEVER_NEXT.find(([first]) => first.has(word))?.[1];
      return forbidden ? [forbidden.has(tokens[index + 1]?.word ?? END)] : [];
    }),
  );
  const faults = misplaced.filter(Boolean).length;
  return faults >= 2 && faults >= misplaced.length * SLIPS;
}

function phrasesOf({ tokens }: Sentence): Token[][] {
  const phrases: Token[][] = [[]];
  for (const token of tokens) {
    if (/^[\p{L}#]/u.test(token.word)) phrases.at(-1)?.push(token);
    else if (token.word !== ":" && token.word !== "'s") phrases.push([]);
  }
  return phrases.filter((phrase) => phrase.length > 0);
}

/** Even the tersest statement needs a small word, or a verb with something to act on. */
function states(phrase: readonly Token[]): boolean {
  const glue = phrase.filter(({ word }) => FUNCTION_WORDS.has(word) && word !== "of").length;
  if (phrase.length > LONGEST_BARE_PHRASE && !phrase.some(({ word }) => FRAMING.has(word))) return false;
  if (phrase.length > 6) return glue >= phrase.length / 7;
  if (isLabel(phrase)) return false;
  if (phrase.length > 1 && closesStatement(phrase.at(-1) as Token)) return true;
  if (phrase.length > 2) return glue > 0 || phrase.some(({ pos, word }) => pos === "VERB" && !/(ed|ing)$/.test(word));
  return phrase.length === 2 && (phrase[0]?.word === "no" || FUNCTION_WORDS.has(phrase[1]?.word ?? ""));
}

/** "Owner decides", "backup first". */
const closesStatement = ({ pos, word }: Token): boolean =>
  pos === "ADV" || word === "first" || (pos === "VERB" && word.endsWith("s"));

/** "Name on file". */
const isLabel = (phrase: readonly Token[]): boolean =>
  phrase.length === 3 && PREPOSITIONS.has(phrase[1]?.word ?? "") && phrase[0]?.pos !== "VERB";
