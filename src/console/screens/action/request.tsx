import type { VNode } from "preact";
import type { ActionView } from "../../../views/activity.js";
import { Card, Fact } from "../../parts/layout.js";
import { Identifier, Json } from "../../parts/text.js";

export function Request({ view }: { view: ActionView }): VNode {
  const { agent, target, resource, params, purpose, taskId, delegationId, costly } = view;
  const given = { Target: target, Resource: resource, Parameters: params, "Stated purpose": purpose, Task: taskId };
  return (
    <Card title="What was asked for" aside={costly ? "Costly, not reversible" : "Reversible"}>
      <dl class="facts">
        {Object.entries(given).map(
          ([name, value]) =>
            value !== undefined && (
              <Fact key={name} name={name}>
                <Json value={value} />
              </Fact>
            ),
        )}
        <Fact name="Agent">
          <Identifier id={agent} />
        </Fact>
        {delegationId && (
          <Fact name="Delegation">
            <Identifier id={delegationId} />
          </Fact>
        )}
      </dl>
    </Card>
  );
}
