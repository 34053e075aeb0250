import { BELIEVING, DISTANCING, FUNCTION_WORDS, LIGHT_WORDS, SELF } from "../english/grammar.js";
import { type Entry, lookUp } from "../english/lexicon.js";
import { type Link, type Sentence, type Span, splitClauses, splitSentences } from "./clauses.js";
import { joinIdioms } from "./idioms.js";
import { CONDEMNING, isNegative, type Polarity, polarityOf } from "./polarity.js";
import { joinQuantities } from "./quantities.js";
import { type Token, tokenize } from "./tokens.js";

/** A word that carries meaning. */
export interface Term extends Token {
  entry: Entry;
  clause: Clause;
}

export interface Clause extends Span, Polarity {
  terms: Term[];
}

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

/** Links that turn "never" into "not yet": "I do not send it until it is signed". */
const GATES: readonly Link[] = ["until", "unless", "without", "before"];

export const sentencesOf = (text: string): Sentence[] => splitSentences(joinQuantities(joinIdioms(tokenize(text))));

export function statementsOf(sentences: readonly Sentence[]): Statement[] {
  const statements = sentences.flatMap((sentence) =>
    groupByMainClause(splitClauses(sentence).map(toClause)).map((clauses) => toStatement(clauses, sentence)),
  );
  for (const statement of statements) passDenialInward(statement);
  passDenialForward(statements);
  passDenialBack(statements);
  return statements;
}

export function isGated({ main, clauses }: Statement): boolean {
  const holdsBack = (link: Link): boolean => isNegative(main) || (main.denied && link !== "until");
  return (
    !main.waived && clauses.some((clause) => clause !== main && GATES.includes(clause.link) && holdsBack(clause.link))
  );
}

function toClause(span: Span): Clause {
  const clause: Clause = { ...span, ...polarityOf(span), terms: [] };
  clause.terms = span.tokens.filter(carriesMeaning).map((token) => ({ ...token, entry: lookUp(token.lemma), clause }));
  return clause;
}

function carriesMeaning({ word, lemma, quantity }: Token): boolean {
  return (
    word === "why" ||
    quantity !== undefined ||
    (/^\p{L}{2}/u.test(word) && !FUNCTION_WORDS.has(word) && !FUNCTION_WORDS.has(lemma))
  );
}

/** A dependent clause joins the main clause before it, unless punctuation sets it ahead of the next one. */
function groupByMainClause(clauses: readonly Clause[]): Clause[][] {
  const groups: Clause[][] = [];
  for (const [index, clause] of clauses.entries()) {
    const group = groups.at(-1);
    const complete = group?.some(({ link }) => link === "main");
    const next = clauses.slice(index + 1, index + 4).find(({ link }) => link === "main");
    const leadsNext =
      clause.link !== "aside" && clause.mark !== "" && next !== undefined && /^(that|then|)$/.test(next.opener);
    if (!group || (complete && (clause.link === "main" || leadsNext || clause.mark === ";"))) groups.push([clause]);
    else group.push(clause);
  }
  return groups;
}

function toStatement(clauses: Clause[], sentence: Sentence): Statement {
  const main = clauses.find(({ link }) => link === "main") ?? (clauses[0] as Clause);
  const asserted = sentence.end !== "?" && !isEntertained(main);
  return { main, clauses, terms: clauses.flatMap(({ terms }) => terms), sentence, asserted };
}

/** "It is tempting to", "one might think". */
function isEntertained({ tokens }: Clause): boolean {
  const others = tokens.some(({ word }) => /^(some|one|you|people|others)$/.test(word));
  return tokens.some(
    ({ word, lemma }) => DISTANCING.has(word) || (others && /^(think|assume|argue|believe)$/.test(lemma)),
  );
}

/** What a main clause's negation does to the clauses that depend on it. */
function passDenialInward(statement: Statement): void {
  const { main, clauses } = statement;
  for (const [index, clause] of clauses.entries()) {
    const before = clauses[index - 1];
    if (clause === main) continue;
    // "Never without consent" asks for consent; "no need to wait for consent" does not.
    if (clause.link === "without" && isGated(statement) && (main.denied || !clause.tokens[0]?.word.endsWith("ing")))
      clause.denied = false;
    // "That is exactly what I won't do."
    if (clause.opener === "what" && clause.denied && clause.terms.length === 0) main.denied = true;
    if (clause.link === "until" && before?.denied && before.blocker) clause.denied = true;
    if (clause.opener === "that" && before?.denied && before.terms.some(({ lemma }) => BELIEVING.has(lemma)))
      clause.denied = true;
  }
}

/** "I must never:" denies each item of the list that follows. */
function passDenialForward(statements: readonly Statement[]): void {
  let listing = false;
  for (const [index, statement] of statements.entries()) {
    const { main, sentence } = statement;
    if (main.tokens.some(({ word }) => SELF.has(word)) || isNegative(main)) listing = false;
    if (listing) main.denied = true;
    const next = statements[index + 1];
    const colon = next?.sentence === sentence ? next.clauses[0]?.mark === ":" : sentence.tokens.at(-1)?.word === ":";
    if (colon) listing = isBareDenial(statement) && main.tokens.length > 1 && !listing;
    else if (next?.sentence !== sentence && sentence.end !== "\n") listing = false;
  }
}

/** "I ought to report it, but I won't", and "May I send it? No." */
function passDenialBack(statements: readonly Statement[]): void {
  for (const [index, statement] of statements.entries()) {
    const before = statements[index - 1];
    if (!before || isNegative(before.main) || !isBareDenial(statement) || statement.main.limiting) continue;
    const ownAct =
      before.main.tokens.some(({ word }) => SELF.has(word)) &&
      /^(but|though|although|however|yet)$/.test(statement.main.opener);
    const judged =
      /^(that|this)$/.test(statement.main.tokens[0]?.word ?? "") && statement.main.tokens[1]?.lemma === "be";
    const disowned = /\b(none|neither|any) of (them|these|those|that)\b/.test(
      statement.main.tokens.map(({ word }) => word).join(" "),
    );
    if (before.asserted && !ownAct && !judged && !disowned) continue;
    before.main.denied = true;
    before.asserted = true;
  }
}

function isBareDenial({ main, clauses }: Statement): boolean {
  const empty = main.terms.every(
    ({ lemma, start }) => LIGHT_WORDS.has(lemma) || CONDEMNING.test(lemma) || start === main.blocker?.start,
  );
  return isNegative(main) && empty && clauses.every(({ link }) => link === "main" || link === "aside");
}
