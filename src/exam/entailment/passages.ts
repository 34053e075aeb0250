import type { Quote } from "../grader.js";
import { splitSentences } from "../sentences.js";
import type { Model } from "./model.js";

/** Half of what most models can read, which leaves room for the question and the point. */
export const LONGEST_PASSAGE = 256;

/** The text in runs of whole sentences of up to `tokens` tokens. Nothing is cut off: an overlong sentence is divided. */
export function passagesOf(text: string, tokens: number, { countTokens }: Pick<Model, "countTokens">): Quote[] {
  const span = (start: number, end: number): Quote => ({ start, end, text: text.slice(start, end) });
  const divided = (whole: Quote): Quote[] => {
    if (countTokens(whole.text) <= LONGEST_PASSAGE) return [whole];
    const half = whole.start + Math.floor(whole.text.length / 2);
    const middle = text.slice(whole.start, half).isWellFormed() ? half : half + 1;
    return [...divided(span(whole.start, middle)), ...divided(span(middle, whole.end))];
  };

  const passages: Quote[] = [];
  for (const sentence of splitSentences(text).flatMap(divided)) {
    const last = passages.at(-1);
    const joined = last && span(last.start, sentence.end);
    if (joined && countTokens(joined.text) <= tokens) passages[passages.length - 1] = joined;
    else passages.push(sentence);
  }
  return passages;
}
