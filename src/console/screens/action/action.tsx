import type { VNode } from "preact";
import { type ActionView, type DecisionStep, RESULTS } from "../../../views/activity.js";
import { Badge } from "../../parts/badge.js";
import { Card, Fact, Heading } from "../../parts/layout.js";
import { Rules } from "../../parts/rules.js";
import { Loaded } from "../../parts/states.js";
import { AgentName, Identifier, ShortId, Text } from "../../parts/text.js";
import { ExactTime } from "../../parts/time.js";
import { Totals } from "../../parts/totals.js";
import { linkTo } from "../../route.js";
import { useSession } from "../../session.js";
import { useRead } from "../../use-read.js";
import { OutcomeBadge } from "../activity/row.js";
import { Inputs } from "../escalation/inputs.js";
import { Request } from "./request.js";
import { decisionTitle, Steps } from "./steps.js";

/** `id` is that of any of the action's decisions. The rules and inputs shown are that decision's. */
export function ActionScreen({ id }: { id: string }): VNode {
  const { client } = useSession();
  const action = useRead(() => client.action(id), id);
  return (
    <Loaded read={action}>
      {(view) => {
        const decision = view.steps.find((step) => step.kind === "decision" && step.id === id) as DecisionStep;
        return (
          <>
            <ActionHeading view={view} />
            <div class="columns">
              <Request view={view} />
              <Steps view={view} shown={id} />
            </div>
            <Grounds decision={decision} />
            <Inputs inputs={decision.inputs} decidedAt={decision.at} />
          </>
        );
      }}
    </Loaded>
  );
}

function ActionHeading({ view }: { view: ActionView }): VNode {
  const { agent, principal, name, policy } = view;
  const badges = (
    <>
      <OutcomeBadge {...view} />
      <Badge of={RESULTS[view.result]} />
    </>
  );
  return (
    <Heading title={<Text text={view.operation} />} aside={badges}>
      For{" "}
      {principal && (
        <>
          <a href={linkTo("agent", agent)}>
            <ShortId id={agent} />
          </a>
          , a delegate of{" "}
        </>
      )}
      <a href={linkTo("agent", principal ?? agent)}>
        <AgentName agent={principal ?? agent} name={name} />
      </a>
      , under {policy ?? "no policy"}, <ExactTime at={view.at} />.
    </Heading>
  );
}

function Grounds({ decision }: { decision: DecisionStep }): VNode {
  const { rules, totals, policyVersion } = decision;
  const reachedRules = policyVersion && decision.reason !== "outOfScope" && decision.reason !== "invalidParams";
  return (
    <Card title="Rules and totals" aside={`At the step “${decisionTitle(decision)}”`}>
      <Rules rules={rules} />
      {rules.length === 0 && <p class="muted">{reachedRules ? "No rule matched." : "It did not reach the rules."}</p>}
      <Totals totals={totals} />
      <dl class="facts">
        {policyVersion && <Fact name="Policy version">{policyVersion}</Fact>}
        <Fact name="Decision">
          <Identifier id={decision.id} />
        </Fact>
      </dl>
    </Card>
  );
}
