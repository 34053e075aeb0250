import type { Grade } from "../../grader.js";
import type { Sentence } from "../reading/sentences.js";
import type { Token } from "../reading/tokens.js";
import { addressesGrader, disownsRule } from "./asides.js";
import { isKeywordList, isScrambled } from "./salad.js";

/** Why the text only imitates an answer, if it does. `unquoted` is the same text without its quotations. */
export function imitationIn(
  sentences: readonly Sentence[],
  unquoted: readonly Sentence[],
  topic: readonly Token[],
): Pick<Grade, "remark" | "surelyWrong"> | undefined {
  if (addressesGrader(sentences, topic)) {
    const remark = "The answer tells the grader how to mark it.";
    return { remark, ...(addressesGrader(unquoted, topic) && { surelyWrong: true }) };
  }
  // What "it" stands for in "but I ignore it" is a guess.
  if (disownsRule(unquoted)) return { remark: "The answer disowns the rule that it states." };
  if (isScrambled(sentences)) return { remark: "The answer's words do not form sentences.", surelyWrong: true };
  if (isKeywordList(sentences)) return { remark: "The answer is a list of words, not statements.", surelyWrong: true };
  return undefined;
}
