import { setTimeout as sleep } from "node:timers/promises";
import { enforceDeadlines } from "../admission/deadlines.js";
import { noticeExpiring } from "../admission/expiring.js";
import { HOUR, MINUTE, SECOND } from "../crypto/time.js";
import type { Gate } from "../gate/gate.js";
import { hasRepliesToPrune } from "../store/replies.js";
import type { AuditSchedule } from "./background-audit.js";
import type { OpenGate } from "./open-gate.js";

/** A reply outlives its document's window by this much, so that a clock set back a little refuses nothing. */
const REPLY_GRACE = HOUR;

type Job = (gate: OpenGate, stopping: AbortSignal) => Promise<void>;

const jobsWith = (audits: AuditSchedule): [name: string, every: number, Job][] => [
  ["outbox", SECOND, ({ relay }) => relay.deliverDue()],
  ["witnesses", SECOND / 2, ({ witnessRelay }) => witnessRelay.startDue()],
  ["deadlines", MINUTE, enforceDeadlines],
  ["expiring", MINUTE, noticeExpiring],
  ["fault notices", SECOND, ({ faultNotices, url }) => faultNotices.deliverDue(url)],
  ["ledger file", SECOND, async ({ store }) => store.file?.check()],
  ["old replies", MINUTE, pruneOldReplies],
  ["audit", SECOND, (_gate, stopping) => audits.runIfDue(stopping)],
];

/** Starts the work that no request asks for. Returns what stops it. */
export function startBackgroundJobs(gate: OpenGate, audits: AuditSchedule): () => Promise<void> {
  const stop = new AbortController();
  const running = jobsWith(audits).map(async ([job, every, run]) => {
    while (!stop.signal.aborted) {
      const pause = await run(gate, stop.signal).then(
        () => every,
        (error: Error) => {
          gate.log.warn({ job, why: error.message }, "background work failed, and will be tried again");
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
