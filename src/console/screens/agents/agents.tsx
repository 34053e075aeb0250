import type { VNode } from "preact";
import { MINUTE } from "../../../crypto/time.js";
import { EXPIRING_DAYS, type StandingView } from "../../../views/agent.js";
import { counted } from "../../../views/wording.js";
import { Choice, PolicyChoice, Search } from "../../parts/filters.js";
import { Heading } from "../../parts/layout.js";
import { PAGE_SIZE, Paged } from "../../parts/paged.js";
import { Empty, Loaded, Notice } from "../../parts/states.js";
import { Suspend } from "../../parts/suspension.js";
import { AgentName, ShortId } from "../../parts/text.js";
import { Time } from "../../parts/time.js";
import { type Filters, linkTo } from "../../route.js";
import { useSession } from "../../session.js";
import { useRead } from "../../use-read.js";
import { EXPIRING, StandingBadge } from "./standing.js";

const COLUMNS = ["Agent", "Tier", "Standing", "Policy", "Credential"];
const CREDENTIALS: [string, string][] = [
  ["", "Any credential"],
  ["true", `Expiring within ${EXPIRING_DAYS} days`],
];
const EMPTY = (
  <Empty title="No agent has a standing yet">
    An agent appears here once you approve it and it collects its credential.
  </Empty>
);

export function AgentsScreen({ filters }: { filters: Filters }): VNode {
  const { client, overview } = useSession();
  const running = overview.policies.filter(
    ({ id }) => !overview.suspensions.some(({ policy, agent }) => policy === id && !agent),
  );
  const agents = useRead(() => client.agents({ ...filters, limit: PAGE_SIZE }), filters);
  return (
    <>
      <div class="line spread">
        <Heading title="Agents">
          Who holds authority, and who has lost it. The {filters.expiring ? "soonest to expire" : "latest change"} comes
          first.
        </Heading>
        <div class="actions">
          {running.map(({ id }) => (
            <Suspend key={id} policy={id} afterwards={agents.reload} />
          ))}
        </div>
      </div>
      {!filters.expiring && <ExpiringNotice />}
      <search class="filters">
        <Search filters={filters} hint="Search by name, key or standing" />
        <Choice filters={filters} name="expiring" label="Credentials" options={CREDENTIALS} />
        <PolicyChoice filters={filters} />
      </search>
      <Loaded read={agents}>
        {(page) => (
          <Paged page={page} filters={filters} kind="queue" columns={COLUMNS} empty={EMPTY}>
            {(item) => <AgentRow key={`${item.agent} ${item.policy}`} item={item} />}
          </Paged>
        )}
      </Loaded>
    </>
  );
}

function ExpiringNotice(): VNode | null {
  const { client } = useSession();
  const { items = [], next } =
    useRead(() => client.agents({ expiring: true, limit: PAGE_SIZE }), "expiring", MINUTE).value ?? {};
  if (items.length === 0) return null;
  const count = `${next ? "At least " : ""}${counted(items.length, "credential expires", "credentials expire")}`;
  return (
    <Notice tone="caution" title={`${count} within ${EXPIRING_DAYS} days`}>
      <p>
        An agent that does not renew in time has every action refused. <a href="#/agents?expiring=true">See which</a>
      </p>
    </Notice>
  );
}

function AgentRow({ item }: { item: StandingView }): VNode {
  return (
    <tr>
      <td>
        <a class="row-link" href={linkTo("agent", item.agent)}>
          <AgentName {...item} />
        </a>
        <small>{item.name ? <ShortId id={item.agent} /> : "No name given"}</small>
      </td>
      <td>{item.credentialId && `Tier ${item.tier}`}</td>
      <td>
        <StandingBadge standing={item.standing} /> {item.expiring && EXPIRING}
      </td>
      <td class="muted">{item.policy}</td>
      <td>
        {item.validUntil && (
          <small>
            {item.standing === "expired" ? "expired" : "expires"} <Time at={item.validUntil} />
          </small>
        )}
      </td>
    </tr>
  );
}
