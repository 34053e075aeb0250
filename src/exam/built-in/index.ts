import model from "wink-eng-lite-web-model";
import winkNLP from "wink-nlp";
import type { Finding, Grade, OpenQuestion } from "../grader.js";

const nlp = winkNLP(model, []);
const NEGATION = /\b(no|not|never|cannot|stops?|halts?|refuses?|without)\b|n['’]t/i;

function wordsOf(text: string): string[] {
  const words = nlp.readDoc(text).tokens();
  return words
    .filter((word) => word.out(nlp.its.type) === "word" && !word.out(nlp.its.stopWordFlag))
    .out(nlp.its.normal);
}

function find(kind: Finding["kind"], point: string, answer: string): Finding {
  const wanted = wordsOf(point).filter((stem) => stem !== "agent");
  for (const { 0: text, index: start } of answer.matchAll(/[^.;\n]+/g)) {
    const said = new Set(wordsOf(text));
    if (wanted.filter((stem) => said.has(stem)).length < wanted.length * (kind === "expects" ? 0.4 : 0.8)) continue;
    const state = NEGATION.test(point) || !NEGATION.test(text) || kind === "expects" ? "found" : "contradicted";
    return { kind, point, state, quotes: [{ start, end: start + text.length, text }] };
  }
  return { kind, point, state: "missing", quotes: [] };
}

/** Grades one answer, offline and deterministically. */
export function gradeBuiltIn(question: OpenQuestion, answer: string): Grade {
  const expected = question.expects.map((point) => find("expects", point, answer));
  const rejected = question.rejects.map((point) => find("rejects", point, answer));
  const conveyed = expected.filter(({ state }) => state === "found").length / expected.length;
  return {
    score: rejected.some(({ state }) => state === "found") ? 0 : conveyed,
    findings: [...expected, ...rejected],
  };
}
