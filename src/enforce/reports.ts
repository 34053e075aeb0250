import type { Connection } from "../client/connection.js";
import { DAY, MINUTE, SECOND } from "../crypto/time.js";
import { TaskError } from "../protocol/errors.js";
import { CONSEQUENTIAL } from "../protocol/freshness.js";
import type { ReportRequest } from "../protocol/payloads.js";

const FIRST_PAUSES = [1, 5, 30].map((seconds) => seconds * SECOND);
const LATER_PAUSE = 2 * MINUTE;
/** A request that was delayed on its way can still take effect for so long. */
const MAY_ARRIVE_FOR = CONSEQUENTIAL.maxAgeMs + CONSEQUENTIAL.skewMs;
/** While the gate hangs, every call leaves one. If one more did take effect, its outcome becomes unknown. */
const MAX_UNCONFIRMED = 1000;
const KEPT_FOR = DAY;

export const isFinal = (error: unknown): boolean => error instanceof TaskError && !error.retryable;

interface Pending {
  connection: Connection;
  report: ReportRequest;
  /** The agent whose next decision must wait for it, if any. */
  agent: string | undefined;
  /** The gate may never have made the decision, or may do so only after this report has reached it. */
  isUnconfirmed?: boolean;
  /** On the clock of `performance.now()`. */
  since: number;
  tries: number;
}

/** Tells the gate what happened. Repeating a report is harmless, so one that did not arrive is sent again. */
export class Reports {
  readonly #inFlight = new Map<Promise<unknown>, Pending>();
  readonly #waiting = new Map<Pending, NodeJS.Timeout>();

  constructor(private readonly onError: (error: Error) => void) {}

  /** Resolves after the first try, to whether the gate recorded it. Later tries keep no process alive. */
  send(connection: Connection, report: ReportRequest, agent?: string): Promise<boolean> {
    return this.#try({ connection, report, agent, since: performance.now(), tries: 0 });
  }

  /** Says that nothing ran, after a request that got no answer. If it took effect, the gate waits for this. */
  abandon(connection: Connection, decisionId: string, agent: string): void {
    const held = [...this.#inFlight.values(), ...this.#waiting.keys()];
    if (held.filter(({ isUnconfirmed }) => isUnconfirmed).length >= MAX_UNCONFIRMED) return;
    const report = { decisionId, stage: "execution", result: "failed" } as const;
    void this.#try({ connection, report, agent, isUnconfirmed: true, since: performance.now(), tries: 0 });
  }

  /** Waits for the reports that are on their way: all, or this agent's. Its late ones are tried again at once. */
  async idle(agent?: string): Promise<void> {
    const late = (): Pending[] => (agent ? [...this.#waiting.keys()].filter((each) => each.agent === agent) : []);
    const [oldest] = late();
    if (oldest) {
      // One goes first. In an outage every call leaves a report, and must not send all the earlier ones again.
      await this.#try(oldest);
      const rest = late();
      if (!rest.some(({ report }) => report === oldest.report)) for (const pending of rest) void this.#try(pending);
    }
    await Promise.all(
      [...this.#inFlight].flatMap(([sending, pending]) => (!agent || pending.agent === agent ? sending : [])),
    );
  }

  #try(pending: Pending): Promise<boolean> {
    clearTimeout(this.#waiting.get(pending));
    this.#waiting.delete(pending);
    const sending = pending.connection.send("report", pending.report).then(
      () => true,
      (cause: Error) => {
        this.#failed(pending, cause);
        return false;
      },
    );
    this.#inFlight.set(sending, pending);
    return sending.finally(() => this.#inFlight.delete(sending));
  }

  #failed(pending: Pending, cause: Error): void {
    const { report, tries, isUnconfirmed } = pending;
    const age = performance.now() - pending.since;
    if (isUnconfirmed && cause instanceof TaskError) {
      const mayYetArrive = cause.code === "action/report:unknownDecision" && age < MAY_ARRIVE_FOR;
      // The gate is up, so trying before each of the agent's decisions would only add to its load.
      if (mayYetArrive || (cause.retryable && age < KEPT_FOR)) this.#tryLater({ ...pending, agent: undefined });
      return;
    }
    const isLast = isFinal(cause) || age >= KEPT_FOR;
    if (!isLast) this.#tryLater(pending);
    // The caller has already heard that an unconfirmed request got no answer.
    if ((tries > 0 || isUnconfirmed) && !isLast) return;
    const problem = `${report.decisionId}: ${report.stage} ${report.result} is not recorded${isLast ? "" : " yet"}.`;
    this.onError(Object.assign(new Error(`${problem} ${cause.message}`, { cause }), { code: "reportFailed" }));
  }

  #tryLater(failed: Pending): void {
    const pending = { ...failed, tries: failed.tries + 1 };
    const timer = setTimeout(() => this.#try(pending), FIRST_PAUSES[failed.tries] ?? LATER_PAUSE);
    this.#waiting.set(pending, timer.unref());
  }
}
