import type { VNode } from "preact";
import type { AgentView, DelegationView } from "../../../views/agent.js";
import { Badge, Scope } from "../../parts/badge.js";
import { Confirm } from "../../parts/confirm.js";
import { Card } from "../../parts/layout.js";
import { Suspend } from "../../parts/suspension.js";
import { inWords, ShortId } from "../../parts/text.js";
import { Time } from "../../parts/time.js";
import { linkTo } from "../../route.js";
import { useSession } from "../../session.js";

export function Delegations({ view: { agent, delegations }, reload }: { view: AgentView; reload(): void }): VNode {
  return (
    <Card title="Delegations">
      {delegations.length === 0 ? (
        <p class="muted">It has given none, and holds none.</p>
      ) : (
        <ul class="divided">
          {delegations.map((link) => (
            <Delegation key={link.id} link={link} isGiven={link.delegator === agent} reload={reload} />
          ))}
        </ul>
      )}
    </Card>
  );
}

function Delegation({ link, isGiven, reload }: { link: DelegationView; isGiven: boolean; reload(): void }): VNode {
  const { client } = useSession();
  // A suspension may be lifted, so the delegation can still be withdrawn.
  const isLive = !link.obstacle || link.obstacle === "suspended";
  const other = isGiven ? link.delegate : link.delegator;
  return (
    <li class="line spread">
      <div class="stack tight">
        <div class="line">
          <a href={linkTo("agent", other)}>
            {isGiven ? "To" : "From"} <ShortId id={other} />
          </a>
          <Badge of={link.obstacle ? [inWords(link.obstacle), "plain"] : ["In force", "good"]} />
          {isLive && (
            <span class="small muted">
              Expires <Time at={link.expiresAt} />
            </span>
          )}
        </div>
        <Scope scope={link.scope} />
      </div>
      {isLive && (
        <div class="actions">
          {!isGiven && !link.obstacle && <Suspend policy={link.policy} agent={link.delegate} afterwards={reload} />}
          <Confirm
            label="Withdraw…"
            title="Withdraw this delegation?"
            confirm="Withdraw"
            act={() => client.withdrawDelegation(link.id)}
            afterwards={reload}
          >
            It ends at once, with all that was delegated from it.
          </Confirm>
        </div>
      )}
    </li>
  );
}
