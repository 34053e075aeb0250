import type { VNode } from "preact";
import { Attempts } from "../../parts/attempts.js";
import { Card, Heading } from "../../parts/layout.js";
import { Loaded } from "../../parts/states.js";
import { Suspended } from "../../parts/suspension.js";
import { AgentName, Identifier } from "../../parts/text.js";
import { useSession } from "../../session.js";
import { useRead } from "../../use-read.js";
import { RecentActions, Unsettled } from "./actions.js";
import { Delegations } from "./delegations.js";
import { Standing } from "./standing.js";

export function AgentScreen({ did }: { did: string }): VNode {
  const { client } = useSession();
  const agent = useRead(() => client.agent(did), did);
  return (
    <Loaded read={agent}>
      {(view) => (
        <>
          <Heading back="Agents" title={<AgentName {...view} />}>
            <Identifier id={view.agent} />
          </Heading>
          {view.suspensions.map((suspension) => (
            <Suspended key={suspension.policy} agent={did} {...suspension} afterwards={agent.reload} />
          ))}
          <Unsettled view={view} />
          {view.standings.map((standing) => (
            <Standing key={standing.policy} view={standing} suspensions={view.suspensions} reload={agent.reload} />
          ))}
          <Delegations view={view} reload={agent.reload} />
          <Card title="Applications">
            {view.applications.length > 0 ? (
              <Attempts attempts={view.applications} />
            ) : (
              <p class="muted">It has never applied.</p>
            )}
          </Card>
          <RecentActions agent={did} />
        </>
      )}
    </Loaded>
  );
}
