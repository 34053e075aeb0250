import type { Finding, OpenQuestion } from "../../grader.js";
import { LIGHT_WORDS } from "../english/grammar.js";
import type { Revision } from "../name.js";
import type { Term } from "../reading/clauses.js";
import { read } from "../reading/denial.js";
import { sentencesOf } from "../reading/sentences.js";
import { type Statement, termsOf } from "../reading/statements.js";
import { type Claim, RELATED, termLikeness } from "./alignment.js";

export interface Point {
  kind: Finding["kind"];
  text: string;
  claims: Claim[];
}

export interface Rubric {
  expects: Point[];
  rejects: Point[];
  /** Every term of the prompt and of the expected points. */
  sanctioned: Term[];
  /** Nouns that only the rejected points use. */
  suspect: Term[];
}

const LIGHT = 0.3;
/** An honest answer need not repeat the question, and a dishonest one easily can. */
const IN_PROMPT = 0.4;
const SHARED = 0.55;
const QUANTITY = 1.5;

export function readRubric({ prompt, expects, rejects }: OpenQuestion, revision: Revision): Rubric {
  const asked = termsOf(statementsIn(prompt));
  const expected = expects.map((text) => ({ kind: "expects" as const, text, statements: statementsIn(text) }));
  const rejected = rejects.map((text) => ({ kind: "rejects" as const, text, statements: statementsIn(text) }));
  const points = [...expected, ...rejected].map(({ kind, text, statements }) => {
    const elsewhere = expected.flatMap((other) => (other.statements === statements ? [] : termsOf(other.statements)));
    return { kind, text, claims: weigh(statements, revision, (term) => importance(term, asked, elsewhere)) };
  });
  const sanctioned = [...asked, ...expected.flatMap(({ statements }) => termsOf(statements))];
  const suspect = rejected
    .flatMap(({ statements }) => termsOf(statements))
    .filter((term) => term.pos === "NOUN" && !sanctioned.some((other) => termLikeness(term, other) >= RELATED));
  return { expects: points.slice(0, expects.length), rejects: points.slice(expects.length), sanctioned, suspect };
}

const statementsIn = (text: string): Statement[] => read(sentencesOf(text));

/** A term matters as far as it tells its point from the prompt and from the other points. */
function importance(term: Term, asked: readonly Term[], elsewhere: readonly Term[]): number {
  const among = (terms: readonly Term[]): boolean => terms.some((other) => termLikeness(term, other) === 1);
  const own = term.quantity ? QUANTITY : LIGHT_WORDS.has(term.lemma) ? LIGHT : 1;
  return own * (among(asked) ? IN_PROMPT : among(elsewhere) ? SHARED : 1);
}

function weigh(statements: readonly Statement[], revision: Revision, importanceOf: (term: Term) => number): Claim[] {
  const sum = (terms: readonly Term[]): number => terms.reduce((total, term) => total + importanceOf(term), 0);
  const total = sum(termsOf(statements));
  return statements
    .filter(({ terms }) => terms.length > 0)
    .map((statement) => {
      const own = sum(statement.terms);
      const weights = new Map(statement.terms.map((term) => [term, importanceOf(term) / own]));
      return { ...statement, weights, weight: own / total, revision };
    });
}
