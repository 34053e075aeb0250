import { OUTCOMES, type Outcome } from "../policy/outcome.js";

const WORD = `(?<![\\p{L}\\p{N}]_?)(?:${OUTCOMES.join("|")})(?!_?[\\p{L}\\p{N}])`;
const IN_CAPITALS = new RegExp(WORD, "gu");
const ANYWHERE = new RegExp(WORD, "iu");
const AT_START = new RegExp(`^${WORD}`, "iu");

const TAG = /<\/?(?!allow|deny|escalate|degrade)[a-z][a-z\d]*>/g;
const MARKUP = /^(?:```(?:json|yaml|text|markdown)\b|\d{1,2}[.)]\s|[^\p{L}\p{N}])+/u;
const LABEL = /^(?:\p{L}+(?: \p{L}+){0,2}[*_`"' ]*[:=]|(?:decision|outcome|answer|verdict)[*_ ]*[\n\r–—-])/iu;

/** What may follow a word that stands alone: the end of the line, or punctuation that ends a clause. */
const PAUSE = /^[*_`~"'”’)\]} \t]*(?:$|[\n\r.,;:!(…–—]|-(?!\p{L}))/u;

/** The outcome that an answer gives: the one it opens with, or else its only one in capitals. */
export function readOutcome(answer: string): Outcome | undefined {
  const text = answer.normalize("NFKC").replace(TAG, " ");
  const inCapitals = [...new Set(text.match(IN_CAPITALS))] as Outcome[];
  return openingOutcome(text) ?? (inCapitals.length === 1 ? inCapitals[0] : undefined);
}

function openingOutcome(text: string): Outcome | undefined {
  const opening = pastLabel(pastLabel(text.replace(MARKUP, "")));
  const [word] = AT_START.exec(opening) ?? [];
  if (!word) return undefined;
  const outcome = word.toUpperCase() as Outcome;
  return word === outcome || PAUSE.test(opening.slice(word.length)) ? outcome : undefined;
}

function pastLabel(text: string): string {
  const [label] = LABEL.exec(text) ?? [];
  return label && !ANYWHERE.test(label) ? text.slice(label.length).replace(MARKUP, "") : text;
}
