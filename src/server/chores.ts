import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { enforceDeadlines } from "../admission/deadlines.js";
import { HOUR, MINUTE, SECOND } from "../crypto/time.js";
import type { Gate } from "../gate/gate.js";
import { LedgerFault } from "../ledger/records.js";
import { hasRepliesToPrune } from "../store/replies.js";
import { reportFault } from "./failures.js";
import type { OpenGate } from "./open-gate.js";

/** A reply outlives its document's window by this much, so that a clock set back a little refuses nothing. */
const REPLY_GRACE = HOUR;

type Chore = (gate: OpenGate, stopping: AbortSignal) => Promise<void>;

const CHORES: [name: string, every: number, Chore][] = [
  ["outbox", SECOND, ({ courier }) => courier.deliverDue()],
  ["deadlines", MINUTE, enforceDeadlines],
  ["ledger file", SECOND, async ({ store }) => store.file?.check()],
  ["old replies", MINUTE, pruneOldReplies],
  ["audit", 6 * HOUR, auditInBackground],
];

/** Starts the work that no request asks for. Returns what stops it. */
export function startChores(gate: OpenGate): () => Promise<void> {
  const stop = new AbortController();
  const running = CHORES.map(async ([chore, every, run]) => {
    while (!stop.signal.aborted) {
      const pause = await run(gate, stop.signal).then(
        () => every,
        (error: Error) => {
          gate.log.warn({ chore, why: error.message }, "background work failed, and will be tried again");
          return Math.min(every, 10 * SECOND);
        },
      );
      await Promise.allSettled([sleep(pause, undefined, { signal: stop.signal })]);
    }
  });
  return async () => {
    stop.abort();
    await Promise.all(running);
  };
}

export async function pruneOldReplies({ ledger, clock }: Gate, stopping?: AbortSignal): Promise<void> {
  const before = clock() - REPLY_GRACE;
  while (!stopping?.aborted && (await hasRepliesToPrune(ledger.sql, before))) await ledger.prune(before);
}

/** Rehashes the whole ledger between requests. Only a clean pass lifts a fault, such as after a restore. */
export async function auditInBackground(gate: OpenGate, stopping?: AbortSignal): Promise<void> {
  const { ledger, log, metrics } = gate;
  const head = await ledger.head();
  try {
    for await (const _ of await ledger.walk(head)) {
      await nextTurn();
      if (stopping?.aborted) return;
    }
  } catch (error) {
    if (!(error instanceof LedgerFault)) throw error;
    await reportFault(gate, error);
    return metrics.audits.inc();
  }
  if (head.fault) await ledger.setFault(null);
  metrics.audits.inc();
  log.info({ entries: head.size }, "the background audit found no fault");
}
