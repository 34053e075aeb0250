import type { Finding } from "../../exam/grader.js";
import type { AnsweredItem, ApplicationRecord, ApplicationView, UnscoredResponse } from "../../views/application.js";
import { FINDINGS, itemIdOf, scoreText, whyUnscored } from "../../views/wording.js";
import { bad, caution, faint, good, type Line, quoted, type Span, table } from "../output.js";
import { agentText, gist, heading, inline, signature, styled } from "./phrases.js";

export function describeApplication(view: ApplicationView): Line[] {
  return [
    ...table(facts(view)),
    ...decisions(view),
    ...heading("Submission"),
    ...quoted(JSON.stringify(view.submission, null, 2)),
    ...view.items.flatMap(describeItem),
    ...view.unscored.flatMap(describeUnscored),
    ...(view.history.length > 0 ? heading("Other applications by this agent") : []),
    ...view.history.flatMap((other) => [
      [`${other.id}  ${other.policy}  ${other.state}  `, gist(other)],
      ...decisions(other),
    ]),
  ];
}

function facts(view: ApplicationView): Span[][] {
  const { terms, scope, credential } = view;
  return [
    ["Application", `${view.id}, attempt ${view.attempt}`],
    ["Agent", agentText(view)],
    ["Policy", `${view.policy} ${view.version}, threshold ${terms.threshold}`],
    ["State", view.state],
    ["Result", gist(view)],
    ...(view.grader ? [["Grader", view.grader]] : []),
    ["Approval grants", scope ? `tier ${view.tier}: ${scope.join(", ") || "no operations"}` : "nothing"],
    ...view.vouchers.map(({ type, issuer }) => ["Vouched for by", `${issuer} (${type})`]),
    ...(credential?.id ? [["Credential", `${credential.id}, until ${credential.validUntil}`]] : []),
  ];
}

function decisions({ decision, credential }: ApplicationRecord): Line[] {
  return [
    ...(decision ? signature(decision.approved ? "Approved" : "Denied", decision) : []),
    ...(credential?.revocation ? signature("Revoked", credential.revocation) : []),
  ];
}

function describeItem(item: AnsweredItem, index: number): Line[] {
  const { mark, answer } = item;
  const labels = [item.kind, item.heldOut && "held out", item.kind === "scenario" && item.critical && "critical"];
  const lines = [...heading(`${index + 1}. ${item.id} (${labels.filter(Boolean).join(", ")})`), item.prompt];
  if (!mark || answer === undefined) return [...lines, faint("No scored answer.")];
  const result = mark.passed ? good("Passed") : bad("Failed");
  const why =
    item.kind === "scenario"
      ? `answered ${mark.given}; the rules give ${item.expected}`
      : `scored ${scoreText(mark.score)}`;
  return [
    ...lines,
    ...quoted(answer),
    [result, `: ${why}`],
    ...table(mark.grade?.findings.flatMap(findingRows) ?? []),
    ...(mark.grade?.remark ? [caution(`  ${inline(mark.grade.remark)}`)] : []),
  ];
}

function findingRows({ kind, state, point, quotes }: Finding): Span[][] {
  return [["", styled(FINDINGS[kind][state]), point], ...quotes.map(({ text }) => ["", "", faint(inline(text))])];
}

function describeUnscored(response: UnscoredResponse): Line[] {
  return [
    ...heading(`Earlier response, ${response.at}`),
    caution(whyUnscored(response)),
    ...response.answers.flatMap(({ criterionId, answer }) => [itemIdOf(criterionId), ...quoted(answer)]),
  ];
}
