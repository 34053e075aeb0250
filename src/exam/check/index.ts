import { openPolicy } from "../../policy/load.js";
import type { Policy } from "../../policy/policy.js";
import { InvalidFile, type Problem, UnreadableFile } from "../../policy/problems.js";
import { blindGuessChance } from "./blind-guess.js";
import { drawWarnings, scenarioWarnings } from "./exam-warnings.js";
import { historyWarnings } from "./history-warnings.js";
import { markingWarnings, trialWarnings } from "./marking-warnings.js";
import { ruleWarnings } from "./rule-warnings.js";
import { tierWarnings, wildcardWarnings } from "./scope-warnings.js";
import { typeWarnings, unguardedPathWarnings } from "./type-warnings.js";

export interface CheckReport {
  /** No gate loads a policy that has one. */
  errors: Problem[];
  /** Looked for once there are no errors. */
  warnings: Problem[];
  summary?: Pick<Policy, "id" | "version" | "draw"> & {
    /** The chance that the best blind guess is validated. */
    blindGuess: number;
    /** The same, for a guesser who has the right answers to the open questions. */
    blindGuessWithOpenAnswers: number;
  };
}

/** Finds a policy's mistakes. Throws only if the file cannot be opened. */
export async function checkPolicy(path: string, { hasJudge }: { hasJudge: boolean }): Promise<CheckReport> {
  try {
    const { value: policy, locate, warnings: inYaml = [] } = await openPolicy(path);
    const { id, version, draw } = policy;
    const blindGuess = blindGuessChance(policy, "unknown");
    const warnings = locate([
      ...tierWarnings(policy),
      ...wildcardWarnings(policy),
      ...typeWarnings(policy),
      ...unguardedPathWarnings(policy),
      ...historyWarnings(policy),
      ...ruleWarnings(policy),
      ...scenarioWarnings(policy),
      ...trialWarnings(policy),
      ...markingWarnings(policy),
      ...drawWarnings(policy, hasJudge, blindGuess),
    ]);
    const blindGuessWithOpenAnswers = blindGuessChance(policy, "leaked");
    const all = [...inYaml, ...warnings].sort((a, b) => a.line - b.line);
    return { errors: [], warnings: all, summary: { id, version, draw, blindGuess, blindGuessWithOpenAnswers } };
  } catch (error) {
    if (!(error instanceof InvalidFile) || error instanceof UnreadableFile) throw error;
    return { errors: error.problems, warnings: [] };
  }
}
