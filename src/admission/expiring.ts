import { timestamp } from "../crypto/time.js";
import type { Gate } from "../gate/gate.js";
import { hooksOf } from "../gate/notices/hooks.js";
import { notifyHook } from "../gate/outbox.js";
import { prepared } from "../store/sql.js";

const AT_ONCE = 64;

type Window = { destination: string; now: number; twiceNow: number; until: number };

const untold = prepared((db, { destination, now, twiceNow, until }: Window) =>
  db
    .selectFrom("credentials")
    .select(["id", "agent", "policy_id", "issued_entry", "valid_until"])
    .where("ended_at", "is", null)
    .where("valid_until", ">", now)
    .where("valid_until", "<=", until)
    // Half of its life is over, so that a short-lived credential is not announced as soon as it is issued.
    .where((row) => row(row("issued_at", "+", row.ref("valid_until")), "<=", twiceNow))
    .where(({ not, exists, selectFrom }) =>
      not(
        exists(
          selectFrom("outbox")
            .select("subject")
            .whereRef("subject", "=", "issued_entry")
            .where("destination", "=", destination)
            .whereRef("position", "=", "valid_until"),
        ),
      ),
    )
    .$narrowType<{ id: string; issued_entry: string }>()
    .limit(AT_ONCE),
);

/** Queues one notice for each credential that is near its end, and another if a new version brings that end forward. */
export async function noticeExpiring(gate: Gate): Promise<void> {
  for (const hook of hooksOf(gate.settings, "expiring")) {
    const { destination, expiringWithin } = hook;
    const at = (now: number): Window => ({ destination, now, twiceNow: 2 * now, until: now + expiringWithin });
    while (await gate.ledger.sql.first(untold, at(gate.clock()))) {
      await gate.ledger.write(async (transaction) => {
        for (const row of await transaction.sql.all(untold, at(transaction.now))) {
          const { id, agent, policy_id: policy, issued_entry: subject, valid_until: position } = row;
          const expiring = { event: "expiring", id, policy, agent, validUntil: timestamp(position) } as const;
          await notifyHook(transaction, gate, expiring, { subject, destination, position });
        }
      });
    }
  }
}
