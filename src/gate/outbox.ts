import type { JsonObject } from "../crypto/json.js";
import { timestamp } from "../crypto/time.js";
import type { Transaction } from "../ledger/ledger.js";
import type { AnchorRef } from "../protocol/payloads.js";
import type { OutboxRow } from "../store/schema.js";
import type { Gate } from "./gate.js";
import { WEBHOOK } from "./settings.js";

// Messages are queued in the transaction that causes them, so a crash cannot lose one. The relay delivers them.

/** The message to an anchor. It holds no reason, and does not name the agent. */
export type Mark = { event: "issued" | "revoked"; credentialId: string; tier: number };

function enqueue(
  { sql, now }: Transaction,
  key: Pick<OutboxRow, "subject" | "destination" | "position">,
  body: JsonObject,
): Promise<void> {
  return sql.insert("outbox", { ...key, body: JSON.stringify(body), attempts: 0, due_at: now });
}

export async function markAnchors(transaction: Transaction, gate: Gate, mark: Mark, position: number): Promise<void> {
  for (const { namespace } of gate.settings.anchors) {
    await enqueue(transaction, { subject: mark.credentialId, destination: namespace, position }, mark);
  }
}

export interface Waiting {
  event: "applicationWaiting" | "escalationWaiting";
  id: string;
  policy: string;
}

export async function notifySupervisors(
  transaction: Transaction,
  gate: Gate,
  waiting: Waiting,
  position: number,
): Promise<void> {
  if (!gate.settings.webhook) return;
  const body = { ...waiting, at: timestamp(transaction.now), console: `${gate.url}/console/` };
  await enqueue(transaction, { subject: waiting.id, destination: WEBHOOK, position }, body);
}

/** The anchors that have acknowledged this event. */
export function anchorsReached(messages: readonly OutboxRow[], event: Mark["event"]): AnchorRef[] {
  return messages
    .flatMap(({ destination, body, ref }) =>
      ref !== null && JSON.parse(body).event === event ? [{ namespace: destination, ref }] : [],
    )
    .sort((a, b) => a.namespace.localeCompare(b.namespace));
}
