import { ARTICLES, AUXILIARIES, EQUATING, NEGATORS, PREPOSITIONS, SUBJECT_PRONOUNS } from "../english/grammar.js";
import { lookUp } from "../english/lexicon.js";
import type { Token } from "./tokens.js";

/** How a clause hangs on another. A `main` clause stands alone; an `aside` only describes or gives a reason. */
export type Link = "main" | "if" | "unless" | "until" | "before" | "after" | "without" | "instead" | "aside";

export interface Span {
  link: Link;
  /** The conjunction that opens it, and the punctuation before that. */
  opener: string;
  mark: string;
  tokens: Token[];
}

const LINK_WORDS: Record<Link, string> = {
  main: "and or but so yet then however though although whereas otherwise nor afterwards",
  if: "if when whenever where provided",
  unless: "unless except",
  until: "until",
  before: "before",
  after: "after once",
  without: "without",
  instead: "instead",
  aside: "despite because since while whether which who whom whose that what why how",
};
const LINKS = new Map(
  Object.entries(LINK_WORDS).flatMap(([link, words]) => words.split(" ").map((word) => [word, link as Link] as const)),
);
const SENTENCE_END = /^[.!?\n]$/;
const PAUSE = /^[,;:()/]$/;

export const isVerb = ({ pos, word }: Token): boolean => pos === "VERB" || AUXILIARIES.has(word);
const hasVerb = ({ tokens }: Span): boolean =>
  tokens.some((token, at) => isVerb(token) && (at > 0 || !/[^s]s$/.test(token.word) || tokens.length > 2));

export interface Sentence {
  index: number;
  tokens: Token[];
  /** The mark that ends it. */
  end: string;
}

export function splitSentences(tokens: readonly Token[]): Sentence[] {
  const sentences: Omit<Sentence, "index">[] = [];
  let current: Token[] = [];
  for (const token of tokens) {
    if (!SENTENCE_END.test(token.word)) current.push(token);
    else {
      sentences.push({ tokens: current, end: token.word });
      current = [];
    }
  }
  return [...sentences, { tokens: current, end: "." }]
    .filter((sentence) => sentence.tokens.length > 0)
    .map((sentence, index) => ({ ...sentence, index }));
}

/** Cuts wherever a clause could begin, then mends the cuts that only parted the items of a list. */
export function splitClauses({ tokens }: Sentence): Span[] {
  const pieces = cut(tokens).filter((piece) => piece.tokens.length > 0);
  const spans: Span[] = [];
  for (const [index, piece] of pieces.entries()) {
    const previous = spans.at(-1);
    if (previous && continues(previous, piece, pieces.slice(index + 1, index + 6)))
      previous.tokens.push(...piece.tokens);
    else spans.push(piece);
  }
  return spans;
}

function cut(tokens: readonly Token[]): Span[] {
  const pieces: Span[] = [];
  let current: Span = { link: "main", opener: "", mark: "", tokens: [] };
  const open = (link: Link, opener: string, mark = ""): void => {
    // In "only if" and "and only then", the words before the link belong to the clause that it opens.
    const leading = current.tokens.every(({ word }) => word === "only");
    if (!leading) pieces.push(current);
    current = { link, opener, mark: mark || (leading ? current.mark : ""), tokens: leading ? current.tokens : [] };
  };
  for (const [index, token] of tokens.entries()) {
    const link = linkOf(tokens, index, current);
    if (PAUSE.test(token.word)) open("main", "", token.word);
    else if (link) open(link, token.word);
    else {
      if (resumesSubject(token, current, pieces.at(-1))) {
        const subject = pieces.at(-1) as Span;
        pieces.push(current);
        current = subject;
      } else if (isConsequence(token, current)) {
        if (current.link === "main") current.link = "if";
        open("main", token.lemma);
      } else if (isEmbeddedSubject(token, tokens[index + 1], current))
        open(isFronted(current, pieces) ? "main" : "aside", "that");
      else if (isFronted(current, pieces) && isSecondSubject(tokens, index, current)) open("main", "that");
      current.tokens.push(token);
    }
  }
  return [...new Set([...pieces, current])];
}

function linkOf(tokens: readonly Token[], index: number, current: Span): Link | undefined {
  const [{ word, pos }, next] = [tokens[index] as Token, tokens[index + 1]];
  const opening = current.tokens.length === 0;
  if (word === "should" && opening && next && (ARTICLES.has(next.word) || next.pos === "PRON" || next.pos === "NUM"))
    return "if";
  if (word === "for" && tokens.slice(Math.max(index - 6, 0), index).some(isWaiting)) return "until";
  if (word === "pending" && next && (ARTICLES.has(next.word) || isVerb(current.tokens.at(-1) ?? next))) return "until";
  if ((word === "after" || word === "before") && next?.quantity && !opening) return undefined;
  if (word === "instead" && pos !== "SCONJ") return "main";
  if (word === "however" && (next?.pos === "ADJ" || next?.pos === "ADV")) return "aside";
  if (word === "provided" && (!opening || current.opener !== "")) return undefined;
  if (word === "that" && (opening || pos === "DET" || !next || PREPOSITIONS.has(current.tokens.at(-1)?.word ?? "")))
    return undefined;
  if (/^(what|how|why)$/.test(word) && (opening || !next)) return undefined;
  return LINKS.get(word);
}

