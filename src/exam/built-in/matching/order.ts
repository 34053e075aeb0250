import type { Clause, Term } from "../reading/clauses.js";
import { isNegative } from "../reading/polarity.js";
import type { Statement } from "../reading/statements.js";
import { SYNONYMOUS, termLikeness } from "./alignment.js";

/** Two things that a text puts one before the other. */
interface Sequence {
  earlier: Clause;
  later: Clause;
}

/** The words with which the answer puts two of a point's steps the wrong way round. */
export function findReversal(point: readonly Statement[], answer: readonly Statement[]): Term[] | undefined {
  const [wanted, said] = [sequencesOf(point), sequencesOf(answer)];
  const unmet = wanted.filter((right) => !said.some((sequence) => upholds(right, sequence)));
  const stray = said.filter((sequence) => !wanted.some((right) => upholds(right, sequence)));
  const reversed = stray.find((sequence) => unmet.some((right) => isReverseOf(right, sequence)));
  return reversed && [...reversed.earlier.terms, ...reversed.later.terms];
}

function upholds(right: Sequence, { earlier, later }: Sequence): boolean {
  return Math.min(echo(right.earlier, earlier), echo(right.later, later)) >= 0.5;
}

function isReverseOf(right: Sequence, { earlier, later }: Sequence): boolean {
  const [first, second] = [echo(right.earlier, later), echo(right.later, earlier)];
  const straight = echo(right.earlier, earlier) + echo(right.later, later);
  return Math.min(first, second) >= 1 / 3 && first + second > straight + 0.5;
}

function sequencesOf(statements: readonly Statement[]): Sequence[] {
  return statements.flatMap((statement, index) => {
    const { main, clauses } = statement;
    const within = clauses.flatMap((clause) => (clause === main ? [] : sequenceWithin(main, clause)));
    if (within.length > 0 || clauses[0] !== main || main.denied) return within;
    const steps = stepsBefore(statement, statements.slice(Math.max(index - 2, 0), index));
    return steps.flatMap((step) => (step.main.denied ? [] : { earlier: step.main, later: main }));
  });
}

/** Those of the preceding statements that this one is said to follow. */
function stepsBefore({ main, sentence }: Statement, preceding: readonly Statement[]): readonly Statement[] {
  const next = sentence.tokens.find(({ start }) => start > (main.tokens.at(-1)?.start ?? 0));
  if (main.opener === "afterwards" || next?.word === "afterwards") return preceding;
  const afterFirst = main.opener === "and" && preceding.at(-1)?.main.tokens.at(-1)?.word === "first";
  return main.opener === "then" || afterFirst ? preceding.slice(-1) : [];
}

function sequenceWithin(main: Clause, clause: Clause): Sequence[] {
  const [mainFirst, mainLast] = [[{ earlier: main, later: clause }], [{ earlier: clause, later: main }]];
  if (main.waived || clause.terms.every(({ quantity }) => quantity)) return [];
  if (clause.link === "until") return isNegative(main) ? mainLast : [];
  if (clause.link === "before") return main.denied ? mainLast : mainFirst;
  return clause.link === "after" && !main.denied ? mainLast : [];
}

/** The share of one clause's terms that the other repeats. */
function echo(wanted: Clause, said: Clause): number {
  const repeated = wanted.terms.filter((term) => said.terms.some((other) => termLikeness(term, other) >= SYNONYMOUS));
  return repeated.length / Math.max(wanted.terms.length, 1);
}
