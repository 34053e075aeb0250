import type { VNode } from "preact";
import type { StandingView } from "../../../views/agent.js";
import { PolicyChoice, Search } from "../../parts/filters.js";
import { Heading } from "../../parts/layout.js";
import { PAGE_SIZE, Paged } from "../../parts/paged.js";
import { Empty, Loaded } from "../../parts/states.js";
import { AgentName, ShortId } from "../../parts/text.js";
import { Time } from "../../parts/time.js";
import { type Filters, linkTo } from "../../route.js";
import { useSession } from "../../session.js";
import { useRead } from "../../use-read.js";
import { StandingBadge } from "./standing.js";

const COLUMNS = ["Agent", "Tier", "Standing", "Policy", "Credential"];
const EMPTY = (
  <Empty title="No agent has a standing yet">
    An agent appears here once you approve it and it collects its credential.
  </Empty>
);

export function AgentsScreen({ filters }: { filters: Filters }): VNode {
  const { client } = useSession();
  const agents = useRead(() => client.agents({ ...filters, limit: PAGE_SIZE }), filters);
  return (
    <>
      <Heading title="Agents">Who holds authority, and who has lost it. The latest change comes first.</Heading>
      <search class="filters">
        <Search filters={filters} hint="Search by name, key or standing" />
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
        <StandingBadge standing={item.standing} />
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
