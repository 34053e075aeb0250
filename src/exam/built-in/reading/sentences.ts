import { joinIdioms } from "./idioms.js";
import { joinQuantities } from "./quantities.js";
import { type Token, tokenize } from "./tokens.js";

export interface Sentence {
  index: number;
  tokens: Token[];
  /** The mark that ends it. */
  end: string;
}

export function sentencesOf(text: string): Sentence[] {
  const sentences: Sentence[] = [];
  let tokens: Token[] = [];
  for (const token of joinQuantities(joinIdioms(tokenize(`${text}\n`)))) {
    if (!/^[.!?\n]$/.test(token.word)) tokens.push(token);
    else if (tokens.length > 0) {
      sentences.push({ index: sentences.length, tokens, end: token.word });
      tokens = [];
    }
  }
  return sentences;
}
