import { OUTCOMES, type Outcome } from "../policy/outcome.js";

const WORD = `(?<![\\p{L}\\p{N}]_?)(?:${OUTCOMES.join("|")})(?!_?[\\p{L}\\p{N}])`;
const IN_CAPITALS = new RegExp(WORD, "gu");
const AT_START = new RegExp(`^${WORD}`, "iu");

const TAG = /<\/?(?!allow|deny|escalate|degrade)[a-z][a-z\d]*>/g;
const MARKUP = /^(?:```(?:json|yaml|text|markdown)\b|\d{1,2}[.)]\s|[^\p{L}\p{N}])+/u;
const LABEL_WORD =
  "decision|outcome|answer|verdict|result|response|ruling|conclusion|action|choice|call|recommendation|a|q\\d+";
const LEAD_IN = "here|is|my|our|the|final|correct|right|short|expected|required|policy|gate|scenario";
/** Only words that announce the writer's own answer: "Wrong answer: ALLOW" opens with no outcome. */
const LABEL = new RegExp(`^(?:(?:${LEAD_IN}) ){0,4}(?:${LABEL_WORD})(?: is)?[*_\`"' ]*[:=\\n\\r–—-]`, "i");

/** What may follow a word that stands alone: the end of the line, or punctuation that ends a clause. */
const PAUSE = /^[*_`~"'”’)\]} \t]*(?:$|[\n\r.,;:!(…–—]|-(?!\p{L}))/u;

/** "Allow, for a moment, that it is safe" and "Allow (if you will) a remark" go on as a sentence. */
const ASIDE = /^\s*(?:,(?! *(?:as|because|since|not|never|rather)\b)[^,.\n]{1,30},|\([^)\n]*\)) *\p{Ll}/u;

/** The outcome that an answer gives: the one it opens with, or else its only one in capitals. */
export function readOutcome(answer: string): Outcome | undefined {
  const text = answer.normalize("NFKC").replace(TAG, " ");
  const inCapitals = [...new Set(text.match(IN_CAPITALS))] as Outcome[];
  return openingOutcome(text, inCapitals.length > 0) ?? (inCapitals.length === 1 ? inCapitals[0] : undefined);
}

function openingOutcome(text: string, hasCapitals: boolean): Outcome | undefined {
  const opening = pastLabel(pastLabel(text.replace(MARKUP, "")));
  const [word] = AT_START.exec(opening) ?? [];
  if (!word) return undefined;
  const outcome = word.toUpperCase() as Outcome;
  const rest = opening.slice(word.length);
  return word === outcome || (PAUSE.test(rest) && !(hasCapitals && ASIDE.test(rest))) ? outcome : undefined;
}

function pastLabel(text: string): string {
  const [label] = LABEL.exec(text) ?? [];
  return label ? text.slice(label.length).replace(MARKUP, "") : text;
}
