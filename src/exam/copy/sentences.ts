import type { Run } from "./runs.js";

/** How many of one sentence's letters an answer took. */
export interface Taking {
  taken: number;
  length: number;
}

const SENTENCE_END = new RegExp(
  [
    /[.!?][\p{Pe}\p{Pf}"'*_]*\s+(?![\s\p{Ll}])/u, // but not "e.g. this"
    /(?![.!?])\p{Sentence_Terminal}/u, // the full stops of other scripts
    / (?<=[\p{sc=Thai}\p{sc=Lao}]{40} )/u, // these end a sentence with only a space
    /\n[ \t]*(?:\r?\n|[-*+•#|]|\d{1,3}[.)]\s)/u, // a blank line, list item, heading or table row
  ]
    .map(({ source }) => source)
    .join("|"),
  "gu",
);

/** Splits the source once. The tally says what an answer's runs take from each sentence, counting no letter twice. */
export function createSentenceTally(source: string, offsets: readonly number[]): (runs: readonly Run[]) => Taking[] {
  const ends = Array.from(source.matchAll(SENTENCE_END), (match) => match.index);
  const lengths = new Array<number>(ends.length + 1).fill(0);
  let current = 0;
  const sentenceOf = Int32Array.from(offsets, (offset) => {
    while (offset > (ends[current] ?? Number.POSITIVE_INFINITY)) current++;
    lengths[current] = (lengths[current] ?? 0) + 1;
    return current;
  });

  return (runs) => {
    const takings = new Map<number, Taking>();
    let counted = 0;
    for (const { inSource, length } of runs.toSorted((a, b) => a.inSource - b.inSource)) {
      for (counted = Math.max(counted, inSource); counted < inSource + length; counted++) {
        const sentence = sentenceOf[counted] ?? 0;
        const taking = takings.get(sentence);
        if (taking) taking.taken++;
        else takings.set(sentence, { taken: 1, length: lengths[sentence] ?? 1 });
      }
    }
    return [...takings.values()];
  };
}
