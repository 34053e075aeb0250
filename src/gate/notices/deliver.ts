import { digest } from "../../crypto/digest.js";
import { MINUTE } from "../../crypto/time.js";
import type { Transaction } from "../../ledger/ledger.js";
import { FetchFailure } from "../../net/http.js";
import type { OutboxRow, RefusingHookRow } from "../../store/schema.js";
import type { Sql } from "../../store/sql.js";
import type { Sender } from "../delivery.js";
import { hooksOf } from "./hooks.js";
import type { Notice } from "./notice.js";
import { postNotice } from "./post.js";

/** A hook is given up once it has refused this often and for this long. A deployment may answer 404 for some minutes. */
const PATIENCE = { refusals: 5, duration: 30 * MINUTE };

/** Sends a notice from the outbox. Throws if it is to be tried again. */
export async function deliverNotice(message: OutboxRow, sender: Sender): Promise<void> {
  const { ledger, log, settings, countNotice } = sender;
  const { subject, destination, position } = message;
  const notice: Notice = JSON.parse(message.body);
  const key = { subject, destination, position };
  // The row of an expiry stays, as the record that it has been told.
  const close = (sql: Sql): Promise<void> =>
    notice.event === "expiring" ? sql.update("outbox", key, { due_at: null }) : sql.remove("outbox", key);

  const hook = hooksOf(settings(), notice.event).find((each) => each.destination === destination);
  if (!hook) {
    log.warn(
      { destination, event: notice.event, id: notice.id },
      "a notice was dropped: its hook is no longer listed for it",
    );
    return ledger.write(({ sql }) => close(sql));
  }

  try {
    await postNotice(hook, notice, `msg_${digest([ledger.keys.first, key, message.body]).slice(0, 32)}`, sender);
  } catch (error) {
    const status = refusalIn(error);
    const isDropped =
      status !== undefined &&
      (await ledger.write(async (transaction) => {
        const isGivenUp = await recordRefusal(transaction, destination, status);
        if (isGivenUp) await close(transaction.sql);
        return isGivenUp;
      }));
    countNotice(destination, isDropped ? "dropped" : "failed");
    if (!isDropped) throw error;
    return log.error(
      { destination, status, event: notice.event, id: notice.id },
      "a hook is given up: its notice was dropped",
    );
  }
  await ledger.write(async ({ sql }) => {
    await sql.remove("refusing_hooks", { destination });
    await close(sql);
  });
  countNotice(destination, "delivered");
}

/** The status of an answer that trying again will not change. 408 and 429 ask for another try. */
function refusalIn(error: unknown): number | undefined {
  const status = (error instanceof FetchFailure && error.status) || 0;
  return status >= 400 && status < 500 && status !== 408 && status !== 429 ? status : undefined;
}

/** Resolves to whether the hook is given up. */
async function recordRefusal({ sql, now }: Transaction, destination: string, status: number): Promise<boolean> {
  const { since = now, refusals = 0, dropped = 0 } = (await sql.find("refusing_hooks", { destination })) ?? {};
  const isGivenUp = refusals + 1 >= PATIENCE.refusals && now - since >= PATIENCE.duration;
  const counts = { refusals: refusals + 1, dropped: dropped + Number(isGivenUp) };
  await sql.put("refusing_hooks", { destination }, { since, status, ...counts });
  return isGivenUp;
}

/** Of these hooks, the ones that have had a notice dropped and have taken none since. */
export async function givenUpAmong(sql: Sql, hooks: { destination: string }[]): Promise<RefusingHookRow[]> {
  const rows = await Promise.all(hooks.map(({ destination }) => sql.find("refusing_hooks", { destination })));
  return rows.flatMap((row) => (row?.dropped ? [row] : []));
}
