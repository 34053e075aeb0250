import { setTimeout as pause } from "node:timers/promises";
import type { Connection } from "../client/connection.js";
import { SECOND } from "../crypto/time.js";
import { TaskError } from "../protocol/errors.js";
import type { ReportRequest } from "../protocol/payloads.js";

const RETRY_PAUSES = [1, 5, 30, 120].map((seconds) => seconds * SECOND);

export const isFinal = (error: unknown): boolean => error instanceof TaskError && !error.retryable;

/** Tells the gate what happened. Repeating a report is harmless, so one that did not arrive is sent again. */
export class Reports {
  /** Each with the agent whose next decision must wait for it, if any. */
  readonly #inFlight = new Map<Promise<unknown>, string | undefined>();

  constructor(private readonly onError: (error: Error) => void) {}

  /** Resolves after the first try, to whether the gate recorded it. Later tries keep no process alive. */
  send(
    connection: Connection,
    report: ReportRequest,
    agent?: string,
    pauses: number[] = RETRY_PAUSES,
  ): Promise<boolean> {
    const sending = connection.send("report", report).then(
      () => true,
      (cause: Error) => {
        const [next, ...later] = isFinal(cause) ? [] : pauses;
        const { decisionId, stage, result } = report;
        if (next)
          void pause(next, undefined, { ref: false }).then(() => this.send(connection, report, undefined, later));
        if (!next || pauses === RETRY_PAUSES) {
          const problem = `${decisionId}: ${stage} ${result} is not recorded${next ? " yet" : ""}. ${cause.message}`;
          this.onError(Object.assign(new Error(problem, { cause }), { code: "reportFailed" }));
        }
        return false;
      },
    );
    this.#inFlight.set(sending, agent);
    return sending.finally(() => this.#inFlight.delete(sending));
  }

  /** Waits for the reports that are on their way: all of them, or those that were sent for this agent. */
  async idle(agent?: string): Promise<void> {
    await Promise.all(
      [...this.#inFlight].flatMap(([sending, of]) => (agent === undefined || of === agent ? sending : [])),
    );
  }
}
