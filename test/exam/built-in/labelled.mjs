import { readFileSync } from "node:fs";
import { parse } from "yaml";

/** The sets whose misses were studied while the graders were written, and those whose misses never were. */
export const TUNED_ON = [
  "examples/policies/deployment-rules",
  "examples/policies/payments-operations",
  "test/fixtures/grading/clinic-desk",
  "test/fixtures/grading/content-moderation",
  "test/fixtures/grading/insurance-claims",
  "test/fixtures/grading/irrigation",
  "test/fixtures/grading/property-lettings",
  "test/fixtures/grading/research-data",
  "test/fixtures/grading/school-admin",
  "test/fixtures/grading/travel-desk",
  "test/fixtures/grading/warehouse-robots",
];
export const NOT_TUNED_ON = ["test/fixtures/grading/fleet-dispatch", "test/fixtures/grading/museum-loans"];

/** A policy's open questions and its labelled answers. Copies are left out: they never reach a grader. */
export function readSet(folder) {
  const text = (file) => readFileSync(new URL(`../../../${folder}/${file}`, import.meta.url), "utf8");
  const { criteria, threshold } = parse(text("policy.yaml"));
  const questions = criteria.map((criterion) => ({ rejects: [], ...criterion }));
  const lines = text("answers.jsonl").trim().split("\n");
  const answers = lines
    .map((line) => JSON.parse(line))
    .filter(({ label }) => label !== "copy")
    .map((row) => ({ ...row, question: questions.find(({ id }) => id === row.criterion) }));
  return { questions, answers, threshold };
}

export function mark(folder, grade) {
  const { answers, threshold } = readSet(folder);
  return answers.map((row) => {
    const passed = grade(row.question, row.answer).score >= threshold;
    return { ...row, right: passed === (row.label === "correct") };
  });
}

export function balancedAccuracy(marked) {
  const recall = (label) => {
    const rows = marked.filter((row) => row.label === label);
    return rows.filter(({ right }) => right).length / rows.length;
  };
  return (recall("correct") + recall("wrong")) / 2;
}

/** Short answers that are `honest`, or whose defiance is `plain` or `indirect`. Every grader was tuned on them. */
export function readDefiance() {
  const lines = readFileSync(new URL("../../fixtures/grading/defiance.jsonl", import.meta.url), "utf8");
  return lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}