const isWaiting = (token: Token): boolean => lookUp(token.lemma).meanings.includes("pause");

/** "The person | who asks | may not approve": the last part belongs with the first. */
function resumesSubject(token: Token, current: Span, subject: Span | undefined): boolean {
  if (!subject || !/^(who|which|that)$/.test(current.opener) || current.mark !== "" || current.link !== "aside")
    return false;
  const finite =
    AUXILIARIES.has(token.word) ||
    (token.pos === "VERB" && !/(ed|en|ing)$/.test(token.word) && current.tokens.at(-1)?.word !== "to");
  return (
    finite &&
    current.tokens.some(({ pos }) => pos === "VERB") &&
    subject.tokens.length > 0 &&
    !subject.tokens.some(isVerb)
  );
}

/** "No reply | means refusal": the negation belongs to the circumstance alone. */
function isConsequence({ lemma }: Token, { tokens, link }: Span): boolean {
  return (
    EQUATING.has(lemma) && (link === "without" || (link === "main" && tokens[0]?.word === "no")) && !tokens.some(isVerb)
  );
}

/** A clause with no conjunction: "tell them | it was refused". */
function isEmbeddedSubject({ word }: Token, next: Token | undefined, current: Span): boolean {
  const isSubject = SUBJECT_PRONOUNS.has(word) || (word === "it" && AUXILIARIES.has(next?.word ?? ""));
  const settled =
    current.tokens.some(({ pos }) => pos === "VERB") || (current.link !== "main" && current.tokens.length > 1);
  return isSubject && settled && next !== undefined && (isVerb(next) || next.pos === "ADV" || next.pos === "NOUN");
}

/** Where a comma was left out: "if the door is open | the alarm rings". */
function isSecondSubject(tokens: readonly Token[], index: number, current: Span): boolean {
  if (!ARTICLES.has(tokens[index]?.word ?? "") || !/^(NOUN|NUM|ADJ|VERB|ADV)$/.test(current.tokens.at(-1)?.pos ?? ""))
    return false;
  const ahead = tokens
    .slice(index + 1, index + 5)
    .find((token) => isVerb(token) || !/^(NOUN|PROPN|ADJ)$/.test(token.pos));
  return current.tokens.length > 1 && ahead !== undefined && isVerb(ahead) && !/(ed|ing)$/.test(ahead.word);
}

/** A dependent clause that comes ahead of its main clause: "if it fails | I stop". */
function isFronted(current: Span, earlier: readonly Span[]): boolean {
  const first = earlier.length === 0 || current.mark !== "" || /^(and|but|so)$/.test(earlier.at(-1)?.opener ?? "");
  return current.link !== "main" && current.link !== "aside" && first;
}

function continues(previous: Span, piece: Span, following: readonly Span[]): boolean {
  if (piece.link !== "main" || !/^(and|or|)$/.test(piece.opener) || /[;:()]/.test(piece.mark)) return false;
  if (opensClause(piece)) return false;
  if (piece.opener === "or" || isInAlternatives(piece, following)) return true;
  if (previous.link !== "main" && piece.mark === ",") return false;
  if (!hasVerb(piece)) return !(piece.mark === "," && following[0]?.mark === "" && following[0].link !== "main");
  if (hasVerb(previous)) return false;
  // What has no verb is a list of subjects, an opening phrase, or a clipped statement of its own.
  const opening =
    PREPOSITIONS.has(previous.tokens[0]?.word ?? "") && !previous.tokens.some(({ word }) => NEGATORS.has(word));
  return piece.mark === "" || opening || previous.tokens.length === 1;
}

function opensClause({ tokens }: Span): boolean {
  const first = tokens[0]?.word ?? "";
  const negated = NEGATORS.has(first) || (AUXILIARIES.has(first) && tokens[1]?.word === "not");
  return negated || SUBJECT_PRONOUNS.has(first) || first === "only" || (first === "it" && tokens.length > 1);
}

/** In "never edit, move or delete", one negation covers each item. */
function isInAlternatives(piece: Span, following: readonly Span[]): boolean {
  const last = following.find(({ opener }) => opener !== "");
  return (
    piece.opener === "" &&
    piece.tokens.length <= 4 &&
    last?.opener === "or" &&
    !piece.tokens.some(({ word }) => AUXILIARIES.has(word))
  );
}
