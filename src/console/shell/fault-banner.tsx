import type { VNode } from "preact";
import { Confirm } from "../parts/confirm.js";
import { Notice } from "../parts/states.js";
import { Text } from "../parts/text.js";
import { useSession } from "../session.js";
import { forgetCheckpoint, type Watched } from "./ledger-watch.js";

const UNCHECKED = (
  <Notice tone="unknown" title="The ledger's history could not be checked" urgent>
    <p>
      The gate gave no proof that it extends what this browser saw before. If this stays, tell whoever runs the gate.
    </p>
  </Notice>
);

export function FaultBanner({ watched, entryFault }: { watched: Watched; entryFault?: string }): VNode | null {
  const { fault: historyFault, unchecked } = watched;
  const { client, overview, isFaulty, refresh } = useSession();
  const found = historyFault ?? entryFault;
  if (!isFaulty) return unchecked ? UNCHECKED : null;
  return (
    <Notice tone="bad" title="The ledger has a fault" urgent>
      {found && <p>{found}</p>}
      {overview.fault && (
        <p>
          The gate has stopped issuing and allowing: <Text text={overview.fault} />.
        </p>
      )}
      <p>
        Approve nothing until whoever runs the gate has run <code>admission-gate audit</code>. You can still revoke.
      </p>
      {historyFault && (
        <Confirm
          label="It was restored on purpose"
          title="Trust the ledger as it is now?"
          confirm="Trust it"
          act={() => forgetCheckpoint(client).then(refresh)}
        >
          This browser forgets the checkpoint that it kept, which is its evidence that history changed.
        </Confirm>
      )}
    </Notice>
  );
}
