import type { Transaction } from "../../ledger/ledger.js";
import type { OutboxRow } from "../../store/schema.js";
import { nameOf, type Witness } from "./settings.js";

// A witness is owed at most one message, which has no body: what is sent is the head at that moment.

export const CHECKPOINT_SUBJECT = "checkpoint";

export const messageTo = (witness: Witness): Pick<OutboxRow, "subject" | "destination" | "position"> => ({
  subject: CHECKPOINT_SUBJECT,
  destination: `witness:${nameOf(witness)}`,
  position: 0,
});

/** Makes a checkpoint due to each witness now, even to one that has been failing. */
export async function oweCheckpoint({ sql, now }: Transaction, witnesses: readonly Witness[]): Promise<void> {
  for (const witness of witnesses) await sql.put("outbox", messageTo(witness), { body: "", attempts: 0, due_at: now });
}
