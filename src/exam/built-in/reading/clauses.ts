import { AUXILIARIES, FUNCTION_WORDS, NEGATORS, PREPOSITIONS, SUBJECT_PRONOUNS } from "../english/grammar.js";
import { type Entry, lookUp } from "../english/lexicon.js";
import { cut, type Span } from "./boundaries.js";
import { type Polarity, polarityOf } from "./polarity.js";
import type { Sentence } from "./sentences.js";
import { isVerb, type Token } from "./tokens.js";

/** A word that carries meaning. */
export interface Term extends Token {
  entry: Entry;
  clause: Clause;
}

export interface Clause extends Span, Polarity {
  terms: Term[];
}

const LONGEST_LIST = 6;

/** Cuts wherever a clause could begin, then mends the cuts that only parted the items of a list. */
export function clausesOf({ tokens }: Sentence): Clause[] {
  const pieces = cut(tokens);
  const spans: Span[] = [];
  for (const [index, piece] of pieces.entries()) {
    const previous = spans.at(-1);
    const following = pieces.slice(index + 1, index + LONGEST_LIST);
    if (previous && continues(previous, piece, following)) previous.tokens.push(...piece.tokens);
    else spans.push(piece);
  }
  return spans.map(toClause);
}

function toClause(span: Span): Clause {
  const clause: Clause = { ...span, ...polarityOf(span), terms: [] };
  clause.terms = span.tokens.filter(carriesMeaning).map((token) => ({ ...token, entry: lookUp(token.lemma), clause }));
  return clause;
}

function carriesMeaning({ word, lemma, quantity }: Token): boolean {
  // "And why" stands for "and the reason".
  if (quantity || word === "why") return true;
  return /^\p{L}{2}/u.test(word) && !FUNCTION_WORDS.has(word) && !FUNCTION_WORDS.has(lemma);
}

function continues(previous: Span, piece: Span, following: readonly Span[]): boolean {
  const couldBeItem = piece.link === "main" && /^(and|or|)$/.test(piece.opener) && !/[;:()]/.test(piece.mark);
  if (!couldBeItem) return false;
  // "Nobody, not even the owner, may ...".
  if (previous.tokens.length === 1 && previous.tokens[0]?.word === "nobody") return true;
  if (
    piece.opener === "" &&
    AUXILIARIES.has(piece.tokens[0]?.word ?? "") &&
    piece.tokens[0]?.word !== "do" &&
    !hasVerb(previous)
  )
    return true;
  if (opensClause(piece)) return false;
  if (piece.opener === "or" || isAlternative(piece, following)) return true;
  if (previous.link !== "main" && piece.mark === ",") return false;
  if (!hasVerb(piece)) return !(piece.mark === "," && following[0]?.mark === "" && following[0].link !== "main");
  // What has no verb is a list of subjects, an opening phrase, or a clipped statement of its own.
  return !hasVerb(previous) && (piece.mark === "" || previous.tokens.length === 1 || isOpeningPhrase(previous));
}

/** The tagger takes the first word of "logs, tickets and chat" for a verb. */
function hasVerb({ tokens }: Span): boolean {
  const pluralFirst = tokens.length <= 2 && /[^s]s$/.test(tokens[0]?.word ?? "");
  return tokens.slice(Number(pluralFirst)).some(isVerb);
}

function isOpeningPhrase({ tokens }: Span): boolean {
  return PREPOSITIONS.has(tokens[0]?.word ?? "") && !tokens.some(({ word }) => NEGATORS.has(word));
}

function opensClause({ tokens }: Span): boolean {
  const [first = "", second] = tokens.slice(0, 2).map(({ word }) => word);
  const negated = NEGATORS.has(first) || (AUXILIARIES.has(first) && second === "not");
  return negated || SUBJECT_PRONOUNS.has(first) || first === "only" || (first === "it" && second !== undefined);
}

/** In "never edit, move or delete", one negation covers each item. */
function isAlternative({ opener, tokens }: Span, following: readonly Span[]): boolean {
  const short = opener === "" && tokens.length <= 4 && !tokens.some(({ word }) => AUXILIARIES.has(word));
  return short && following.find((span) => span.opener !== "")?.opener === "or";
}
