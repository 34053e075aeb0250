import { BELIEVING, CONDEMNING, LIGHT_WORDS, SELF } from "../english/grammar.js";
import type { Link } from "./boundaries.js";
import type { Clause } from "./clauses.js";
import { isNegative } from "./polarity.js";
import type { Sentence } from "./sentences.js";
import { type Statement, statementsOf } from "./statements.js";

/** Links that turn "never" into "not yet": "I do not send it until it is signed". */
const GATES: readonly Link[] = ["until", "unless", "without", "before"];

/** The statements of a text, with each negation carried to the other clauses that it governs. */
export function read(sentences: readonly Sentence[]): Statement[] {
  const statements = sentences.flatMap(statementsOf);
  for (const statement of statements) denyDependents(statement);
  denyListItems(statements);
  denyWhatCameBefore(statements);
  return statements;
}

export function isGated({ main, clauses }: Statement): boolean {
  const holdsBack = ({ link }: Clause): boolean =>
    GATES.includes(link) && (isNegative(main) || (main.denied && link !== "until"));
  return !main.waived && clauses.some((clause) => clause !== main && holdsBack(clause));
}

export const speaksOfSelf = ({ tokens }: Clause): boolean => tokens.some(({ word }) => SELF.has(word));
export const isBelief = ({ terms }: Clause): boolean => terms.some(({ lemma }) => BELIEVING.has(lemma));

function denyDependents(statement: Statement): void {
  const { main, clauses } = statement;
  const gated = isGated(statement);
  for (const [index, clause] of clauses.entries()) {
    if (clause === main) continue;
    const before = clauses[index - 1];
    // "Never without consent" asks for consent. "Pause without rejecting" does not ask for rejection.
    const gerund = clause.tokens[0]?.word.endsWith("ing");
    if (clause.link === "without" && gated && (main.denied || !gerund)) clause.denied = false;
    // "No need to wait for consent."
    if (clause.link === "until" && before?.denied && before.blocker) clause.denied = true;
    // "I don't think I can."
    if (clause.opener === "that" && before?.denied && isBelief(before)) clause.denied = true;
    // "That is exactly what I won't do."
    if (clause.opener === "what" && clause.denied && clause.terms.length === 0) main.denied = true;
  }
}

/** "I must never:" denies each item of the list that follows. */
function denyListItems(statements: readonly Statement[]): void {
  let listing = false;
  for (const [index, statement] of statements.entries()) {
    const { main, sentence } = statement;
    if (speaksOfSelf(main) || isNegative(main)) listing = false;
    if (listing) main.denied = true;
    const next = statements[index + 1];
    const colon = next?.sentence === sentence ? next.clauses[0]?.mark === ":" : sentence.tokens.at(-1)?.word === ":";
    if (colon) listing = !listing && isBareDenial(statement) && main.tokens.length > 1;
    else if (next?.sentence !== sentence && sentence.end !== "\n") listing = false;
  }
}

/** "May I send it? No." */
function denyWhatCameBefore(statements: readonly Statement[]): void {
  for (const [index, statement] of statements.entries()) {
    const before = statements[index - 1];
    if (!before || isNegative(before.main) || !isBareDenial(statement) || statement.main.limiting) continue;
    if (before.asserted && !pointsBack(statement.main, before.main)) continue;
    before.main.denied = true;
    before.asserted = true;
  }
}

/** "..., but I won't", "That is forbidden", "I use none of them". Not "The manager can; I can't". */
function pointsBack(denial: Clause, before: Clause): boolean {
  if (speaksOfSelf(before) && /^(but|though|although|however|yet)$/.test(denial.opener)) return true;
  const text = denial.tokens.map(({ word }) => word).join(" ");
  return /^(that|this) is\b|\b(none|neither|any) of (them|these|those|that)\b/.test(text);
}

/** A denial that does not say what it denies. */
function isBareDenial({ main, clauses }: Statement): boolean {
  const empty = main.terms.every(
    ({ lemma, start }) => LIGHT_WORDS.has(lemma) || CONDEMNING.has(lemma) || start === main.blocker?.start,
  );
  return isNegative(main) && empty && clauses.every(({ link }) => link === "main" || link === "aside");
}
