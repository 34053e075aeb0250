import { base64 } from "@scure/base";
import type { SupervisorClient } from "../../../client/supervisor.js";
import { leafHash, verifyInclusion } from "../../../crypto/merkle.js";
import { sha256Hex } from "../../../crypto/sha256.js";
import type { Entry } from "../../../evidence/entries.js";
import type { Page, PageQuery } from "../../../views/page.js";
import { signedHead } from "../../shell/ledger-watch.js";

export interface CheckedEntry {
  index: number;
  digest: string;
  /** Only if it is proved to be under the checkpoint. What an unproved entry says is never shown. */
  entry?: Entry;
}

export interface CheckedPage extends Page<CheckedEntry> {
  /** Absent if the gate did not sign the checkpoint. */
  head?: { size: number; root: string };
  checkpoint: string;
}

export async function readAndCheck(client: SupervisorClient, query: PageQuery): Promise<CheckedPage> {
  const { items, next, checkpoint } = await client.ledger(query);
  const head = await signedHead(client.connection, checkpoint);
  const checked = items.map(({ index, text, inclusion }) => {
    const isProved = head && verifyInclusion(leafHash(text), index, inclusion.map(base64.decode), head);
    return { index, digest: sha256Hex(text), entry: isProved ? JSON.parse(text) : undefined };
  });
  return { items: checked, next, checkpoint, head: head && { size: head.size, root: base64.encode(head.root) } };
}
