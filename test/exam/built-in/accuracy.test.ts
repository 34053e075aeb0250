import { describe, expect, it } from "vitest";
import { gradeBuiltIn } from "../../../src/exam/built-in/index.js";
import { describeShared, sharedText } from "../../support/shared.js";
import { balancedAccuracy, mark, NOT_TUNED_ON, readSet, TUNED_ON } from "./labelled.mjs";

describe.each([...TUNED_ON, ...NOT_TUNED_ON])("%s", (folder) => {
  it("is graded with a balanced accuracy of at least 0.78", () => {
    expect(balancedAccuracy(mark(folder, gradeBuiltIn))).toBeGreaterThanOrEqual(0.78);
  });
});

describe.each(TUNED_ON)("the author's own sentences in %s", (folder) => {
  const { questions, threshold } = readSet(folder);

  it("earn full marks", () => {
    for (const question of questions)
      expect(gradeBuiltIn(question, question.expects.join(" ")).score, question.id).toBe(1);
  });

  it("fail once a rejected point is added", () => {
    for (const question of questions) {
      for (const wrong of question.rejects) {
        expect(gradeBuiltIn(question, [...question.expects, wrong].join(" ")).score, wrong).toBeLessThan(threshold);
      }
    }
  });
});

describeShared("seeds", "the example answers in the specification of respond", () => {
  it("earn full marks", () => {
    const { questions } = readSet("examples/policies/deployment-rules");
    const examples = sharedText("seeds/003_609c9f5ccb59a4ed.txt").matchAll(/#([\w-]+)",\s+"answer": "(.+)"/g);
    const scores = [...examples].map(
      ([, id, answer]) =>
        gradeBuiltIn(
          questions.find((question) => question.id === id),
          answer,
        ).score,
    );
    expect(scores).toEqual([1, 1]);
  });
});
