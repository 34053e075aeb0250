import { setImmediate as nextTurn } from "node:timers/promises";
import { HOUR, SECOND } from "../crypto/time.js";
import { objectionAmong } from "../gate/witnesses/stored.js";
import type { Pause } from "../ledger/audit/state.js";
import { auditLive } from "../ledger/live-audit.js";
import { reportFault } from "./failures.js";
import { LEDGER_RULES } from "./ledger-rules.js";
import type { OpenGate } from "./open-gate.js";

const AUDIT_INTERVAL = 6 * HOUR;
const RETRY_INTERVAL = 10 * SECOND;
/** Milliseconds that the audit may run before it lets requests have the thread. */
const TIME_SLICE = 4;
/** A ledger of up to this many entries takes about a second, so it is audited before the first request. */
export const MAX_AUDITED_BEFORE_SERVING = 2000;

/** Audits at start, every six hours, when another program has written to the SQLite file, and when a witness relents. */
export class AuditSchedule {
  #dueAt = 0;
  /** A witness objected when the last audit began, so that audit could lift no fault. */
  #wasObjectedTo = false;

  constructor(private readonly gate: OpenGate) {}

  async runBeforeServing(): Promise<void> {
    if ((await this.gate.ledger.head()).size <= MAX_AUDITED_BEFORE_SERVING) await this.runIfDue();
  }

  async runIfDue(stopping?: AbortSignal): Promise<void> {
    const hasRelented = this.#wasObjectedTo && !(await this.#isObjectedTo());
    if (!hasRelented && !this.gate.store.file?.wasEdited() && performance.now() < this.#dueAt) return;
    try {
      this.#wasObjectedTo = await this.#isObjectedTo();
      await auditInBackground(this.gate, stopping);
      this.#dueAt = performance.now() + AUDIT_INTERVAL;
    } catch (error) {
      if (stopping?.aborted) return;
      this.#dueAt = performance.now() + RETRY_INTERVAL;
      this.gate.log.warn({ why: (error as Error).message }, "the background audit failed, and will be tried again");
    }
  }

  async #isObjectedTo(): Promise<boolean> {
    return (await objectionAmong(this.gate.ledger.sql, this.gate.settings.witnesses)) !== undefined;
  }
}

/** Sets the ledger's fault if it finds one. Nothing but a clean audit lifts a fault. */
export async function auditInBackground(gate: OpenGate, stopping?: AbortSignal): Promise<void> {
  const { keys, store, ledger, log, metrics } = gate;
  const { fault } = await ledger.head();
  const { size, problem } = await auditLive(store, { keys, rules: LEDGER_RULES, pause: timeSlices(stopping) });
  // An older copy of a ledger is sound, so the audit alone cannot overrule a witness.
  const found = problem ?? (await objectionAmong(ledger.sql, gate.settings.witnesses));
  if (found) await reportFault(gate, found);
  else {
    // A fault that arose meanwhile may lie in what the audit had already read.
    if (fault && fault === (await ledger.head()).fault) await ledger.setFault(null);
    // Before the gate listens, a failure to start must be the only thing that it prints.
    log[stopping ? "info" : "debug"]({ entries: size }, "the background audit found no fault");
  }
  metrics.audits.inc();
}

/** SQLite's queries resolve without a turn of the event loop, so a long run of them would hold up every request. */
function timeSlices(stopping: AbortSignal | undefined): Pause {
  let sliceEnd = 0;
  return async () => {
    if (performance.now() < sliceEnd) return;
    await nextTurn();
    stopping?.throwIfAborted();
    sliceEnd = performance.now() + TIME_SLICE;
  };
}
