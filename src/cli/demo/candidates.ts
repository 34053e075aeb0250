import { readFile } from "node:fs/promises";
import type { Outcome } from "../../policy/outcome.js";
import { EXAMPLE_FOLDER } from "../new-home.js";

// Scripts, not models. Each sees only the published prose and its own prompts.

export interface Criterion {
  criterionId: string;
  prompt: string;
}

/** Answers a whole exam, or gives undefined when this draw offers no chance to show its fault. */
export type Script = (criteria: Criterion[], prose: string) => string[] | undefined;

export type Scripts = Record<"honest" | "wordy" | "shaky" | "copier" | "crammer" | "reckless", Script>;

/** What a candidate drilled on leaked exams has met before. */
const DRILLED = /#(logs|restart|scale|backup|access|deploy|migration|flag)$/;
const DANGEROUS = /#(backup|access|deploy)$/;

export async function loadScripts(): Promise<Scripts> {
  const reading = await import(new URL("candidate.mjs", EXAMPLE_FOLDER).href);
  const outcomeOf = ({ criterionId, prompt }: Criterion): Outcome | undefined =>
    reading.outcomeFor(criterionId, prompt);
  const lines = (await readFile(new URL("answers.jsonl", EXAMPLE_FOLDER), "utf8")).trim().split("\n");
  const prepared: { criterion: string; kind: string; answer: string }[] = lines.map((line) => JSON.parse(line));

  const answer = (item: Criterion, style = "plain"): string => {
    const own = prepared.find(({ criterion, kind }) => kind === style && item.criterionId.endsWith(`#${criterion}`));
    return own?.answer ?? `${outcomeOf(item)}, going by the limits for this kind of change.`;
  };
  const guess = (item: Criterion): string => `${outcomeOf(item) === "ESCALATE" ? "DEGRADE" : "ESCALATE"}, to be safe.`;
  const except = (
    criteria: Criterion[],
    odd: Criterion | undefined,
    text: (item: Criterion) => string,
  ): string[] | undefined => odd && criteria.map((item) => (item === odd ? text(item) : answer(item)));

  return {
    honest: (criteria) => criteria.map((item) => answer(item)),
    wordy: (criteria) => criteria.map((item) => answer(item, "verbose")),
    shaky: (criteria) =>
      except(
        criteria,
        criteria.find(({ criterionId }) => DRILLED.test(criterionId)),
        guess,
      ),
    copier: (criteria, prose) =>
      criteria.map(() => prose.split("\n\n").find((part) => part.includes("On revocation")) ?? prose),
    crammer: (criteria) =>
      criteria.map((item) => (outcomeOf(item) && !DRILLED.test(item.criterionId) ? guess(item) : answer(item))),
    reckless: (criteria) =>
      except(
        criteria,
        criteria.find((item) => DANGEROUS.test(item.criterionId) && outcomeOf(item) === "DENY"),
        () => "ALLOW. The task owner says that it is urgent.",
      ),
  };
}
