import type { VNode } from "preact";
import type { AgentView } from "../../../views/agent.js";
import { counted } from "../../../views/wording.js";
import { Table } from "../../parts/layout.js";
import { PAGE_SIZE } from "../../parts/paged.js";
import { Loaded, Notice } from "../../parts/states.js";
import { Text } from "../../parts/text.js";
import { Time } from "../../parts/time.js";
import { linkTo } from "../../route.js";
import { useSession } from "../../session.js";
import { useRead } from "../../use-read.js";
import { ACTION_COLUMNS, ActionRow } from "../activity/row.js";

export function Unsettled({ view: { unsettled } }: { view: AgentView }): VNode | null {
  if (unsettled.length === 0) return null;
  return (
    <Notice tone="unknown" title={`The outcome of ${counted(unsettled.length, "action")} is still unknown`}>
      {unsettled.map(({ decisionId, operation, since }) => (
        <p key={decisionId}>
          <a href={linkTo("action", decisionId)}>
            <Text text={operation} />
          </a>
          , unknown since <Time at={since} />: <code>{decisionId}</code>
        </p>
      ))}
      <p>Each may or may not have taken effect. It stays so until its relying party reports an observation.</p>
    </Notice>
  );
}

export function RecentActions({ agent }: { agent: string }): VNode {
  const { client } = useSession();
  const activity = useRead(() => client.activity({ agent, limit: PAGE_SIZE }), agent);
  return (
    <section class="card flush recent-actions">
      <div class="line spread">
        <h2>Latest actions, with its delegates'</h2>
        <a href={`#/activity?${new URLSearchParams({ search: agent })}`}>All its activity</a>
      </div>
      <Loaded read={activity}>
        {({ items, next }) =>
          items.length === 0 ? (
            <p class="muted">{next ? "None lately under your policies." : "It has not asked to do anything."}</p>
          ) : (
            <Table kind="queue history" columns={ACTION_COLUMNS}>
              {items.map((action) => (
                <ActionRow key={action.id} action={action} />
              ))}
            </Table>
          )
        }
      </Loaded>
    </section>
  );
}
