import { askerOf } from "../../signals/record.js";
import type { EarlierRefusal, EscalationView } from "../../views/escalation.js";
import { escalationNow } from "../../views/present-state.js";
import type { RuleView, TotalView } from "../../views/ruling.js";
import { ageText, INPUT_STATES } from "../../views/wording.js";
import { caution, faint, type Line, quoted, table } from "../output.js";
import { agentText, describeEvent, describeTimeline, heading, inline, styled } from "./phrases.js";

export function describeEscalation(view: EscalationView): Line[] {
  const { present, caller, purpose, unsettledAttempt } = view;
  const until = present === "waiting" || present === "approved" ? `, until ${view.lapsesAt}` : "";
  return [
    ...table([
      ["Escalation", view.id],
      ["Agent", agentText(view)],
      ["Asked by", askerOf(view, view.agent) === view.agent ? "the agent" : (view.callerName ?? caller)],
      ["Policy", view.policy],
      ["State", [present + until, escalationNow(view)].filter(Boolean).join(". ")],
      ...(view.approvalsNeeded > 1 ? [["Approvals", `${view.approvalsCounted} of ${view.approvalsNeeded}`]] : []),
      ...(view.delegationId ? [["Delegation", view.delegationId]] : []),
    ]),
    ...view.earlierRefusals.flatMap(describeRefusal),
    ...describeTimeline(view.timeline),
    ...heading(`Action (${view.costly ? "costly" : "reversible"})`),
    ...quoted(JSON.stringify(view.action, null, 2)),
    ...(purpose ? [...heading("Purpose, in the caller's words"), ...quoted(purpose)] : []),
    ...heading("Why it was escalated"),
    ...view.ruling.rules.flatMap(describeRule),
    ...view.ruling.totals.flatMap(describeTotal),
    ...(unsettledAttempt
      ? [caution(`Nobody knows how the last attempt, ${unsettledAttempt}, ended. It may have taken effect.`)]
      : []),
    ...heading(`Inputs at ${view.openedAt}`),
    ...table(
      view.inputs.map((input) => [
        input.name,
        styled(INPUT_STATES[input.state]),
        ...(input.state === "not-required"
          ? []
          : [
              ageText(input, view.openedAt),
              inline(input.value ?? input.reason),
              faint(`${input.source}, ${input.provenance}`),
            ]),
      ]),
    ),
  ];
}

function describeRefusal({ id, action: { target, params, resource }, same, event }: EarlierRefusal): Line[] {
  return [
    ...heading(`${same ? "This same" : "A similar"} action was refused before, as ${id}`),
    ...(same ? [] : quoted(inline({ target, params, resource }))),
    ...describeEvent(event),
  ];
}

function describeRule({ id, when, outcome, evaluated, observe, values }: RuleView): Line[] {
  const rule = evaluated
    ? `Rule ${id}: ${when ? `when ${when}` : "always"}, ${outcome}.`
    : caution(`Rule ${id}: when ${when}. It could not be evaluated, and so counts as ${outcome}.`);
  return [
    [rule, faint(observe ? " It only observes." : "")],
    ...values.map(({ name, json }) => `  ${name} was ${json ?? "not known"}`),
  ];
}

function describeTotal({ name, soFar, scope, caps }: TotalView): Line[] {
  return [
    `Total ${name} (${scope}): ${soFar === undefined ? "not known" : `${soFar} so far`}`,
    ...caps.map(({ rule, limit, reached = soFar }) => `  ${reached ?? "not known"} of ${limit}, the limit of ${rule}`),
  ];
}
