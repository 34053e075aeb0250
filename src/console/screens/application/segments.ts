import type { Finding } from "../../../exam/grader.js";
import { FINDINGS, type Tone } from "../../../views/wording.js";

export interface Segment {
  text: string;
  /** Absent where no finding quotes the text. */
  tone?: Tone;
  /** The numbers, from 1, of the findings whose quote ends here. */
  ends: number[];
}

/** Cuts an answer wherever a quote begins or ends. The pieces always join up to the whole answer. */
export function segmentsOf(answer: string, findings: readonly Finding[]): Segment[] {
  const quotes = findings.flatMap(({ kind, state, quotes }, i) =>
    quotes.map((quote) => ({ ...quote, number: i + 1, tone: FINDINGS[kind][state][1] })),
  );
  const inside = quotes.flatMap(({ start, end }) => [start, end]).filter((cut) => cut > 0 && cut < answer.length);
  const cuts = [...new Set([0, ...inside, answer.length])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, i) => {
    const start = cuts[i] as number;
    const over = quotes.filter((quote) => quote.start <= start && end <= quote.end);
    return {
      text: answer.slice(start, end),
      // Where quotes overlap, a bad one must not hide under a good one.
      tone: (over.find(({ tone }) => tone === "bad") ?? over[0])?.tone,
      ends: [...new Set(over.filter((quote) => quote.end === end).map(({ number }) => number))],
    };
  });
}
