import { type Calibration, calibrate, isMiss, type Tally, tally } from "../exam/calibration.js";
import type { Finding } from "../exam/grader.js";
import type { QuestionResult } from "../exam/marking.js";
import { scoreText } from "../views/wording.js";
import type { Entry } from "./answers-file.js";
import { bad, caution, faint, good, type Line, quoted, type Span, strong, table } from "./output.js";

export type Graded = Entry & QuestionResult;

/** Explains each miss and each unlabelled answer, then sums up, so that the figures are what stays on the screen. */
export function describeGrading(graded: Graded[], heading: string): Line[] {
  const { total, pass, fail, copy } = tally(graded);
  const misses = graded.filter(isMiss);
  const unlabelled = graded.filter(({ label }) => !label);
  return [
    ...section("Answers with no label", unlabelled),
    ...section("Misses", misses),
    strong(heading),
    `${total} graded: ${pass} pass, ${fail} fail, ${copy} copy`,
    ...describeReferrals(graded),
    ...(unlabelled.length < total ? describeCalibration(calibrate(graded)) : [faint(LABEL_HINT)]),
  ];
}

const LABEL_HINT = 'To measure the grader, give each line a "label": correct, wrong or copy.';

/** Under strict marking, most answers that do not pass go to the supervisor. */
function describeReferrals(graded: Graded[]): Line[] {
  const referred = graded.filter((each) => "referred" in each);
  if (referred.length === 0) return [];
  const right = graded.filter(({ label }) => label === "correct");
  const rightReferred = referred.filter(({ label }) => label === "correct").length;
  return [
    `Of those that fail, ${referred.length} would be referred to the supervisor.`,
    ...(right.length > 0
      ? [
          `Of ${right.length} correct answers, ${rightReferred} would be referred and ${tally(right).fail - rightReferred} failed outright.`,
        ]
      : []),
  ];
}

function section(title: string, answers: Graded[]): Line[] {
  return answers.length > 0 ? [strong(`${title} (${answers.length})`), "", ...answers.flatMap(describeAnswer)] : [];
}

function describeAnswer(graded: Graded): Line[] {
  const { line, criterion, label, kind, result, score, answer } = graded;
  const labelled = label ? `, labelled ${label}${kind ? ` (${kind})` : ""}` : "";
  const outcome = "referred" in graded ? caution("referred") : (result === "pass" ? good : bad)(result);
  return [
    [strong(`Line ${line}`), `, ${criterion.trim()}: `, outcome, ` at ${scoreText(score)}${labelled}`],
    ...quoted(answer),
    ...describeReasons(graded),
    "",
  ];
}

function describeReasons(graded: Graded): Line[] {
  if (graded.result === "copy") {
    return [
      `  ${percent(graded.copy.share)} is the policy's text, such as ${JSON.stringify(graded.copy.passage.text)}`,
    ];
  }
  const { findings, remark } = graded.grade;
  return [...findings.flatMap(describeFinding), ...(remark ? [caution(`  ${remark}`)] : [])];
}

function describeFinding({ kind, point, state, quotes }: Finding): Line[] {
  if (kind === "rejects" && state === "missing") return [];
  const colour = (kind === "expects") === (state === "found") ? good : bad;
  return [
    [`  ${kind} `, colour(state.padEnd(13)), point],
    ...quotes.map(({ text }) => faint(`${" ".repeat(23)}${JSON.stringify(text)}`)),
  ];
}

function describeCalibration({ labels, balancedAccuracy }: Calibration): Line[] {
  const rows = labels.flatMap(({ label, tally, kinds }) => [
    row(strong(label), tally),
    ...kinds.map(({ kind, tally }) => row(`  ${kind.replace(/\s+/g, " ")}`, tally)),
  ]);
  const balance = balancedAccuracy?.toFixed(3) ?? "needs both correct and wrong answers";
  return [
    "",
    ...table([["Label and kind", "Answers", "Pass", "Fail", "Copy", "Accuracy"].map(faint), ...rows]),
    "",
    ["Balanced accuracy: ", strong(balance)],
  ];
}

function row(name: Span, { total, pass, fail, copy, agreed }: Tally): Span[] {
  return [name, ...[total, pass, fail, copy].map(String), percent(agreed / total)];
}

function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}
