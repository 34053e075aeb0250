import { comparable, sameAmount } from "../built-in/reading/quantities.js";
import { sentencesOf } from "../built-in/reading/sentences.js";
import type { Quantity } from "../built-in/reading/tokens.js";
import type { OpenQuestion } from "../grader.js";

/** Counts are left out: they have too many paraphrases. */
const measuresIn = (text: string): Quantity[] =>
  sentencesOf(text)
    .flatMap(({ tokens }) => tokens.flatMap(({ quantity }) => quantity ?? []))
    .filter(({ dimension }) => dimension !== "count");

const isAmong = (amounts: Quantity[], amount: Quantity): boolean => amounts.some((other) => sameAmount(other, amount));

/** The points whose measure the answer replaces with one that the question never mentions. Models miss this. */
export function pointsWithChangedAmount({ prompt, expects }: OpenQuestion, answer: string): string[] {
  const given = measuresIn(answer);
  const known = [prompt, ...expects].flatMap(measuresIn);
  const foreign = given.filter((amount) => !isAmong(known, amount));
  const isReplaced = (right: Quantity): boolean =>
    !isAmong(given, right) && foreign.some((amount) => comparable(right, amount));
  return expects.filter((point) => measuresIn(point).some(isReplaced));
}
