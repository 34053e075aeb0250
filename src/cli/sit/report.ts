import type { AnsweredItem } from "../../views/application.js";
import { bad, type Line, quoted, strong, table } from "../output.js";
import { describeItem } from "../supervision/describe-application.js";
import { resultOf } from "../supervision/phrases.js";
import type { Run } from "./rehearsal.js";
import type { Sitting } from "./sitting.js";

/** How many of its last messages are shown of a model that did not finish. */
const LAST_MESSAGES = 4;

export interface ItemRate extends Pick<AnsweredItem, "id" | "kind"> {
  /** How often it was marked. */
  drawn: number;
  passed: number;
  referred: number;
}

export interface Rehearsal {
  validated: number;
  /** The hardest first. */
  items: ItemRate[];
  runs: Run[];
}

export function summarise(runs: Run[]): Rehearsal {
  const rates = new Map<string, ItemRate>();
  for (const { id, kind, mark } of runs.flatMap(({ application }) => application?.items ?? [])) {
    if (!mark) continue;
    const rate = rates.get(id) ?? { id, kind, drawn: 0, passed: 0, referred: 0 };
    rate.drawn++;
    if (mark.passed) rate.passed++;
    if (mark.referred) rate.referred++;
    rates.set(id, rate);
  }
  const items = [...rates.values()].sort((a, b) => a.passed / a.drawn - b.passed / b.drawn || (a.id < b.id ? -1 : 1));
  return { validated: runs.filter(({ application }) => application?.verdict === "validated").length, items, runs };
}

export function describeRehearsal({ validated, items, runs }: Rehearsal): Line[] {
  const rows = items.map(({ id, kind, drawn, passed, referred }) => [id, kind, `${passed} of ${drawn}`, `${referred}`]);
  return [
    ...runs.flatMap(describeFailures),
    ...(rows.length > 0 ? table([["ITEM", "KIND", "PASSED", "REFERRED"], ...rows]) : []),
    strong(`Validated in ${validated} of ${runs.length} runs.`),
  ];
}

function describeFailures(run: Run, index: number): Line[] {
  const { application } = run;
  const title = strong(`Run ${index + 1}: `);
  if (!application || run.unfinished) return [[title, bad("no score")], ...describeUnfinished(run), ""];
  const failed = application.items.flatMap((item, place) =>
    application.concerns?.failed.includes(item.criterionId) ? describeItem(item, place) : [],
  );
  return failed.length > 0 ? [[title, resultOf(application)], ...failed, ""] : [];
}

export function describeUnfinished({ unfinished, transcript }: Sitting): Line[] {
  const last = transcript.slice(2).slice(-LAST_MESSAGES);
  return [
    `The model did not finish: ${unfinished}. It ended:`,
    ...last.flatMap((each) => quoted(JSON.stringify(each))),
  ];
}
