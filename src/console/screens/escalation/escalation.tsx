import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { EscalationView } from "../../../views/escalation.js";
import { StateBadge } from "../../parts/badge.js";
import { Card, Fact, Heading } from "../../parts/layout.js";
import { Loaded } from "../../parts/states.js";
import { AgentName, Identifier, Json, Text } from "../../parts/text.js";
import { Time } from "../../parts/time.js";
import { linkTo } from "../../route.js";
import { useSession } from "../../session.js";
import { useRead } from "../../use-read.js";
import { EscalationDecision } from "./decision.js";
import { EarlierRefusals } from "./earlier-refusals.js";
import { Inputs } from "./inputs.js";
import { Reasons } from "./reasons.js";

export function EscalationScreen({ id }: { id: string }): VNode {
  const { client } = useSession();
  const escalation = useRead(() => client.escalation(id), id);
  return <Loaded read={escalation}>{(view) => <Review view={view} reload={escalation.reload} />}</Loaded>;
}

/** A decision comes after its grounds. One that was made before comes first. */
function Review({ view, reload }: { view: EscalationView; reload(): void }): VNode {
  const [wasDecided] = useState(view.state !== "waiting");
  const decision = <EscalationDecision view={view} reload={reload} />;
  return (
    <>
      <Heading back="Queue" title={<Text text={view.action.operation} />} aside={<StateBadge item={view} />}>
        Escalated <Time at={view.openedAt} /> for{" "}
        <a href={linkTo("agent", view.agent)}>
          <AgentName {...view} />
        </a>
        , under {view.policy}. <a href={linkTo("action", view.id)}>Every decision on this action</a>
      </Heading>
      {wasDecided && decision}
      <EarlierRefusals refusals={view.earlierRefusals} />
      <div class="columns">
        <Action view={view} />
        <Reasons view={view} />
      </div>
      <Inputs inputs={view.inputs} decidedAt={view.openedAt} />
      {!wasDecided && decision}
    </>
  );
}

function Action({ view: { action, costly } }: { view: EscalationView }): VNode {
  const { agent, operation, target, resource, params = {} } = action;
  const parameters = Object.entries(params);
  return (
    <Card title="The exact action" aside={costly ? "Costly, not reversible" : "Reversible"}>
      <dl class="facts">
        <Fact name="Operation">
          <Json value={operation} />
        </Fact>
        {target !== undefined && (
          <Fact name="Target">
            <Json value={target} />
          </Fact>
        )}
        {resource && (
          <Fact name="Resource">
            <Json value={resource} />
          </Fact>
        )}
        <Fact name="Parameters">{parameters.length > 0 ? <Json value={params} /> : "None"}</Fact>
        <Fact name="Agent">
          <Identifier id={agent} />
        </Fact>
      </dl>
    </Card>
  );
}
