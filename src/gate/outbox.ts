import type { Transaction } from "../ledger/ledger.js";
import type { AnchorRef } from "../protocol/payloads.js";
import type { OutboxRow } from "../store/schema.js";
import type { Gate } from "./gate.js";
import { hooksOf } from "./notices/hooks.js";
import { type Notice, noticeOf, type Occurrence } from "./notices/notice.js";

// Messages are queued in the transaction that causes them, so a crash cannot lose one. The relay delivers them.

/** The message to an anchor. It holds no reason, and does not name the agent. */
export type Mark = { event: "issued" | "revoked"; credentialId: string; tier: number };

type Key = Pick<OutboxRow, "subject" | "destination" | "position">;

function enqueue({ sql, now }: Transaction, key: Key, body: Mark | Notice): Promise<void> {
  return sql.insert("outbox", { ...key, body: JSON.stringify(body), attempts: 0, due_at: now });
}

export async function markAnchors(transaction: Transaction, gate: Gate, mark: Mark, position: number): Promise<void> {
  for (const { namespace } of gate.settings.anchors) {
    await enqueue(transaction, { subject: mark.credentialId, destination: namespace, position }, mark);
  }
}

/** Queues a notice for each hook that chose its event. */
export async function notify(
  transaction: Transaction,
  gate: Gate,
  occurrence: Occurrence,
  { subject, position }: Omit<Key, "destination">,
): Promise<void> {
  for (const { destination } of hooksOf(gate.settings, occurrence.event))
    await notifyHook(transaction, gate, occurrence, { subject, destination, position });
}

export function notifyHook(transaction: Transaction, gate: Gate, occurrence: Occurrence, key: Key): Promise<void> {
  return enqueue(transaction, key, noticeOf(occurrence, gate.url, transaction.now));
}

/** The anchors that have acknowledged this event. */
export function anchorsReached(messages: readonly OutboxRow[], event: Mark["event"]): AnchorRef[] {
  return messages
    .flatMap(({ destination, body, ref }) =>
      ref !== null && JSON.parse(body).event === event ? [{ namespace: destination, ref }] : [],
    )
    .sort((a, b) => a.namespace.localeCompare(b.namespace));
}
