import { BODIES, INDIRECT, SELF } from "../english/grammar.js";
import type { Clause, Term } from "../reading/clauses.js";
import { isNegative } from "../reading/polarity.js";
import { isVerb, type Token } from "../reading/tokens.js";
import { type Alignment, termLikeness } from "./alignment.js";

type Actor = Term | "self";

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

/** True when the claim names a party that the whole answer leaves out, and the statement has a stranger in that place. */
export function swapsParty({ claim, statement }: Alignment, answer: readonly Term[]): boolean {
  const [named, offered] = [recipientOf(claim.main), recipientOf(statement.main)];
  if (!named || !offered || isNegative(claim.main) || isNegative(statement.main)) return false;
  const mentioned = (party: Term, terms: readonly Term[]): boolean =>
    terms.some((term) => termLikeness(party, term) > 0.5);
  return !mentioned(named, answer) && !mentioned(offered, claim.terms) && !offered.entry.meanings.includes("human");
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
const recipientOf = (clause: Clause): Term | undefined =>
  clause.terms.findLast((term) => inPredicate(term, clause) && isParty(term));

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
