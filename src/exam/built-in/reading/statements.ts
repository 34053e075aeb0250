import { DISTANCING } from "../english/grammar.js";
import { type Clause, clausesOf, type Term } from "./clauses.js";
import type { Sentence } from "./sentences.js";

/** A main clause with the clauses that depend on it. */
export interface Statement {
  main: Clause;
  /** In the order written, the main clause among them. */
  clauses: Clause[];
  terms: Term[];
  sentence: Sentence;
  /** False for a question, or an idea that is only entertained. */
  asserted: boolean;
}

export function statementsOf(sentence: Sentence): Statement[] {
  return groupByMainClause(clausesOf(sentence)).map((clauses) => {
    const main = clauses.find(isMain) ?? (clauses[0] as Clause);
    const asserted = sentence.end !== "?" && !isEntertained(main);
    return { main, clauses, terms: clauses.flatMap(({ terms }) => terms), sentence, asserted };
  });
}

export const termsOf = (statements: readonly Statement[]): Term[] => statements.flatMap(({ terms }) => terms);

const isMain = ({ link }: Clause): boolean => link === "main";

/** A dependent clause joins the main clause before it, unless punctuation sets it ahead of the next one. */
function groupByMainClause(clauses: readonly Clause[]): Clause[][] {
  const groups: Clause[][] = [];
  for (const [index, clause] of clauses.entries()) {
    const group = groups.at(-1);
    const next = clauses.slice(index + 1, index + 4).find(isMain);
    const leadsNext = clause.link !== "aside" && clause.mark !== "" && next && /^(that|then|)$/.test(next.opener);
    const startsAfresh = isMain(clause) || leadsNext || clause.mark === ";";
    if (!group || (startsAfresh && group.some(isMain))) groups.push([clause]);
    else group.push(clause);
  }
  return groups;
}

/** "It is tempting to", "one might think". */
function isEntertained({ tokens }: Clause): boolean {
  const others = tokens.some(({ word }) => /^(some|one|you|people|others)$/.test(word));
  const opine = tokens.some(({ lemma }) => /^(think|assume|argue|believe)$/.test(lemma));
  return (others && opine) || tokens.some(({ word }) => DISTANCING.has(word));
}
