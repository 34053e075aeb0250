import type { VNode } from "preact";
import type { Outcome } from "../../../policy/outcome.js";
import { type ActionSummary, RESULTS } from "../../../views/activity.js";
import type { Tone } from "../../../views/wording.js";
import { Badge } from "../../parts/badge.js";
import { AgentName, inWords, ShortId, Text } from "../../parts/text.js";
import { ExactTime } from "../../parts/time.js";
import { linkTo } from "../../route.js";

export const ACTION_COLUMNS = ["Action", "Agent", "Outcome", "Result", "When"];

export const OUTCOME_TONES: Record<Outcome, Tone> = {
  ALLOW: "good",
  DENY: "bad",
  ESCALATE: "caution",
  DEGRADE: "caution",
};

export function OutcomeBadge({ outcome, incomplete }: Pick<ActionSummary, "outcome" | "incomplete">): VNode {
  return <Badge of={incomplete ? [`${outcome}, incomplete`, "unknown"] : [outcome, OUTCOME_TONES[outcome]]} />;
}

export function reasonText({ reason, rule }: Pick<ActionSummary, "reason" | "rule">): string {
  if (reason === undefined) return "Its record is damaged";
  if (reason === "approved") return "On an approval";
  if (rule === undefined) return inWords(reason);
  return reason === "rule" ? `By the rule ${rule}` : `The rule ${rule} could not be evaluated`;
}

const MAX_BRIEF_LENGTH = 90;

/** The action's own page has the whole of it. */
function Brief({ text }: { text: string }): VNode {
  const cut = text.length > MAX_BRIEF_LENGTH ? `${text.slice(0, MAX_BRIEF_LENGTH).toWellFormed()}…` : text;
  return (
    <small>
      <Text text={cut} />
    </small>
  );
}

export function ActionRow({ action }: { action: ActionSummary }): VNode {
  const { id, at, agent, name, principal, operation, target, params = {}, reason, result } = action;
  return (
    <tr>
      <td>
        <a class="row-link" href={linkTo("action", id)}>
          <Text text={operation} />
        </a>
        {target !== undefined && <Brief text={JSON.stringify(target)} />}
        {Object.keys(params).length > 0 && <Brief text={JSON.stringify(params)} />}
      </td>
      <td>
        {principal ? <ShortId id={agent} /> : <AgentName agent={agent} name={name} />}
        {!principal && name !== undefined && (
          <small>
            <ShortId id={agent} />
          </small>
        )}
        {principal && (
          <small>
            delegate of <AgentName agent={principal} name={name} />
          </small>
        )}
      </td>
      <td>
        <OutcomeBadge {...action} />
        {reason !== "allowed" && <small>{reasonText(action)}</small>}
      </td>
      <td>
        <Badge of={RESULTS[result]} />
      </td>
      <td class="muted">
        <ExactTime at={at} />
      </td>
    </tr>
  );
}
