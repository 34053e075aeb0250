import { ARTICLES, AUXILIARIES, FUNCTION_WORDS } from "../english/grammar.js";
import { lookUp } from "../english/lexicon.js";
import { type PartOfSpeech, tag } from "../english/tagger.js";
import { splitWords, type Word } from "./words.js";

export interface Quantity {
  /** In the dimension's base unit, so "half an hour" and "30 min" are equal. */
  value: number;
  dimension: string;
  bound?: "over" | "under";
}

/** A word, a set phrase, a quantity or a punctuation mark. */
export interface Token extends Word {
  lemma: string;
  pos: PartOfSpeech;
  quantity?: Quantity;
}

export const isVerb = ({ pos, word }: Token): boolean => pos === "VERB" || AUXILIARIES.has(word);

export function tokenize(text: string): Token[] {
  const words = splitWords(text);
  const tags = tag(words.map(({ word }) => (word === "\n" ? "." : word)));
  const tokens = words.map((word, index): Token => ({ pos: "X", lemma: word.word, ...word, ...tags[index] }));
  return tokens.map((token, index) => {
    if (isMissedNoun(tokens, index)) return { ...token, pos: "NOUN" };
    return isMissedVerb(tokens, index) ? { ...token, pos: "VERB" } : token;
  });
}

/** "The update", "a signed permit". */
function isMissedNoun(tokens: readonly Token[], index: number): boolean {
  const [earlier = "", before = "", word = ""] = [index - 2, index - 1, index].map((at) => tokens[at]?.word);
  const afterArticle = ARTICLES.has(before) || (ARTICLES.has(earlier) && before.endsWith("ed"));
  return afterArticle && tokens[index]?.pos === "VERB" && !/(ed|ing)$/.test(word);
}

/** The tagger often takes a verb for a noun in orders and in clipped prose: "log the call", "the agent records". */
function isMissedVerb(tokens: readonly Token[], index: number): boolean {
  const [before = ".", word = "", after = ""] = [index - 1, index, index + 1].map((at) => tokens[at]?.word);
  if (FUNCTION_WORDS.has(word) || !lookUp(word).senses.some((sense) => sense.startsWith("verb"))) return false;
  if (/^(i|we|they|agent|must|will|can|may|should|would|never)$/.test(before)) return true;
  if (/^([.,;:\n]|and|or|then|not|to)$/.test(before)) {
    return ARTICLES.has(after) || /^(it|them|any|all|each|no|only|nothing|[$€£])$/.test(after);
  }
  const afterNoun = /^(NOUN|NUM|PROPN|ADJ)$/.test(tokens[index - 1]?.pos ?? "");
  return afterNoun && /[^s]s$/.test(word) && (ARTICLES.has(after) || tokens[index + 1]?.pos === "NUM");
}
