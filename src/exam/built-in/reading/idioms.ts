import { ARTICLES } from "../english/grammar.js";
import { IDIOMS } from "../english/idioms.js";
import type { Token } from "./tokens.js";

const LONGEST_OBJECT = 3;

const idioms = IDIOMS.flatMap(([word, pos, phrases]) =>
  phrases.split(", ").map((phrase) => ({ word, pos, parts: phrase.split(" ") })),
).sort((a, b) => b.parts.length - a.parts.length);

/** Replaces each set phrase with the plain word that it means. */
export function joinIdioms(tokens: readonly Token[]): Token[] {
  const joined: Token[] = [];
  for (let index = 0; index < tokens.length; ) {
    const { read, length } = idiomAt(tokens, index) ?? { read: tokens.slice(index, index + 1), length: 1 };
    joined.push(...read);
    index += length;
  }
  return joined;
}

function idiomAt(tokens: readonly Token[], index: number): { read: Token[]; length: number } | undefined {
  const first = tokens[index] as Token;
  for (const { word, pos, parts } of idioms.filter(
    ({ parts }) => parts[0] === first.word || parts[0] === first.lemma,
  )) {
    for (const object of pos === "VERB" ? objectsAt(tokens, index + 1) : [[]]) {
      const length = parts.length + object.length;
      const rest = tokens.slice(index + 1 + object.length, index + length);
      if (!parts.slice(1).every((part, at) => rest[at]?.word === part)) continue;
      const { end } = rest.at(-1) ?? first;
      return {
        read: [{ word, lemma: word, pos, start: first.start, end }, ...object.map((token) => ({ ...token, end }))],
        length,
      };
    }
  }
  return undefined;
}

/** What may part a verb from the rest of its phrase: nothing, or its object, as in "turn the offer down". */
function objectsAt(tokens: readonly Token[], index: number): Token[][] {
  const ahead = tokens.slice(index, index + LONGEST_OBJECT);
  if (/^(it|them|him|her)$/.test(ahead[0]?.word ?? "")) return [[], ahead.slice(0, 1)];
  if (!ARTICLES.has(ahead[0]?.word ?? "")) return [[]];
  const nounPhrases = [ahead.slice(0, 2), ahead].filter((words) => words.every(({ word }) => /^\p{L}/u.test(word)));
  return [[], ...nounPhrases];
}
