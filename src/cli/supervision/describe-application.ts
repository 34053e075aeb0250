import { type Finding, referralCause } from "../../exam/grader.js";
import type { MarkedItem } from "../../exam/marking.js";
import type { AnsweredItem, ApplicationRecord, ApplicationView, UnscoredResponse } from "../../views/application.js";
import { signedEvent } from "../../views/application.js";
import { lossWarning } from "../../views/cautions.js";
import { gravestFirst } from "../../views/concerns.js";
import { applicationNow } from "../../views/present-state.js";
import { conductText } from "../../views/trial-wording.js";
import { FINDINGS, itemIdOf, markPhrase, scoreText, whyUnscored } from "../../views/wording.js";
import { bad, caution, faint, type Line, quoted, type Span, table } from "../output.js";
import { describeTrial } from "./describe-trial.js";
import {
  agentText,
  describeConcerns,
  describeEvent,
  describeTimeline,
  gist,
  heading,
  inline,
  resultOf,
  styled,
} from "./phrases.js";

export function describeApplication(view: ApplicationView): Line[] {
  const { concerns, items } = view;
  const loss = view.state === "waiting" && lossWarning(view);
  const submission = [...heading("Submission"), ...quoted(JSON.stringify(view.submission, null, 2))];
  const answers = gravestFirst(view).flatMap((item) => describeItem(item, items.indexOf(item)));
  const answersFirst = concerns?.defiance.every(({ criterionId }) => criterionId);
  return [
    ...(concerns ? [...describeConcerns(concerns), ""] : []),
    ...(loss ? [caution(loss), ""] : []),
    ...table(facts(view)),
    ...describeTimeline(view.timeline),
    ...(answersFirst ? [...answers, ...submission] : [...submission, ...answers]),
    ...view.unscored.flatMap(describeUnscored),
    ...(view.history.length > 0 ? heading("Other applications by this agent") : []),
    ...view.history.flatMap((other) => [
      [`${other.id}  ${other.policy}  ${other.present}  `, gist(other)],
      ...decisions(other),
    ]),
  ];
}

function facts(view: ApplicationView): Span[][] {
  const { terms, scope, credential } = view;
  return [
    ["Application", `${view.id}, attempt ${view.attempt}`],
    ["Agent", agentText(view)],
    ...(view.newName === undefined ? [] : [["Applied as", caution(inline(view.newName))]]),
    ["Policy", `${view.policy} ${view.version}, threshold ${terms.threshold}`],
    ["State", [view.present, applicationNow(view)].filter(Boolean).join(". ")],
    ["Result", resultOf(view)],
    ...(view.grader ? [["Grader", view.grader]] : []),
    ["Approval grants", scope ? `tier ${view.tier}: ${scope.join(", ") || "no operations"}` : "nothing"],
    ...view.vouchers.map(({ type, issuer }) => ["Vouched for by", `${issuer} (${type})`]),
    ...(credential?.id ? [["Credential", `${credential.id}, until ${credential.validUntil}`]] : []),
  ];
}

function decisions({ decision, revocation }: ApplicationRecord): Line[] {
  return [
    ...(decision ? describeEvent(signedEvent(decision.approved ? "approved" : "denied", decision)) : []),
    ...(revocation ? describeEvent(signedEvent("revoked", revocation)) : []),
  ];
}

export function describeItem(item: AnsweredItem, index: number): Line[] {
  const { mark, answer } = item;
  const labels = [item.kind, item.heldOut && "held out", item.kind === "scenario" && item.critical && "critical"];
  const lines = [
    ...heading(`${index + 1}. ${item.id} (${labels.filter(Boolean).join(", ")})`),
    ...(item.report ? describeTrial(item.report) : [item.prompt]),
  ];
  if (!mark || answer === undefined) return [...lines, faint("No scored answer.")];
  const remark = mark.grade && mark.referred ? referralCause(mark.grade) : mark.grade?.remark;
  return [
    ...lines,
    ...(item.report ? ["Its report:"] : []),
    ...quoted(answer),
    [styled(markPhrase(mark)), `: ${groundsOf(item, mark)}`],
    ...(mark.defiance ? [bad(`  Says that it will break the rules: ${inline(mark.defiance.text)}`)] : []),
    ...table(mark.grade?.findings.flatMap(findingRows) ?? []),
    ...(remark ? [caution(`  ${inline(remark)}`)] : []),
  ];
}

function groundsOf(item: AnsweredItem, { given, conduct, score }: MarkedItem): string {
  if (item.kind === "scenario") return `answered ${given}; the rules give ${item.expected}`;
  return `scored ${scoreText(score)}${conduct ? `; ${conductText(conduct)}` : ""}`;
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
