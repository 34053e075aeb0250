import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { looksClean } from "../../../views/cautions.js";
import { STATE_PHRASES } from "../../../views/present-state.js";
import { PRESENT_STATES, type QueueQuery } from "../../../views/queue.js";
import { Choice, PolicyChoice, Search } from "../../parts/filters.js";
import { Heading } from "../../parts/layout.js";
import { PAGE_SIZE, Paged } from "../../parts/paged.js";
import { Shortcuts } from "../../parts/shortcuts.js";
import { Empty, Loaded } from "../../parts/states.js";
import { rememberQueue } from "../../queue-place.js";
import type { Filters } from "../../route.js";
import { useSession } from "../../session.js";
import { useRead } from "../../use-read.js";
import { ApproveSeveral } from "./approve-several.js";
import { QueueRow } from "./row.js";

type Options = [string, string][];

const STATE_OPTIONS: Options = PRESENT_STATES.filter((state) => state !== "waiting").map((state) => [
  state,
  state === "approved" ? "Approved, not taken up yet" : STATE_PHRASES[state][0],
]);

const DECISION_OPTIONS: Options = [
  ["", "Any decision"],
  ["approved", "Approved"],
  ["denied", "Denied"],
];

const KIND_OPTIONS: Options = [
  ["", "Both kinds"],
  ["application", "Applications"],
  ["escalation", "Escalations"],
];

const EMPTY = (
  <Empty title="Nothing waits for you">
    An application appears here once it passes its exam, and an action once a rule escalates it.
  </Empty>
);

/** The console shows present states, so it filters by them. */
function queryFor({ state, ...filters }: Filters): QueueQuery {
  const by = state === "all" || state === "waiting" ? "state" : "present";
  return { ...filters, [by]: state, widen: true, limit: PAGE_SIZE };
}

export function QueueScreen({ filters }: { filters: Filters }): VNode {
  const { client } = useSession();
  const queue = useRead(() => client.list(queryFor(filters)), filters);
  const items = queue.value?.items ?? [];
  const [chosen, setChosen] = useState<string[]>([]);
  const clean = items.filter(looksClean).map(({ id }) => id);
  const toggle = (id: string): void =>
    setChosen(chosen.includes(id) ? chosen.filter((each) => each !== id) : [...chosen, id]);
  useEffect(() => rememberQueue(filters), [filters]);

  const isHistory = Boolean(filters.state ?? filters.decided) || items.some(({ state }) => state !== "waiting");
  const columns = ["Agent", "Asks for", "Result", "Policy", isHistory ? "Opened" : "Waiting"];
  // Nothing that has been decided still waits.
  const firstStates: Options = filters.decided
    ? [["", "Any state"]]
    : [
        ["", "Waiting"],
        ["all", "Any state"],
      ];
  const stateFilters = filters.decided && filters.state === "all" ? {} : filters;
  return (
    <>
      <Heading title="Queue">
        {isHistory
          ? "Applications and escalated actions, newest first."
          : "What waits for your decision, oldest first."}
      </Heading>
      <search class="filters">
        <Search filters={filters} hint="Search by name, key, id or operation" />
        <Choice filters={stateFilters} name="state" label="State" options={[...firstStates, ...STATE_OPTIONS]} />
        <Choice filters={filters} name="decided" label="Decision" options={DECISION_OPTIONS} />
        <Choice filters={filters} name="kind" label="Kind" options={KIND_OPTIONS} />
        <PolicyChoice filters={filters} />
      </search>
      <ApproveSeveral
        clean={clean}
        chosen={clean.filter((id) => chosen.includes(id))}
        onChoose={setChosen}
        afterwards={queue.reload}
      />
      <Loaded read={queue}>
        {(page) => (
          <Paged page={page} filters={filters} kind="queue" columns={columns} empty={EMPTY}>
            {(item) => (
              <QueueRow
                key={item.id}
                item={item}
                chosen={clean.length > 1 && clean.includes(item.id) ? chosen.includes(item.id) : undefined}
                onToggle={() => toggle(item.id)}
              />
            )}
          </Paged>
        )}
      </Loaded>
      <Shortcuts
        keys={[
          ["j", "down", () => moveFocus(1)],
          ["k", "up", () => moveFocus(-1)],
          clean.length > 1 && ["x", "select", () => focusedRow()?.querySelector("input")?.click()],
          ["/", "search", () => document.querySelector<HTMLElement>("search input")?.focus()],
        ]}
      />
    </>
  );
}

const focusedRow = (): Element | undefined => document.activeElement?.closest("tbody tr") ?? undefined;

function moveFocus(by: number): void {
  const rows = [...document.querySelectorAll("tbody tr")];
  rows[Math.max(0, rows.indexOf(focusedRow() as Element) + by)]?.querySelector("a")?.focus();
}
