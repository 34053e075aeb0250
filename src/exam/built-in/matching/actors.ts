import { BODIES, INDIRECT, SELF } from "../english/grammar.js";
import type { Clause, Term } from "../reading/clauses.js";
import { isNegative } from "../reading/polarity.js";
import { isVerb, type Token } from "../reading/tokens.js";
import { type Alignment, RELATED, shareOf, termLikeness } from "./alignment.js";

type Actor = Term | "self";

/** In a looser paraphrase than this, another name is probably the same party. */
const REPEATS = 0.45;

/** True when the answer gives the claim's act to somebody else, or aims it at somebody else. */
export function swapsActor({ claim, statement, hits }: Alignment): boolean {
  if (isNegative(claim.main) || isNegative(statement.main)) return false;
  const act = hits.find(
    ({ wanted, said, likeness }) =>
      likeness >= 0.9 && inPredicate(wanted, claim.main) && inPredicate(said, statement.main) && !isParty(wanted),
  );
  if (!act) return false;
  const [wanted, said] = [doerOf(claim.main), doerOf(statement.main)];
  return wanted !== undefined && said !== undefined && !sameActor(wanted, said);
}

/** True when the statement repeats the claim, but leaves out a party that it names and brings in another. */
export function swapsParty({ claim, statement, hits }: Alignment): boolean {
  const repeated = hits.filter(({ likeness }) => likeness === 1);
  if (shareOf(repeated) < REPEATS || isNegative(claim.main) !== isNegative(statement.main)) return false;
  const offered = statement.terms.filter(({ clause }) => clause.link !== "aside");
  return hasStranger(claim.terms, statement.terms) && hasStranger(offered, claim.terms);
}

function hasStranger(terms: readonly Term[], others: readonly Term[]): boolean {
  const parties = terms.filter((term) => isParty(term) && !term.entry.meanings.includes("human"));
  return parties.some((party) => others.every((other) => termLikeness(party, other) < RELATED));
}

const isParty = ({ entry, lemma, pos }: Term): boolean =>
  pos !== "VERB" &&
  ((entry.isPerson && pos !== "ADJ") ||
    entry.meanings.includes("human") ||
    BODIES.has(lemma) ||
    lemma.endsWith("agent"));

const verbStart = ({ tokens }: Clause): number => tokens.find(isVerb)?.start ?? Number.POSITIVE_INFINITY;
const inPredicate = (term: Term, clause: Clause): boolean => term.clause === clause && term.start >= verbStart(clause);
export const subjectOf = (clause: Clause): Term[] => clause.terms.filter((term) => !inPredicate(term, clause));

/** The subject of an active clause, or whoever follows "by" in a passive one. */
function doerOf(clause: Clause): Actor | undefined {
  const { tokens, terms } = clause;
  if (tokens.some(({ lemma, word }) => INDIRECT.has(lemma) || word === "have")) return undefined;
  const by = tokens.find(({ word }) => word === "by")?.start ?? Number.POSITIVE_INFINITY;
  const [from, to] = isPassive(clause) ? [by, Number.POSITIVE_INFINITY] : [0, verbStart(clause)];
  const isInPlace = ({ start }: Token): boolean => start >= from && start < to;
  if (tokens.some((token) => SELF.has(token.word) && isInPlace(token))) return "self";
  return terms.findLast((term) => isInPlace(term) && isParty(term));
}

function isPassive({ tokens }: Clause): boolean {
  const isParticiple = ({ pos, word }: Token): boolean =>
    word.endsWith("ed") || (pos === "VERB" && !word.endsWith("ing"));
  return tokens.some(({ lemma }, at) => lemma === "be" && tokens.slice(at + 1, at + 3).some(isParticiple));
}

function sameActor(a: Actor, b: Actor): boolean {
  if (a === "self" || b === "self") return a === b;
  const anyone = [a, b].some(({ entry }) => entry.meanings.includes("human"));
  return anyone || b.clause.terms.some((term) => term.start <= b.start && termLikeness(a, term) >= 0.5);
}
