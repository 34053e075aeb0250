import type { VNode } from "preact";
import { type LedgerQuery, TOPICS } from "../../../views/ledger.js";
import { counted } from "../../../views/wording.js";
import { CopyButton } from "../../parts/copy-button.js";
import { Choice, PolicyChoice, Search } from "../../parts/filters.js";
import { Heading } from "../../parts/layout.js";
import { PAGE_SIZE } from "../../parts/paged.js";
import { Empty, Loaded, Notice } from "../../parts/states.js";
import { Identifier, inWords } from "../../parts/text.js";
import { TimeFilter } from "../../parts/time-filter.js";
import { TwoWayPaged } from "../../parts/two-way-paged.js";
import type { Filters } from "../../route.js";
import { useSession } from "../../session.js";
import { useRead } from "../../use-read.js";
import { type CheckedPage, readAndCheck } from "./check.js";
import { EntryRow } from "./entry-row.js";

const COLUMNS = ["What happened", "To whom", "Proof", "Digest", "When"];
const TOPIC_OPTIONS = ["", ...TOPICS].map((topic): [string, string] => [topic, inWords(topic || "everything")]);
const EMPTY = <Empty title="No entries">Nothing has been recorded under your policies.</Empty>;

export function LedgerScreen({ filters }: { filters: Filters }): VNode {
  const { client, isFaulty, reportFault } = useSession();
  const { search: agent, policy, until, after, before } = filters;
  const topic = filters.topic as LedgerQuery["topic"];
  const ledger = useRead(async () => {
    const page = await readAndCheck(client, { agent, topic, policy, until, after, before, limit: PAGE_SIZE });
    const unproved = page.items.find(({ entry }) => !entry);
    if (unproved) reportFault(`The proof of entry ${unproved.index} does not lead to the gate's signed checkpoint.`);
    return page;
  }, filters);
  return (
    <>
      <Heading title="Ledger">All that was recorded under your policies, newest first.</Heading>
      <search class="filters history-filters">
        <Search filters={filters} hint="An agent's name or key" />
        <Choice filters={filters} name="topic" label="Topic" options={TOPIC_OPTIONS} />
        <PolicyChoice filters={filters} />
        <TimeFilter filters={filters} name="until" />
      </search>
      <Loaded read={ledger}>
        {(page) => (
          <>
            {!isFaulty && <Checkpoint page={page} />}
            <TwoWayPaged page={page} filters={filters} columns={COLUMNS} empty={EMPTY}>
              {(checked) => <EntryRow key={checked.index} {...checked} />}
            </TwoWayPaged>
          </>
        )}
      </Loaded>
    </>
  );
}

function Checkpoint({ page: { head, checkpoint } }: { page: CheckedPage }): VNode | null {
  const { gateDid } = useSession();
  if (!head) return null;
  return (
    <Notice tone="good" title="Verified in this browser">
      <p>
        Each entry on this page is under the gate's signed checkpoint of {counted(head.size, "entry", "entries")}, whose
        root is <code class="text">{head.root}</code>.{" "}
        <CopyButton text={checkpoint} label="Copy the checkpoint" class="quiet" />
      </p>
      <p>
        The gate is <Identifier id={gateDid} />
      </p>
      <p class="small muted">Names and operations come from its private records, and the proofs do not cover them.</p>
    </Notice>
  );
}
