import type { VNode } from "preact";
import { askerOf } from "../../../signals/record.js";
import type { EscalationView } from "../../../views/escalation.js";
import { Card, Fact } from "../../parts/layout.js";
import { Rules } from "../../parts/rules.js";
import { Notice } from "../../parts/states.js";
import { Identifier, ShortId, Text } from "../../parts/text.js";
import { Totals } from "../../parts/totals.js";

export function Reasons({ view }: { view: EscalationView }): VNode {
  const { ruling, unsettledAttempt, caller, callerName, agent, purpose, taskId, delegationId } = view;
  return (
    <Card title={view.state === "waiting" ? "Why it needs you" : "Why it was escalated"}>
      {unsettledAttempt && (
        <Notice tone="unknown" title="The last attempt may have taken effect">
          <p>
            Nobody knows how <code>{unsettledAttempt}</code> ended. Check the target system, or this may happen twice.
          </p>
        </Notice>
      )}
      <Rules rules={ruling.rules} />
      <Totals totals={ruling.totals} />
      <dl class="facts">
        <Fact name="Asked by">
          {askerOf(view, agent) === agent ? (
            "The agent"
          ) : callerName ? (
            <Text text={callerName} />
          ) : (
            <ShortId id={caller} />
          )}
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
