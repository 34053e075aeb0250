import type { VNode } from "preact";
import type { Outcome } from "../../../policy/outcome.js";
import type { AgentView, DecisionView } from "../../../views/agent.js";
import type { Tone } from "../../../views/wording.js";
import { counted } from "../../../views/wording.js";
import { Badge } from "../../parts/badge.js";
import { Card, Table } from "../../parts/layout.js";
import { Notice } from "../../parts/states.js";
import { inWords, Text } from "../../parts/text.js";
import { Time } from "../../parts/time.js";
import { linkTo } from "../../route.js";

const TONES: Record<Outcome, Tone> = { ALLOW: "good", DENY: "bad", ESCALATE: "caution", DEGRADE: "caution" };

export function Unsettled({ view: { unsettled } }: { view: AgentView }): VNode | null {
  if (unsettled.length === 0) return null;
  return (
    <Notice tone="unknown" title={`The outcome of ${counted(unsettled.length, "action")} is still unknown`}>
      {unsettled.map(({ decisionId, operation, since }) => (
        <p key={decisionId}>
          <Text text={operation} />, reported <Time at={since} />: <code>{decisionId}</code>
        </p>
      ))}
      <p>Each may or may not have taken effect. It stays so until its relying party reports an observation.</p>
    </Notice>
  );
}

export function Decisions({ view: { decisions } }: { view: AgentView }): VNode {
  return (
    <Card title="Recent decisions">
      {decisions.length === 0 ? (
        <p class="muted">It has not asked to do anything.</p>
      ) : (
        <Table kind="inputs" columns={["Operation", "Outcome", "Reason", "When"]}>
          {decisions.map((decision) => (
            <DecisionRow key={decision.id} decision={decision} />
          ))}
        </Table>
      )}
    </Card>
  );
}

function DecisionRow({ decision }: { decision: DecisionView }): VNode {
  const { at, operation, outcome, redemption, reason = "its record is damaged", incomplete, escalationId } = decision;
  return (
    <tr>
      <td>
        <code>
          <Text text={operation} />
        </code>
        {redemption && <span class="small muted"> redeemed</span>}
      </td>
      <td>
        <Badge of={incomplete ? [`${outcome}, incomplete`, "unknown"] : [outcome, TONES[outcome]]} />
      </td>
      <td>{escalationId ? <a href={linkTo("escalation", escalationId)}>{inWords(reason)}</a> : inWords(reason)}</td>
      <td class="muted">
        <Time at={at} />
      </td>
    </tr>
  );
}
