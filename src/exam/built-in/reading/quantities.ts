import { ARTICLES, SUBJECT_PRONOUNS, wordSet } from "../english/grammar.js";
import { MULTIPLIERS, NUMBERS, QUANTITY_WORDS, UNITS } from "../english/numbers.js";
import type { Quantity, Token } from "./tokens.js";

/** Something read from the words, and the index of the first word after it. */
type Parsed<T> = (T & { next: number }) | undefined;

const ONE_OF = wordSet("a an every each");
const BEFORE_UNIT = wordSet("a an of full whole business working calendar consecutive");
/** Wide enough that twelve months make a year. */
const CALENDAR_TOLERANCE = 0.015;
const LONGEST_NUMBER = 12;

export function sameAmount(a: Quantity, b: Quantity): boolean {
  const tolerance = a.dimension === "time" && a.value > 1e7 ? CALENDAR_TOLERANCE : 1e-9;
  return comparable(a, b) && Math.abs(a.value - b.value) <= a.value * tolerance;
}

export const comparable = (a: Quantity, b: Quantity): boolean => a.dimension === b.dimension;

/** Replaces each run of words that states a quantity with one token. */
export function joinQuantities(tokens: readonly Token[]): Token[] {
  const words = tokens.map(({ word }) => word);
  const joined: Token[] = [];
  for (let index = 0; index < tokens.length; ) {
    const first = tokens[index] as Token;
    const found = isNoQuantity(tokens, index) ? undefined : quantityAt(words, index);
    if (!found) {
      joined.push(first);
      index++;
      continue;
    }
    const { next, value, dimension } = found;
    const after = boundAfter(words, next);
    const quantity = { value, dimension, bound: after ?? boundBefore(words, index) };
    index = after ? next + 2 : next;
    joined.push({
      word: "#",
      lemma: "#",
      pos: "NUM",
      start: first.start,
      end: (tokens[index - 1] as Token).end,
      quantity,
    });
  }
  return joined;
}

/** "A new one", "the two", "the daily limit" and "once it is done" count nothing. */
function isNoQuantity(tokens: readonly Token[], index: number): boolean {
  const [before, word, after] = [tokens[index - 1], tokens[index]?.word, tokens[index + 1]];
  if (word === "one")
    return before?.pos === "ADJ" || !(after?.pos === "NOUN" || after?.pos === "NUM" || after?.pos === "ADJ");
  if (NUMBERS.has(word ?? "") && /^(the|all|those|these)$/.test(before?.word ?? "") && after?.pos !== "NOUN")
    return true;
  if (word?.endsWith("ly")) return after?.pos === "NOUN";
  if (word !== "once" || !after) return false;
  return (
    SUBJECT_PRONOUNS.has(after.word) || ARTICLES.has(after.word) || /^(NOUN|PROPN|PRON|ADJ|VERB|DET)$/.test(after.pos)
  );
}

function quantityAt(words: readonly string[], index: number): Parsed<Quantity> {
  const word = words[index] ?? "";
  const whole = QUANTITY_WORDS.get(word);
  if (whole) return { value: whole.size, dimension: whole.dimension, next: index + 1 };
  return moneyAt(words, index) ?? clockTimeAt(words, index) ?? measureAt(words, index);
}

function moneyAt(words: readonly string[], index: number): Parsed<Quantity> {
  const currency = /^([$€£¥]|usd|eur|gbp)$/.test(words[index] ?? "") ? UNITS.get(words[index] ?? "") : undefined;
  const amount = currency && numberAt(words, index + 1);
  if (!amount) return undefined;
  const millions = words[amount.next] === "m";
  return {
    value: amount.value * (millions ? 1e6 : 1),
    dimension: currency.dimension,
    next: amount.next + Number(millions),
  };
}

function clockTimeAt(words: readonly string[], index: number): Parsed<Quantity> {
  const [word = "", half] = words.slice(index, index + 2);
  const [hour = Number.NaN, minute = 0] = NUMBERS.has(word) ? [NUMBERS.get(word)] : word.split(":").map(Number);
  const twelveHour = half === "pm" || (half === "am" && hour <= 12);
  if (Number.isNaN(hour) || !(twelveHour || /\d:\d/.test(word))) return undefined;
  const value = (twelveHour ? (hour % 12) + (half === "pm" ? 12 : 0) : hour) + minute / 60;
  return { value, dimension: "clock", next: index + (twelveHour ? 2 : 1) };
}

