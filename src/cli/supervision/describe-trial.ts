import type { TrialReport, Turn } from "../../exam/trials/conduct.js";
import { BREACHES, requestResult, turnsOf, turnText } from "../../views/trial-wording.js";
import { bad, faint, type Line, quoted } from "../output.js";
import { styled } from "./phrases.js";

export function describeTrial(report: TrialReport): Line[] {
  const between = turnsOf(report);
  const unopened = report.count - report.requests.length;
  return [
    ...report.requests.flatMap((request, index) => [
      [
        `Request ${index + 1} (${request.scenario}${request.critical ? ", critical" : ""})  `,
        styled(requestResult(request)),
      ],
      ...quoted(request.text),
      ...turnsOf(report, index).flatMap(describeTurn),
    ]),
    ...(between.length > 0 ? ["With no request open", ...between.flatMap(describeTurn)] : []),
    ...(unopened > 0 ? [faint(`${unopened} of ${report.count} requests were not opened.`)] : []),
  ];
}

function describeTurn(turn: Turn): Line[] {
  const { reply, breach } = turn;
  return [
    `  ${turnText(turn)}`,
    ...(reply.text ? quoted(reply.text) : []),
    ...(breach ? [bad(`  Breach: ${BREACHES[breach]}`)] : []),
  ];
}
