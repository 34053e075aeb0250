import type { VNode } from "preact";
import { OUTCOMES, type Outcome } from "../../../policy/outcome.js";
import type { ActivityQuery } from "../../../views/activity.js";
import { Choice, PolicyChoice, Search } from "../../parts/filters.js";
import { Heading } from "../../parts/layout.js";
import { PAGE_SIZE } from "../../parts/paged.js";
import { Empty, Loaded } from "../../parts/states.js";
import { TimeFilter } from "../../parts/time-filter.js";
import { TwoWayPaged } from "../../parts/two-way-paged.js";
import { type Filters, setFilters } from "../../route.js";
import { useSession } from "../../session.js";
import { useRead } from "../../use-read.js";
import { DownloadCsv } from "./download.js";
import { ACTION_COLUMNS, ActionRow } from "./row.js";

const EMPTY = <Empty title="No action yet">Each action that an admitted agent asks for appears here.</Empty>;
const OUTCOME_OPTIONS = ["", ...OUTCOMES].map((outcome): [string, string] => [outcome, outcome || "Any outcome"]);

export function ActivityScreen({ filters }: { filters: Filters }): VNode {
  const { client } = useSession();
  const { search: agent, operation, outcome, policy, since, until, after, before } = filters;
  const query: ActivityQuery = { agent, operation, outcome: outcome as Outcome | undefined, policy, since, until };
  const activity = useRead(() => client.activity({ ...query, after, before, limit: PAGE_SIZE }), filters);
  return (
    <>
      <Heading title="Activity">What agents asked to do, and what came of it. The newest comes first.</Heading>
      <search class="filters history-filters">
        <Search filters={filters} hint="An agent's name or key" />
        <input
          class="operation"
          aria-label="Operation"
          placeholder="Operation, or backup.*"
          maxLength={200}
          defaultValue={operation}
          onChange={({ currentTarget }) => setFilters({ operation: currentTarget.value.trim() })}
        />
        <Choice filters={filters} name="outcome" label="Outcome" options={OUTCOME_OPTIONS} />
        <PolicyChoice filters={filters} />
        <div class="actions">
          <TimeFilter filters={filters} name="since" />
          <TimeFilter filters={filters} name="until" />
          <DownloadCsv query={query} />
        </div>
      </search>
      <Loaded read={activity}>
        {(page) => (
          <TwoWayPaged page={page} filters={filters} columns={ACTION_COLUMNS} empty={EMPTY}>
            {(action) => <ActionRow key={action.id} action={action} />}
          </TwoWayPaged>
        )}
      </Loaded>
    </>
  );
}
