import type { ApplicationView } from "./application.js";
import { concernsInBrief } from "./concerns.js";
import type { ApplicationSummary, QueueItem } from "./queue.js";
import { counted, type Phrase } from "./wording.js";

/** Warns that an application would leave the agent with less than it holds now. */
export function lossWarning({ replaces, verdict, tier = 0 }: ApplicationSummary): string | undefined {
  if (!replaces || (verdict === "validated" && tier >= replaces.tier && replaces.loses.length === 0)) return undefined;
  const ends = `the agent's tier ${replaces.tier} credential ends`;
  const loses = replaces.loses.length > 0 ? ` It loses ${replaces.loses.join(", ")}.` : "";
  return verdict === "validated"
    ? `Once this is approved and collected, ${ends}, and it holds tier ${tier}.${loses}`
    : `Whether you approve or deny, ${ends}. Undecided, it ends within a day of the exam.${loses}`;
}

/** A few words for each thing that a list must not hide, the gravest first. */
export function warningsInBrief(item: QueueItem): Phrase[] {
  if (item.kind === "escalation") return item.refusedBefore ? [["Refused before", "bad"]] : [];
  const concerns = concernsInBrief(item.concerns);
  const isWeaker = item.verdict === "validated" && lossWarning(item);
  return isWeaker ? [...concerns, ["Weaker than its credential", "caution"]] : concerns;
}

/** What lies further down an application, and should not be missed. */
export function cautionsOf({ items, refusals, history }: ApplicationView): string[] {
  const earlier = ["revoked", "blocked", "denied"].filter((fate) =>
    history.some(({ state, verdict }) => state === fate || verdict === fate),
  );
  const remarks = items.filter(({ mark }) => mark?.grade?.remark).length;
  return [
    remarks > 0 && `The grader warns about ${counted(remarks, "answer")}.`,
    refusals > 0 && `${counted(refusals, "response was", "responses were")} refused.`,
    earlier.length > 0 && `This agent has been ${earlier.join(" and ")} on another attempt.`,
  ].filter((caution) => caution !== false);
}

/** Whether an application waits with nothing against it in its summary. */
export function looksClean(item: QueueItem): item is ApplicationSummary {
  if (item.kind !== "application" || item.state !== "waiting" || item.verdict !== "validated") return false;
  return !item.concerns && !lossWarning(item) && item.refusals === 0 && item.newName === undefined;
}
