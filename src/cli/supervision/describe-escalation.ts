import type { EscalationView } from "../../views/escalation.js";
import { ageText, INPUT_STATES } from "../../views/wording.js";
import { caution, faint, type Line, quoted, table } from "../output.js";
import { agentText, heading, inline, signature, styled } from "./phrases.js";

export function describeEscalation(view: EscalationView): Line[] {
  const { state, caller, purpose, review, unsettledAttempt } = view;
  return [
    ...table([
      ["Escalation", view.id],
      ["Agent", agentText(view)],
      ["Asked by", caller === view.agent ? "the agent" : (view.callerName ?? caller)],
      ["Policy", view.policy],
      ["State", state === "waiting" || state === "approved" ? `${state}, until ${view.lapsesAt}` : state],
      ...(view.approvalsNeeded > 1 ? [["Approvals", `${view.approvedBy.length} of ${view.approvalsNeeded}`]] : []),
      ...(view.delegationId ? [["Delegation", view.delegationId]] : []),
    ]),
    ...view.earlierApprovals.flatMap((approval) => signature("Approved", approval)),
    ...(review ? signature("Reviewed", review) : []),
    ...heading(`Action (${view.costly ? "costly" : "reversible"})`),
    ...quoted(JSON.stringify(view.action, null, 2)),
    ...(purpose ? [...heading("Purpose, in the caller's words"), ...quoted(purpose)] : []),
    ...heading("Why it was escalated"),
    ...view.rules.map(describeRule),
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

function describeRule({ id, when, then, whenUnknown, evaluated }: EscalationView["rules"][number]): Line {
  const rule = `Rule ${id}: when ${when}, ${then}.`;
  return evaluated ? rule : [rule, caution(` It could not be evaluated, and so counts as ${whenUnknown}.`)];
}
