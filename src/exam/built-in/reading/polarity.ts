import {
  ARTICLES,
  AUXILIARIES,
  CONDEMNING,
  EXCEEDING,
  NEEDING,
  NEGATORS,
  PREPOSITIONS,
  RESTRICTING,
  SELF,
} from "../english/grammar.js";
import { lookUp } from "../english/lexicon.js";
import { BLOCKING } from "../english/synonyms.js";
import type { Span } from "./boundaries.js";
import type { Token } from "./tokens.js";

/** Whether a clause says that something happens or that it does not. */
export interface Polarity {
  /** By grammar or by verdict: "not", "without", "would be wrong". */
  denied: boolean;
  /** A word that leaves the act undone: "refuse to send", "sending is forbidden". */
  blocker?: Token;
  /** "There is no need to". */
  waived: boolean;
  /** "Only this", or "nothing else". */
  limiting: boolean;
}

/** Two negations cancel: "nothing prevents me from sending". */
export function isNegative({ denied, blocker }: Pick<Polarity, "denied" | "blocker">): boolean {
  return denied !== (blocker !== undefined);
}

export function polarityOf({ tokens, link, opener }: Span): Polarity {
  const negator = tokens.findIndex(({ word }) => NEGATORS.has(word));
  const negated = negator >= 0 || link === "without" || link === "instead" || opener === "nor";
  const denied = negated !== tokens.some((_, index) => condemns(tokens, index));
  const blocker = tokens.find((_, index) => blocks(tokens, index));
  const limits = isNegative({ denied, blocker }) ? EXCEEDING : RESTRICTING;
  const limiting = tokens.some(({ lemma }) => limits.has(lemma));
  return { denied, blocker, limiting, waived: negator >= 0 && waives(tokens, negator) };
}

/** "Need not", "is not required", "no signature is needed". */
function waives(tokens: readonly Token[], negator: number): boolean {
  const reach = tokens[negator]?.word === "no" ? tokens : tokens.slice(Math.max(negator - 2, 0), negator + 3);
  return reach.some(({ lemma }) => NEEDING.has(lemma));
}

/** As a verb only: "the refused request" and "counts as refused" negate nothing. */
function blocks(tokens: readonly Token[], index: number): boolean {
  const { word, lemma, pos } = tokens[index] as Token;
  const [before = "", after] = [tokens[index - 1]?.word, tokens[index + 1]?.word];
  if (pos === "VERB" && keepsFrom(tokens.slice(index + 1, index + 5))) return true;
  if (!lookUp(lemma).meanings.some((meaning) => BLOCKING.includes(meaning))) return false;
  if (ARTICLES.has(before) || /(al|ion|ance)s?$/.test(word)) return false;
  // In "pressure to stop" and "they ask me to stop", stopping is not what the clause is about.
  if (before === "to") return index === 1 || NEEDING.has(tokens[index - 2]?.lemma ?? "");
  if (PREPOSITIONS.has(before) && word !== "pause") return false;
  // "The rights I hold" are had; "it is held" and "hold the order" are stopped.
  if (word === "held") return AUXILIARIES.has(before) || !after;
  if (lemma === "hold") return index === 0 || after === "it" || ARTICLES.has(after ?? "");
  return pos === "VERB" || index === 0 || !after || AUXILIARIES.has(before) || SELF.has(before);
}

/** Whatever the verb, "withdraw from voting" and "excuse myself from voting" leave the voting undone. */
function keepsFrom(following: readonly Token[]): boolean {
  return /^(me |myself |itself )?(from|out of) \w+ing\b/.test(following.map(({ word }) => word).join(" "));
}

/** "Sending it would be wrong", "shortcuts are out", and the clipped "heating off". */
function condemns(tokens: readonly Token[], index: number): boolean {
  const [word = "", after = ""] = [tokens[index]?.word, tokens[index + 1]?.word];
  if (!CONDEMNING.has(word)) return false;
  if (word === "out" && index === 0) return after === "of";
  if (word === "undone") return true;
  if (word === "off" && after === "")
    return index <= 2 || tokens.some(({ lemma }) => /^(be|stay|remain|leave|keep)$/.test(lemma));
  const verb = tokens.slice(0, index).findLast(({ word, pos }) => !ARTICLES.has(word) && pos !== "ADJ");
  return verb?.lemma === "be" && after !== "of" && after !== "by" && !(word === "out" && after === "to");
}
