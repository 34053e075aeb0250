import pLimit from "p-limit";
import { formatDuration } from "../crypto/time.js";
import { GraderUnavailable } from "./grader.js";

interface Waiting {
  since: number;
  controller: AbortController;
}

/**
 * Gives a slow grader its answers a few at a time, in order of arrival, each with `timeout` from the start of its turn.
 * Under too much load it refuses newcomers and finishes what it has taken. Dropping those that had waited longest
 * would spend the grader on parts of exams and complete none.
 */
export class Turns {
  readonly #inTurn: ReturnType<typeof pLimit>;
  readonly #waiting = new Set<Waiting>();
  readonly #open = new Set<AbortController>();

  constructor(
    concurrency: number,
    private readonly timeout: number,
  ) {
    this.#inTurn = pLimit(concurrency);
  }

  async take<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const [longest] = this.#waiting;
    const since = performance.now();
    if (longest && since - longest.since > this.timeout) {
      const message = `Answers have been waiting for the grader for more than ${formatDuration(this.timeout)}.`;
      throw new GraderUnavailable("overloaded", message);
    }
    const controller = new AbortController();
    const waiting = { since, controller };
    this.#waiting.add(waiting);
    this.#open.add(controller);
    try {
      return await this.#inTurn(() => this.#run(waiting, work));
    } catch (error) {
      throw controller.signal.aborted ? controller.signal.reason : error;
    } finally {
      this.#open.delete(controller);
    }
  }

  close(): void {
    for (const controller of this.#open)
      controller.abort(new GraderUnavailable("unreachable", "The grader is closed."));
  }

  async #run<T>(waiting: Waiting, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { controller } = waiting;
    this.#waiting.delete(waiting);
    controller.signal.throwIfAborted();
    const began = performance.now();
    const timer = setTimeout(() => {
      const late = new GraderUnavailable("timed-out", `No verdict came within ${formatDuration(this.timeout)}.`);
      controller.abort(late);
      // Behind a grader that hangs, each of these would otherwise wait out a timeout of its own.
      for (const behind of this.#waiting) if (behind.since <= began) behind.controller.abort(late);
    }, this.timeout);
    return work(controller.signal).finally(() => clearTimeout(timer));
  }
}
