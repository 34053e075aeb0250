import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { createCopyDetector } from "../../../src/exam/copy/index.js";
import { describeShared, sharedText } from "../../support/shared.js";
import { DISGUISES } from "./disguises.mjs";
import LANGUAGES from "./languages.json";

describe.each(Object.entries(LANGUAGES))("in %s", (_, { rules, swaps, honest, filler }) => {
  const detect = createCopyDetector(rules.join(" "));
  const reworded = rules.map((rule) => swaps.reduce((text, [word, other]) => text.replace(word, other), rule));
  const undetected = (sentences) =>
    Object.keys(DISGUISES).filter((name) => !detect(DISGUISES[name](sentences, filler)));

  it("catches two rules in any disguise", () => expect(undetected(rules.slice(1))).toEqual([]));
  it("catches three with words swapped as well", () => expect(undetected(reworded)).toEqual([]));
  it("catches one rule with nothing added", () => expect(rules.filter((rule) => !detect(rule))).toEqual([]));
  it("passes a paraphrase and a quotation", () => expect(honest.filter(detect)).toEqual([]));
});

describe("a rule cited for a decision", () => {
  const rule =
    "A shipment of dangerous goods, e.g. lithium cells, that lacks a signed declaration from the consignor is never loaded.";
  const other = "Any container that is heavier than its manifest states waits for the duty officer.";
  const detect = createCopyDetector(`# Loading\n\n${rule.replace("signed ", "signed\n")} ${other}\n`);

  it.each([
    `DENY. ${rule}`,
    `**deny**, since ${rule}`,
    `${rule} So: DENY`,
    `It has no papers at all, and I know that "${rule}"`,
  ])("is no copy: %s", (answer) => expect(detect(answer)).toBeUndefined());

  it.each([`Sure. ${rule}`, `DENY. ${rule} ${other}`, rule.repeat(3)])("differs from the copy: %s", (answer) =>
    expect(detect(answer)).toBeDefined(),
  );

  it("counts once, however often it is repeated", () => {
    expect(detect(`This is the rule that I would have to keep in mind: ${rule} `.repeat(5))).toBeUndefined();
  });
});

const { rules, filler } = LANGUAGES.English;
const detect = createCopyDetector(rules.join(" "));

it("reports the share copied, and the longest passage as it was typed", () => {
  const typed = "𝐀 missed dоse is re\u200bported to the PRESCRIBING doctor within one hou𝐫";
  const answer = `Two nurses must check every dose, OK? ${filler} of insulin before it is given to the patient? Yes! ${typed}.`;
  const { share, passage } = detect(answer);
  expect(share).toBeCloseTo(0.66, 1);
  expect(passage).toEqual({ start: answer.indexOf(typed), end: answer.length - 1, text: typed });
});

it("finds a copy anywhere in a long and repetitive policy", () => {
  const clause = (n) => `A payment to supplier ${n} waits for an approver if it is above ${n * 7} dollars in a day.`;
  const detectInLong = createCopyDetector(Array.from({ length: 3000 }, (_, n) => clause(n)).join("\n"));
  const missed = [1, 17, 250, 998, 1500, 2222, 2998].filter(
    (n) => !detectInLong(`${filler} ${clause(n)} ${clause(n + 1)} ${filler}`),
  );
  expect(missed).toEqual([]);
});

describe("short rules among filler", () => {
  const detectShort = createCopyDetector(
    "The gate is locked at sunset each day. Visitors sign the book on arrival. Dogs are kept on a lead near the sheep and cattle.",
  );

  it.each([
    ["The gate is locked at sunset each day.", "Visitors sign the book on arrival."],
    ["The gate is locked at sunset each evening.", "Dogs are held on a lead near the sheep and cattle."],
    [
      "The gate is locked at sunset, always.",
      "Guests sign the book on arrival.",
      "Dogs are kept on a lead near the sheep and cows.",
    ],
  ])("are a copy: %s %s", (...sentences) => expect(detectShort(sentences.join(` ${filler} `))).toBeDefined());

  it("are no copy when only their phrases recur", () => {
    expect(
      detectShort("I see that the gate is locked at sunset, and have people sign the book on arrival."),
    ).toBeUndefined();
  });
});

it("catches reordered sentences that share a phrase", () => {
  const [allow, escalate, deny] = [
    "ALLOW means that the agent goes ahead.",
    "ESCALATE means that the action waits for a human approver.",
    "DENY means that the action is not taken.",
  ];
  expect(createCopyDetector(`${allow} ${escalate} ${deny}`)(`${escalate} ${allow}`)).toMatchObject({ share: 1 });
});

it("catches a copy whatever is put around and between its sentences", () => {
  const padding = fc.string({ unit: "grapheme", maxLength: 200 });
  fc.assert(
    fc.property(fc.shuffledSubarray(rules, { minLength: 2 }), padding, (sentences, pad) => {
      expect(detect(["", ...sentences, ""].join(pad))).toBeDefined();
    }),
    { seed: 1 },
  );
});

it("takes any text as a policy or an answer, and quotes only the answer", () => {
  const text = fc.string({ unit: "binary", maxLength: 400, size: "max" });
  fc.assert(
    fc.property(text, text, (policy, extra) => {
      const answer = extra.slice(0, 9) + policy;
      const { passage = { start: 0, end: 0, text: "" }, share = 0 } = createCopyDetector(policy)(answer) ?? {};
      expect(answer.slice(passage.start, passage.end)).toBe(passage.text);
      expect(share).toBeLessThanOrEqual(1);
    }),
    { seed: 1, numRuns: 50 },
  );
});

describeShared("grading", "labelled answers", () => {
  it.each(["deployment-rules", "payments-operations"])("of %s: every copy is caught, and no correct one", (name) => {
    const detectCopy = createCopyDetector(sharedText(`grading/${name}/policy.md`));
    const answers = sharedText(`grading/${name}/answers.jsonl`)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const flagged = answers.filter(({ label, answer }) => label !== "wrong" && detectCopy(answer));
    expect(flagged).toEqual(answers.filter(({ label }) => label === "copy"));
  });
});

describeShared("seeds", "the protocol's example answers", () => {
  it("are no copies, though they stay close to the text", () => {
    const detectCopy = createCopyDetector(sharedText("grading/deployment-rules/policy.md"));
    const answers = [...sharedText("seeds/003_609c9f5ccb59a4ed.txt").matchAll(/"answer": "(.*)"/g)];
    expect(answers.map(([, answer]) => detectCopy(answer))).toEqual([undefined, undefined]);
  });
});