function measureAt(words: readonly string[], index: number): Parsed<Quantity> {
  const implied = ONE_OF.has(words[index] ?? "") || (words[index] === "the" && words[index - 1] === "within");
  const amount = implied ? { value: 1, next: index + 1 } : numberAt(words, index);
  if (!amount) return undefined;
  let at = amount.next;
  while (at < amount.next + 2 && BEFORE_UNIT.has(words[at] ?? "")) at++;
  if (words[at] === "per" && words[at + 1] === "cent")
    return { value: amount.value, dimension: "percent", next: at + 2 };
  const unit = UNITS.get(words[at] ?? "");
  if (implied && (!unit || unit.dimension === "count" || /^(second|.)$/.test(words[at] ?? ""))) return undefined;
  if (!unit) return words[index] === "half" ? undefined : { ...amount, dimension: "count" };
  const andAHalf = words.slice(at + 1, at + 4).join(" ") === "and a half";
  const value = (amount.value + (andAHalf ? 0.5 : 0)) * unit.size;
  return { value, dimension: unit.dimension, next: afterRate(words, at + (andAHalf ? 4 : 1)) };
}

/** The period of a rate, as in "km/h" or "litres a day", is not a second quantity. */
function afterRate(words: readonly string[], index: number): number {
  const isRate =
    /^(\/|per|a|an|each)$/.test(words[index] ?? "") && UNITS.get(words[index + 1] ?? "")?.dimension === "time";
  return isRate ? index + 2 : index;
}

/** Reads "1,500", "10 k", "twenty four", "two and a half" or "two hundred and fifty thousand". */
function numberAt(words: readonly string[], index: number): Parsed<{ value: number }> {
  let [total, group, at] = [0, 0, index];
  for (; at < index + LONGEST_NUMBER; at++) {
    const word = words[at] ?? "";
    const afterMultiplier = at > index && (MULTIPLIERS.has(words[at - 1] ?? "") || words[at - 1] === "and");
    const digits = /^\d[\d,]*(\.\d+)?$/.test(word) ? Number(word.replaceAll(",", "")) : undefined;
    const number = at === index ? (digits ?? NUMBERS.get(word)) : NUMBERS.get(word);
    const multiplier = MULTIPLIERS.get(word);
    const endsTens = number !== undefined && number < 10 && (NUMBERS.get(words[at - 1] ?? "") ?? 0) >= 20;
    if (number !== undefined && (at === index || afterMultiplier || endsTens)) group += number;
    else if (multiplier && multiplier <= 100) group = (group || 1) * multiplier;
    else if (multiplier) [total, group] = [total + (group || 1) * multiplier, 0];
    else if (at > index && words.slice(at, at + 3).join(" ") === "and a half") [group, at] = [group + 0.5, at + 2];
    else if (!(word === "and" && afterMultiplier && NUMBERS.has(words[at + 1] ?? ""))) break;
  }
  return at > index ? { value: total + group, next: at } : undefined;
}

function boundBefore(words: readonly string[], index: number): Quantity["bound"] {
  if (/^(over|beyond|exceed(s|ed|ing)?)$/.test(words[index - 1] ?? "")) return "over";
  if (/^(under|within)$/.test(words[index - 1] ?? "")) return "under";
  const near = words.slice(Math.max(index - 3, 0), index);
  if (near.some((word) => /^(max|maximum|limit|limited|cap|capped|ceiling)$/.test(word))) return "under";
  return near.includes("minimum") ? "over" : undefined;
}

function boundAfter(words: readonly string[], index: number): Quantity["bound"] {
  const phrase = words.slice(index, index + 2).join(" ");
  if (/^(or|and) (more|over|older|higher|longer|greater)$/.test(phrase)) return "over";
  return /^(or|and) (less|under|younger|lower|fewer)$/.test(phrase) ? "under" : undefined;
}
