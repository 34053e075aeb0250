import type { VNode } from "preact";
import type { EscalationView } from "../../../views/escalation.js";
import { Card, Fact } from "../../parts/layout.js";
import { Notice } from "../../parts/states.js";
import { Identifier, ShortId, Text } from "../../parts/text.js";

export function Reasons({ view }: { view: EscalationView }): VNode {
  const { rules, unsettledAttempt, caller, callerName, agent, purpose, taskId, delegationId } = view;
  return (
    <Card title="Why it needs you">
      {unsettledAttempt && (
        <Notice tone="unknown" title="The last attempt may have taken effect">
          <p>
            Nobody knows how <code>{unsettledAttempt}</code> ended. Check the target system, or this may happen twice.
          </p>
        </Notice>
      )}
      {rules.map((rule) => (
        <Rule key={rule.id} rule={rule} />
      ))}
      <dl class="facts">
        <Fact name="Asked by">
          {caller === agent ? "The agent" : callerName ? <Text text={callerName} /> : <ShortId id={caller} />}
        </Fact>
        {purpose && (
          <Fact name="Stated purpose">
            <Text text={purpose} />
          </Fact>
        )}
        {taskId && (
          <Fact name="Task">
            <Text text={taskId} />
          </Fact>
        )}
        {delegationId && (
          <Fact name="As a delegate">
            <Identifier id={delegationId} />
          </Fact>
        )}
      </dl>
    </Card>
  );
}

function Rule({ rule: { id, when, then, whenUnknown, evaluated } }: { rule: EscalationView["rules"][number] }): VNode {
  return (
    <Notice
      tone={evaluated ? "caution" : "unknown"}
      title={evaluated ? `The rule ${id} matched` : `The rule ${id} could not be evaluated`}
    >
      <p>
        When <code class="text">{when}</code>, {then}.
        {!evaluated && ` Nobody knows whether that holds, so it counts as ${whenUnknown}.`}
      </p>
    </Notice>
  );
}
