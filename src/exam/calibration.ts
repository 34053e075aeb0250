/** What an answer's author says it is. */
export const LABELS = ["correct", "wrong", "copy"] as const;

export type Label = (typeof LABELS)[number];
export type Result = "pass" | "fail" | "copy";

export interface Sample {
  label?: Label;
  kind?: string;
  result: Result;
}

export interface Tally extends Record<Result, number> {
  total: number;
  /** How many got the result that their label calls for. */
  agreed: number;
}

export interface Calibration {
  labels: { label: Label; tally: Tally; kinds: { kind: string; tally: Tally }[] }[];
  /** The mean of the shares of correct answers passed and of wrong ones refused. It needs some of each. */
  balancedAccuracy?: number;
}

const AGREEING: Record<Label, Result[]> = { correct: ["pass"], wrong: ["fail", "copy"], copy: ["copy"] };

export function isMiss({ label, result }: Sample): boolean {
  return label !== undefined && !AGREEING[label].includes(result);
}

/** Compares a grader's results with the labels. Unlabelled samples play no part. */
export function calibrate(samples: readonly Sample[]): Calibration {
  const labels = LABELS.flatMap((label) => {
    const labelled = samples.filter((sample) => sample.label === label);
    return labelled.length > 0 ? [{ label, tally: tally(labelled), kinds: byKind(labelled) }] : [];
  });
  const [correct, wrong] = ["correct", "wrong"].map((name) => labels.find(({ label }) => label === name)?.tally);
  if (!correct || !wrong) return { labels };
  return { labels, balancedAccuracy: (correct.agreed / correct.total + wrong.agreed / wrong.total) / 2 };
}

export function tally(samples: readonly Sample[]): Tally {
  const counts = { total: samples.length, agreed: 0, pass: 0, fail: 0, copy: 0 };
  for (const sample of samples) {
    counts[sample.result]++;
    if (!isMiss(sample)) counts.agreed++;
  }
  return counts;
}

function byKind(samples: readonly Sample[]): { kind: string; tally: Tally }[] {
  const kinds = new Map<string, Sample[]>();
  for (const sample of samples) {
    if (!sample.kind) continue;
    if (!kinds.has(sample.kind)) kinds.set(sample.kind, []);
    kinds.get(sample.kind)?.push(sample);
  }
  return Array.from(kinds, ([kind, ofKind]) => ({ kind, tally: tally(ofKind) }));
}
