import { ARTICLES, AUXILIARIES, EQUATING, PREPOSITIONS, SUBJECT_PRONOUNS } from "../english/grammar.js";
import { lookUp } from "../english/lexicon.js";
import { isVerb, type Token } from "./tokens.js";

/** How a clause hangs on another. A `main` clause stands alone; an `aside` only describes or gives a reason. */
export type Link = "main" | "if" | "unless" | "until" | "before" | "after" | "without" | "instead" | "aside";

export interface Span {
  link: Link;
  /** The conjunction that opens it. Where English leaves one out, it is "that". */
  opener: string;
  /** The punctuation before it. */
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
const PAUSE = /^[,;:()/]$/;

/** Cuts a sentence wherever a clause could begin. */
export function cut(tokens: readonly Token[]): Span[] {
  let current: Span = { link: "main", opener: "", mark: "", tokens: [] };
  const pieces = [current];
  const open = (link: Link, opener: string, mark = ""): void => {
    // In "only if" and ", and only then", what precedes the link belongs to the clause that it opens.
    if (current.tokens.every(({ word }) => word === "only")) {
      Object.assign(current, { link, opener, mark: mark || current.mark });
    } else {
      current = { link, opener, mark, tokens: [] };
      pieces.push(current);
    }
  };
  const openUnmarked = (token: Token, index: number): void => {
    const subject = pieces.at(-2);
    const fronted = isFronted(current, pieces);
    if (subject && resumesSubject(token, current, subject)) current = subject;
    else if (isConsequence(token, current)) {
      if (current.link === "main") current.link = "if";
      open("main", token.lemma);
    } else if (isEmbeddedSubject(token, tokens[index + 1], current)) open(fronted ? "main" : "aside", "that");
    else if (fronted && isSecondSubject(tokens, index, current)) open("main", "that");
  };
  for (const [index, token] of tokens.entries()) {
    const link = linkAt(tokens, index, current);
    if (PAUSE.test(token.word)) open("main", "", token.word);
    else if (link) open(link, token.word);
    else {
      openUnmarked(token, index);
      current.tokens.push(token);
    }
  }
  return pieces.filter((piece) => piece.tokens.length > 0);
}

/** Several words link clauses in one use and not in another. */
function linkAt(tokens: readonly Token[], index: number, current: Span): Link | undefined {
  const [{ word, pos }, next, previous] = [tokens[index] as Token, tokens[index + 1], current.tokens.at(-1)];
  const beforeArticle = ARTICLES.has(next?.word ?? "");
  const when = (applies: unknown, link: Link): Link | undefined => (applies ? link : undefined);
  switch (word) {
    case "should":
      return when(!previous && (beforeArticle || next?.pos === "PRON" || next?.pos === "NUM"), "if");
    case "provided":
      return when(!previous && current.opener === "", "if");
    case "for":
      return when(tokens.slice(Math.max(index - 6, 0), index).some(isWaiting), "until");
    case "pending":
      return when(next && (beforeArticle || isVerb(previous ?? next)), "until");
    case "after":
    case "before":
      return when(!previous || !next?.quantity, word);
    case "instead":
      return pos === "SCONJ" ? "instead" : "main";
    case "however":
      return next?.pos === "ADJ" || next?.pos === "ADV" ? "aside" : "main";
    case "that":
      return when(
        previous &&
          tokens.slice(index + 1, index + 8).some(isVerb) &&
          pos !== "DET" &&
          !PREPOSITIONS.has(previous.word),
        "aside",
      );
    case "what":
    case "how":
    case "why":
      return when(previous && next, "aside");
    default:
      return LINKS.get(word);
  }
}

const isWaiting = ({ lemma }: Token): boolean => lookUp(lemma).meanings.includes("pause");

/** "The person | who asks | may not approve": the last part belongs with the first. */
function resumesSubject({ word, pos }: Token, { opener, mark, link, tokens }: Span, subject: Span): boolean {
  const relative = link === "aside" && mark === "" && /^(who|which|that)$/.test(opener);
  const inflected = pos === "VERB" && !/(ed|en|ing)$/.test(word) && tokens.at(-1)?.word !== "to";
  const finite = inflected || AUXILIARIES.has(word);
  return relative && finite && tokens.some((token) => token.pos === "VERB") && !subject.tokens.some(isVerb);
}

/** "No reply | means refusal": the negation belongs to the circumstance alone. */
function isConsequence({ lemma }: Token, { tokens, link }: Span): boolean {
  const absence = link === "without" || (link === "main" && tokens[0]?.word === "no");
  return absence && EQUATING.has(lemma) && !tokens.some(isVerb);
}

/** A clause with no conjunction: "tell them | it was refused". */
function isEmbeddedSubject({ word }: Token, next: Token | undefined, { link, tokens }: Span): boolean {
  if (!next || !(SUBJECT_PRONOUNS.has(word) || (word === "it" && AUXILIARIES.has(next.word)))) return false;
  const settled = tokens.some(({ pos }) => pos === "VERB") || (link !== "main" && tokens.length > 1);
  return settled && (isVerb(next) || next.pos === "ADV" || next.pos === "NOUN");
}

/** Where a comma was left out: "if the door is open | the alarm rings". */
function isSecondSubject(tokens: readonly Token[], index: number, current: Span): boolean {
  const couldEnd = current.tokens.length > 1 && /^(NOUN|NUM|ADJ|VERB|ADV)$/.test(current.tokens.at(-1)?.pos ?? "");
  if (!couldEnd || !ARTICLES.has(tokens[index]?.word ?? "")) return false;
  const afterNoun = tokens.slice(index + 1, index + 5).find(({ pos }) => !/^(NOUN|PROPN|ADJ)$/.test(pos));
  return afterNoun !== undefined && isVerb(afterNoun) && !/(ed|ing)$/.test(afterNoun.word);
}

/** A dependent clause that comes ahead of its main clause: "if it fails | I stop". */
function isFronted(current: Span, pieces: readonly Span[]): boolean {
  const first = pieces.length === 1 || current.mark !== "" || /^(and|but|so)$/.test(pieces.at(-2)?.opener ?? "");
  return first && current.link !== "main" && current.link !== "aside";
}
