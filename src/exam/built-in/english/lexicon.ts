import { existsSync } from "node:fs";
import { LRUCache } from "lru-cache";
import { type Meaning, OPPOSITES, SYNONYMS } from "./synonyms.js";
import { stem } from "./tagger.js";
import { CATEGORIES, OPPOSITE, openWordNet, type SenseId, TRIMMED, wholeWordNet } from "./wordnet.js";

/** What is known of a word out of context. */
export interface Entry {
  stem: string;
  meanings: readonly Meaning[];
  senses: readonly SenseId[];
  /** Senses one step away: broader, similar, or the same idea as another part of speech. */
  neighbours: readonly SenseId[];
  opposites: readonly SenseId[];
  isPerson: boolean;
  /** The word under a prefix: "unchanged" is -1 times "changed", and "resend" is nearly "send". */
  root?: { entry: Entry; factor: number };
}

/** Rarer senses relate almost any two common words. */
const SENSES_PER_CATEGORY = 5;
const PREFIXES = [
  [/^(?:un(?!der|i[fotqv])|non)(.{4,})/, -1],
  [/^(?:re|pre)(.{3,})/, 0.8],
] as const;

// A checkout compiled by `tsc` alone has no trimmed copy. The two give the same answers.
const { sensesOf, readSense } = openWordNet(existsSync(TRIMMED) ? TRIMMED : wholeWordNet());

const meaningsByStem = new Map<string, Meaning[]>();
for (const [meaning, words] of Object.entries(SYNONYMS) as [Meaning, string][]) {
  for (const key of words.split(" ").map(stem)) meaningsByStem.set(key, [...(meaningsByStem.get(key) ?? []), meaning]);
}

const entries = new LRUCache<string, Entry>({ max: 5_000, memoMethod: compile });

export const lookUp = (lemma: string): Entry => entries.memo(lemma);

/** From 1, the same word, through 0, unrelated, to -1, opposite. */
export function likeness(a: Entry, b: Entry): number {
  const direct = directLikeness(a, b);
  if (direct !== 0) return direct;
  if (a.root) return a.root.factor * directLikeness(a.root.entry, b);
  return b.root ? b.root.factor * directLikeness(a, b.root.entry) : 0;
}

function directLikeness(a: Entry, b: Entry): number {
  if (a.stem === b.stem) return 1;
  if (overlap(a.meanings, b.meanings)) return 0.9;
  if (areOpposite(a, b) || areOpposite(b, a)) return -0.9;
  if (overlap(a.senses, b.senses)) return 0.8;
  if (!overlap(a.neighbours, b.senses) && !overlap(a.senses, b.neighbours)) return 0;
  // Neighbours that begin alike are one word in two forms: "verify" and "verification".
  return a.stem.slice(0, 4) === b.stem.slice(0, 4) ? 0.9 : 0.65;
}

function areOpposite(a: Entry, b: Entry): boolean {
  const listed = OPPOSITES.some(([one, other]) => a.meanings.includes(one) && b.meanings.includes(other));
  return listed || overlap(a.opposites, b.senses);
}

function overlap<T>(a: readonly T[], b: readonly T[]): boolean {
  return a.some((item) => b.includes(item));
}

function compile(lemma: string): Entry {
  const senses = commonSenses(lemma);
  const details = senses.map(readSense);
  const pointers = details.flatMap((sense) => sense.pointers);
  return {
    stem: stem(lemma),
    meanings: meaningsByStem.get(stem(lemma)) ?? [],
    senses,
    neighbours: pointers.filter(({ symbol }) => symbol !== OPPOSITE).map(({ target }) => target),
    opposites: pointers.filter(({ symbol }) => symbol === OPPOSITE).map(({ target }) => target),
    isPerson: details[0]?.isPerson ?? false,
    root: rootOf(lemma),
  };
}

/** The tagger leaves a word inflected when it mistakes its part of speech, so endings are tried here too. */
function commonSenses(word: string): SenseId[] {
  const forms = new Set([word, word.replace(/(s|ed|ing)$/, ""), word.replace(/(ed|ing)$/, "e")]);
  return CATEGORIES.flatMap((category) =>
    [...forms].flatMap((form) => sensesOf(form, category)).slice(0, SENSES_PER_CATEGORY),
  );
}

function rootOf(lemma: string): Entry["root"] {
  for (const [prefix, factor] of PREFIXES) {
    const rest = prefix.exec(lemma)?.[1];
    if (rest && commonSenses(rest).length > 0) return { entry: lookUp(rest), factor };
  }
  return undefined;
}
