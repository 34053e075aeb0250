import type { Stage, StageResult } from "../evidence/entries.js";

/** What has been reported of one action, stage by stage. A stage that nobody reported on is null. */
export interface ReportedResults extends Record<Stage, StageResult | null> {
  /** Whether the action took effect. Neither a grant, nor its redemption, nor silence says that it did. */
  effect: StageResult;
}

export function resultsOf(reports: readonly { stage: Stage; result: StageResult }[]): ReportedResults {
  const resultOf = (stage: Stage): StageResult | null => {
    const results = reports.filter((report) => report.stage === stage).map(({ result }) => result);
    if (results.length === 0) return null;
    // Only an observation settles an unknown result, and reporters who disagree settle nothing.
    const [agreed, other] = new Set(results.filter((result) => stage !== "observation" || result !== "unknown"));
    return agreed && !other ? agreed : "unknown";
  };
  const [execution, observation] = [resultOf("execution"), resultOf("observation")];
  return {
    enforcement: resultOf("enforcement"),
    execution,
    observation,
    effect: observation ?? execution ?? "unknown",
  };
}
