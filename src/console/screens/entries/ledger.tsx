import type { VNode } from "preact";
import { counted } from "../../../views/wording.js";
import { CopyButton } from "../../parts/copy-button.js";
import { Heading } from "../../parts/layout.js";
import { PAGE_SIZE, Paged } from "../../parts/paged.js";
import { Empty, Loaded, Notice } from "../../parts/states.js";
import type { Filters } from "../../route.js";
import { useSession } from "../../session.js";
import { useRead } from "../../use-read.js";
import { type CheckedPage, readAndCheck } from "./check.js";
import { EntryRow } from "./entry-row.js";

const COLUMNS = ["Entry", "About", "Proof", "Digest", "When"];
const EMPTY = <Empty title="No entries">Nothing has been recorded under your policies.</Empty>;

export function LedgerScreen({ filters }: { filters: Filters }): VNode {
  const { client, isFaulty, reportFault } = useSession();
  const ledger = useRead(async () => {
    const page = await readAndCheck(client, { after: filters.after, limit: PAGE_SIZE });
    const unproved = page.items.find(({ entry }) => !entry);
    if (unproved) reportFault(`The proof of entry ${unproved.index} does not lead to the gate's signed checkpoint.`);
    return page;
  }, filters);
  return (
    <>
      <Heading title="Ledger">All that was recorded under your policies, newest first.</Heading>
      <Loaded read={ledger}>
        {(page) => (
          <>
            {!isFaulty && <Checkpoint page={page} />}
            <Paged page={page} filters={filters} kind="queue" columns={COLUMNS} empty={EMPTY}>
              {(checked) => <EntryRow key={checked.index} {...checked} />}
            </Paged>
          </>
        )}
      </Loaded>
    </>
  );
}

function Checkpoint({ page: { head, checkpoint } }: { page: CheckedPage }): VNode | null {
  if (!head) return null;
  return (
    <Notice tone="good" title="Verified in this browser">
      <p>
        Each entry on this page is under the gate's signed checkpoint of {counted(head.size, "entry", "entries")}, whose
        root is <code class="text">{head.root}</code>.{" "}
        <CopyButton text={checkpoint} label="Copy the checkpoint" class="quiet" />
      </p>
    </Notice>
  );
}
