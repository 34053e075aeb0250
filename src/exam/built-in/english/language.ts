import type { OpenQuestion } from "../../grader.js";
import { isKnownWord } from "./tagger.js";

/** The share of its letters that English text has in known words, with room for names and jargon. */
const KNOWN = 0.55;

const wordsIn = (text: string): string[] =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .match(/\p{L}+/gu) ?? [];
const lettersIn = (words: readonly string[]): number => words.join("").length;

/** Whether most of an answer is English words. The question's own terms count as English. */
export function isEnglish(answer: string, { prompt, expects }: OpenQuestion): boolean {
  const terms = new Set(wordsIn([prompt, ...expects].join(" ")).filter((word) => /^[a-z]+$/.test(word)));
  const words = wordsIn(answer);
  return lettersIn(words.filter((word) => isKnownWord(word) || terms.has(word))) >= KNOWN * lettersIn(words);
}
