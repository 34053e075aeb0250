import type { VNode } from "preact";
import { STATES } from "../../../views/queue.js";
import { Choice, PolicyChoice, Search } from "../../parts/filters.js";
import { Heading } from "../../parts/layout.js";
import { PAGE_SIZE, Paged } from "../../parts/paged.js";
import { Empty, Loaded } from "../../parts/states.js";
import { inWords } from "../../parts/text.js";
import type { Filters } from "../../route.js";
import { useSession } from "../../session.js";
import { useRead } from "../../use-read.js";
import { QueueRow } from "./row.js";

const STATE_OPTIONS: [string, string][] = [
  ["", "Waiting"],
  ["all", "Any state"],
  ...STATES.filter((state) => state !== "waiting").map((state): [string, string] => [state, inWords(state)]),
];

const KIND_OPTIONS: [string, string][] = [
  ["", "Both kinds"],
  ["application", "Applications"],
  ["escalation", "Escalations"],
];

const EMPTY = (
  <Empty title="Nothing waits for you">
    An application appears here once it passes its exam, and an action once a rule escalates it.
  </Empty>
);

export function QueueScreen({ filters }: { filters: Filters }): VNode {
  const { client } = useSession();
  const queue = useRead(() => client.list({ ...filters, limit: PAGE_SIZE }), filters);
  const columns = ["Agent", "Asks for", "Result", "Policy", filters.state ? "Opened" : "Waiting"];
  return (
    <>
      <Heading title="Queue">
        {filters.state
          ? "Applications and escalated actions, newest first."
          : "What waits for your decision, oldest first."}
      </Heading>
      <search class="filters">
        <Search filters={filters} hint="Search by name, key, id or operation" />
        <Choice filters={filters} name="state" label="State" options={STATE_OPTIONS} />
        <Choice filters={filters} name="kind" label="Kind" options={KIND_OPTIONS} />
        <PolicyChoice filters={filters} />
      </search>
      <Loaded read={queue}>
        {(page) => (
          <Paged page={page} filters={filters} kind="queue" columns={columns} empty={EMPTY}>
            {(item) => <QueueRow key={item.id} item={item} />}
          </Paged>
        )}
      </Loaded>
    </>
  );
}
