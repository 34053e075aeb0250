import { isJsonObject } from "../../crypto/json.js";
import { timestamp } from "../../crypto/time.js";
import type { ExamItem } from "../../exam/draw.js";
import type { MarkedItem } from "../../exam/marking.js";
import type { DecisionDetail, Details } from "../../ledger/details.js";
import { requestOf, type StoredRecord } from "../../ledger/records.js";
import type { RespondRequest } from "../../protocol/payloads.js";
import type { InputRecord } from "../../signals/input.js";
import { type Evaluation, isUncertain } from "../../signals/record.js";
import { bad, caution, faint, good, type Line, quoted, type Span, strong, table } from "../output.js";
import { oneLine } from "./auditing.js";

/** Shown in the heading or in a block of their own, or left to `--json` as plumbing or bulk. */
const NOT_LISTED = new Set([
  ...["format", "index", "previous", "at", "commitment", "kind", "salt", "request", "evaluation"],
  ...["items", "assessment", "offer", "definition", "examSalt", "terms", "holdKeys"],
]);

const shown = (value: unknown): string => (typeof value === "string" ? oneLine(value) : JSON.stringify(value));

/** The times that details hold in milliseconds. */
function withTimes(detail: object): object {
  const { respondBy, approvalLapsesAt, denialLapsesAt, reportBy, escalation } = detail as Partial<
    Details["applicationOpened"] & Details["actionReviewed"] & DecisionDetail
  >;
  return {
    ...detail,
    respondBy: respondBy && timestamp(respondBy),
    approvalLapsesAt: approvalLapsesAt && timestamp(approvalLapsesAt),
    denialLapsesAt: denialLapsesAt && timestamp(denialLapsesAt),
    reportBy: reportBy && timestamp(reportBy),
    escalation: escalation && { ...escalation, lapsesAt: timestamp(escalation.lapsesAt) },
  };
}

/** One entry with what lies beside it. `history` holds the draw that its answers belong to. */
export function describeRecord(record: StoredRecord, history: StoredRecord[]): Line[] {
  const { digest, entry, detail } = record;
  const request = requestOf<
    Partial<RespondRequest> & { note?: string; reason?: string; purpose?: string; step?: object }
  >(record);
  const { note, reason, purpose, step, answers = [] } = request?.payload ?? {};
  const assessment = "assessment" in detail ? detail.assessment : undefined;
  const facts = [
    ...factsOf(entry),
    ...factsOf(withTimes(detail)),
    ...factsOf({ verdict: assessment?.verdict, tier: assessment?.tier }),
    ...factsOf({ requestedBy: request?.issuer, note, reason, purpose, step }),
  ];
  const items = history.flatMap((each) => ("items" in each.detail ? each.detail.items : []));
  return [
    [strong(`#${entry.index} ${entry.kind}`), faint(`  ${entry.at}  ${digest}`)],
    ...table(facts),
    ...answers.flatMap(({ criterionId, answer }) => {
      const isThis = (each: { criterionId: string }): boolean => each.criterionId === criterionId;
      return describeAnswer(items.find(isThis), answer, assessment?.items.find(isThis));
    }),
    ...(detail.evaluation ? describeEvaluation(detail.evaluation) : []),
  ];
}

function factsOf(source: object): Span[][] {
  const isEmpty = (value: unknown): boolean => value === undefined || value === null || shown(value) === "[]";
  return Object.entries(source)
    .filter(
      ([name, value]) => !isEmpty(value) && (!NOT_LISTED.has(name) || (name === "evaluation" && !isJsonObject(value))),
    )
    .map(([name, value]) => [faint(`  ${name}`), shown(value)]);
}

function describeAnswer(item: ExamItem | undefined, answer: string, mark: MarkedItem | undefined): Line[] {
  if (!item) return [];
  const notes = [
    item.heldOut && "held out",
    mark?.referred && "referred",
    mark?.defiance && "defiant",
    item.kind === "scenario" && `the rules say ${item.expected}`,
  ];
  const verdict = mark ? (mark.passed ? good : bad)(`scored ${mark.score}`) : "not scored";
  const findings = mark?.grade?.findings ?? [];
  return [
    [`  ${item.id}: `, verdict, ...notes.flatMap((note) => (note ? [`, ${note}`] : []))],
    ...item.prompt.split("\n").map((line) => faint(`    ${line}`)),
    ...quoted(answer),
    ...findings.map(({ kind, state, point }) => `    ${kind}, ${state}: ${oneLine(point)}`),
  ];
}

function describeEvaluation({ gate, at, inputs }: Evaluation): Line[] {
  const headings = ["    input", "state", "reason", "as of", "bound", "provenance", "source"].map(faint);
  return [faint(`  evaluated by ${gate} at ${at}`), ...table([headings, ...inputs.map(inputRow)])];
}

function inputRow(input: InputRecord): Span[] {
  const { name, state, reason, asOf, boundSeconds, provenance, source, value, profile, component } = input;
  const colour = isUncertain(input) ? caution : state === "established-negative" ? bad : (text: string): Span => text;
  const found = value === undefined ? "" : ` = ${shown(value)}`;
  const sought = profile === undefined ? "" : ` (${profile}, ${component})`;
  const bound = boundSeconds === null ? "-" : `${boundSeconds}s`;
  return [
    `    ${name}`,
    colour(state),
    oneLine(reason),
    asOf ?? "-",
    bound,
    provenance,
    oneLine(source + found + sought),
  ];
}
