import { base64 } from "@scure/base";
import type { SupervisorClient } from "../../../client/supervisor.js";
import { leafHash, verifyInclusion } from "../../../crypto/merkle.js";
import { sha256Hex } from "../../../crypto/sha256.js";
import type { Entry } from "../../../evidence/entries.js";
import type { EntryContext, LedgerQuery } from "../../../views/ledger.js";
import type { TwoWayPage } from "../../../views/page.js";
import { signedHead } from "../../shell/ledger-watch.js";

export interface CheckedEntry {
  index: number;
  digest: string;
  /** Only if it is proved to be under the checkpoint. What an unproved entry says is never shown. */
  entry?: Entry;
  context: EntryContext;
}

export interface CheckedPage extends TwoWayPage<CheckedEntry> {
  /** Absent if the gate did not sign the checkpoint. */
  head?: { size: number; root: string };
  checkpoint: string;
}

export async function readAndCheck(client: SupervisorClient, query: LedgerQuery): Promise<CheckedPage> {
  const { items, next, previous, checkpoint } = await client.ledger(query);
  const head = await signedHead(client.connection, checkpoint);
  const checked = items.map(({ index, text, inclusion, context }) => {
    const isProved = head && verifyInclusion(leafHash(text), index, inclusion.map(base64.decode), head);
    return { index, context, digest: sha256Hex(text), entry: isProved ? JSON.parse(text) : undefined };
  });
  return {
    items: checked,
    next,
    previous,
    checkpoint,
    head: head && { size: head.size, root: base64.encode(head.root) },
  };
}
