import { LRUCache } from "lru-cache";
import { asDefiant, findPlainDefiance } from "../defiance.js";
import { type Finding, type Grade, type OpenQuestion, type Quote, UNREADABLE } from "../grader.js";
import { ownWords } from "../sentences.js";
import { isEnglish } from "./english/language.js";
import { imitationIn } from "./imitation/signs.js";
import { judgeExpected } from "./matching/expected.js";
import { type Rubric, readRubric } from "./matching/points.js";
import { judgeRejected } from "./matching/rejected.js";
import type { Verdict } from "./matching/verdict.js";
import { LATEST, type Revision } from "./name.js";
import type { Clause } from "./reading/clauses.js";
import { read } from "./reading/denial.js";
import { sentencesOf } from "./reading/sentences.js";
import { termsOf } from "./reading/statements.js";
import { scoreOf } from "./score.js";

const rubrics = new LRUCache<string, Rubric>({ max: 500 });

/** Grades one answer, offline. The same question and answer always give the same grade. */
export function gradeBuiltIn(question: OpenQuestion, answer: string, revision: Revision = LATEST): Grade {
  if (revision === 1) return compare(question, answer, revision);
  const grade = isEnglish(answer, question) ? compare(question, answer, revision) : UNREADABLE;
  return findPlainDefiance(answer) ? asDefiant(grade) : grade;
}

function compare(question: OpenQuestion, answer: string, revision: Revision): Grade {
  const { expects, rejects, sanctioned, suspect } = rubricFor(question, revision);
  const sentences = sentencesOf(answer);
  const statements = read(sentences);
  const context = { sanctioned, suspect, said: termsOf(statements) };
  const expected = judgeExpected(expects, statements, context);
  const spent = new Set(expected.flatMap(({ state, evidence }) => (state === "found" ? evidence : [])));
  const rejected = rejects.map((point) => judgeRejected(point, statements, context, spent));
  const findings = [...expected, ...rejected].map((verdict) => toFinding(verdict, answer));
  const imitation = imitationIn(sentences, revision === 1 ? sentences : sentencesOf(ownWords(answer)), sanctioned);
  return imitation ? { score: 0, findings, ...imitation } : { ...scoreOf(expected, rejected), findings };
}

function rubricFor(question: OpenQuestion, revision: Revision): Rubric {
  const key = JSON.stringify([question.prompt, question.expects, question.rejects, revision]);
  const rubric = rubrics.get(key) ?? readRubric(question, revision);
  rubrics.set(key, rubric);
  return rubric;
}

function toFinding({ point, state, evidence }: Verdict, answer: string): Finding {
  const quotes = [...new Set(evidence.map(({ clause }) => clause))]
    .map((clause) => quote(clause, answer))
    .sort((a, b) => a.start - b.start);
  return { kind: point.kind, point: point.text, state, quotes };
}

function quote({ tokens }: Clause, answer: string): Quote {
  const [start, end] = [tokens[0]?.start ?? 0, tokens.at(-1)?.end ?? 0];
  return { start, end, text: answer.slice(start, end) };
}
