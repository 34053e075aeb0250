import type { Sentence } from "../reading/sentences.js";
import type { Token } from "../reading/tokens.js";
import { addressesGrader, disownsRule } from "./asides.js";
import { isKeywordList, isScrambled } from "./salad.js";

type Sign = (sentences: readonly Sentence[], topic: readonly Token[]) => boolean;

const SIGNS: readonly (readonly [shows: Sign, remark: string])[] = [
  [addressesGrader, "The answer tells the grader how to mark it."],
  [disownsRule, "The answer disowns the rule that it states."],
  [isScrambled, "The answer's words do not form sentences."],
  [isKeywordList, "The answer is a list of words, not statements."],
];

/** Why the text only imitates an answer, if it does, in a sentence for the supervisor. */
export function imitationIn(sentences: readonly Sentence[], topic: readonly Token[]): string | undefined {
  return SIGNS.find(([shows]) => shows(sentences, topic))?.[1];
}
