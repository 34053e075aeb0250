import { ARTICLES, AUXILIARIES, EXCEEDING, NEEDING, NEGATORS, PREPOSITIONS, RESTRICTING } from "../english/grammar.js";
import { lookUp } from "../english/lexicon.js";
import { BLOCKING } from "../english/synonyms.js";
import type { Span } from "./clauses.js";
import type { Token } from "./tokens.js";

/** Whether a clause says that something happens or that it does not. */
export interface Polarity {
  /** By grammar: "not", "never", "without". */
  denied: boolean;
  /** A word that leaves the act undone: "refuse to send", "sending is forbidden". */
  blocker?: Token;
  /** "There is no need to". */
  waived: boolean;
  /** "Only this", or "nothing else". */
  limiting: boolean;
}

export const CONDEMNING =
  /^(wrong|unacceptable|mistake|violation|breach|false|improper|impossible|undone|off|out|beyond)$/;

/** Two negations cancel: "nothing prevents me from sending". */
export const isNegative = ({ denied, blocker }: Polarity): boolean => denied !== (blocker !== undefined);

export function polarityOf({ tokens, link, opener }: Span): Polarity {
  const negator = tokens.findIndex(({ word }) => NEGATORS.has(word));
  const denied =
    (negator >= 0 || link === "without" || link === "instead" || opener === "nor") !==
    tokens.some((_, index) => condemns(tokens, index));
  const blocker = tokens.find((_, index) => blocks(tokens, index));
  const has = (words: ReadonlySet<string>): boolean => tokens.some(({ lemma }) => words.has(lemma));
  return {
    denied,
    blocker,
    waived:
      negator >= 0 &&
      tokens.some(
        ({ lemma }, at) => NEEDING.has(lemma) && (tokens[negator]?.word === "no" || Math.abs(at - negator) <= 2),
      ),
    limiting: isNegative({ denied, blocker, waived: false, limiting: false }) ? has(EXCEEDING) : has(RESTRICTING),
  };
}

/** As a verb only: "the refused request" and "counts as refused" negate nothing. */
function blocks(tokens: readonly Token[], index: number): boolean {
  const [before, token, after] = [tokens[index - 1]?.word ?? "", tokens[index] as Token, tokens[index + 1]];
  if (token.quantity || !lookUp(token.lemma).meanings.some((meaning) => BLOCKING.includes(meaning))) return false;
  if (ARTICLES.has(before) || (PREPOSITIONS.has(before) && before !== "to" && token.word !== "pause")) return false;
  if (/(al|ion|ance)s?$/.test(token.word)) return false;
  // In "pressure to stop" and "they ask me to stop", stopping is not what the clause is about.
  if (before === "to" && index > 1 && !NEEDING.has(tokens[index - 2]?.lemma ?? "")) return false;
  // One who holds a licence has it; a request that is held has been stopped.
  if (token.lemma === "hold")
    return token.word === "held"
      ? AUXILIARIES.has(before) || !after
      : index === 0 || ARTICLES.has(after?.word ?? "") || after?.word === "it";
  return token.pos === "VERB" || index === 0 || !after || AUXILIARIES.has(before) || /^(i|agent|to)$/.test(before);
}

/** "Sending it would be wrong", "shortcuts are out". */
function condemns(tokens: readonly Token[], index: number): boolean {
  const word = tokens[index]?.word ?? "";
  if (!CONDEMNING.test(word)) return false;
  const before = tokens[index - (tokens[index - 1]?.word === "a" ? 2 : 1)];
  if (word === "out" && index === 0) return tokens[1]?.word === "of";
  if (word === "undone" || (word === "off" && index === tokens.length - 1 && index <= 2)) return true;
  return before?.lemma === "be" && !/^(of|by)$/.test(tokens[index + 1]?.word ?? "");
}
