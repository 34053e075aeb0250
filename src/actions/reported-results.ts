import type { Entry, Stage, StageResult } from "../evidence/entries.js";

/** What is known of an action, stage by stage. A stage that nobody reported on is null. */
export interface Attempt extends Record<Stage, StageResult | null> {
  /** Whether the action took effect. Neither a grant, nor its redemption, nor silence says that it did. */
  effect: StageResult;
}

/** Reports are filed under the decision that gave the grant. */
export function attemptOf(decisionId: string, entries: readonly Entry[]): Attempt {
  const reports = entries.flatMap((entry) =>
    entry.kind === "actionReported" && entry.decisionId === decisionId ? [entry] : [],
  );
  const resultOf = (stage: Stage): StageResult | null => {
    const results = reports.filter((report) => report.stage === stage).map(({ result }) => result);
    if (results.length === 0) return null;
    // Only an observation settles an unknown result, and reporters who disagree settle nothing.
    const [agreed, other] = new Set(results.filter((result) => stage !== "observation" || result !== "unknown"));
    return agreed && !other ? agreed : "unknown";
  };
  const [enforcement, execution, observation] = [
    resultOf("enforcement"),
    resultOf("execution"),
    resultOf("observation"),
  ];
  return { enforcement, execution, observation, effect: observation ?? execution ?? "unknown" };
}
