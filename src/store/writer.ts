import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../crypto/time.js";
import { type BatchSql, type ReadAhead, SharedFailure } from "./batch-sql.js";
import { type Sql, StoreError, storeError } from "./sql.js";
import { isDiskFull } from "./sqlite.js";
import type { Store } from "./store.js";

export const MAX_BATCH = 256;
/** Milliseconds of work after which a batch takes no further job. On SQLite nothing else runs meanwhile. */
const MAX_BATCH_TIME = 50;
/** Of each priority. */
export const MAX_WAITING = 2048;
const STUCK_AFTER = 2 * SECOND;
/** A commit costs as much as several requests, so a batch smaller than this is worth a few milliseconds' wait. */
const WORTH_A_COMMIT = 32;
const MAX_GATHERING = 10;

/** An urgent write goes before all ordinary ones, never shares their batch, and may use the disk's reserve. */
export type Priority = "urgent" | "ordinary";

/** What the jobs of one transaction share. */
export interface Batch {
  /** Runs after the last job, before the commit. */
  seal(): Promise<void>;
  committed(): void;
}

interface Job<B> {
  priority: Priority;
  run(batch: B): Promise<unknown>;
  readAhead?: ReadAhead;
  /** A statement that it shared with other jobs was refused, so its next batch shares none. */
  isSuspect?: boolean;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/** A job failed after it had written, so its batch must be undone. */
class Spoiled<B> extends Error {
  constructor(
    readonly job: Job<B>,
    cause: unknown,
  ) {
    super("a job failed part-way", { cause });
  }
}

/**
 * The one writer. Jobs that are waiting share a transaction, and so a sync to disk; none is answered before the commit.
 * A job may run more than once, so it must touch nothing but its batch.
 */
export class Writer<B extends Batch> {
  readonly #queues: Record<Priority, Job<B>[]> = { urgent: [], ordinary: [] };
  #draining: Promise<void> | undefined;
  #lastBatch = 0;
  #progressAt = 0;

  constructor(
    private readonly store: Store,
    private readonly begin: (transaction: Sql) => Promise<B>,
    private readonly maxBatchTime = MAX_BATCH_TIME,
  ) {}

  get waiting(): number {
    return this.#queues.urgent.length + this.#queues.ordinary.length;
  }

  /** It has work, and has not finished a job for some time. */
  get isStuck(): boolean {
    return this.#draining !== undefined && performance.now() - this.#progressAt > STUCK_AFTER;
  }

  write<Result>(
    run: (batch: B) => Promise<Result>,
    priority: Priority = "ordinary",
    readAhead?: ReadAhead,
  ): Promise<Result> {
    const queue = this.#queues[priority];
    if (queue.length >= MAX_WAITING) return Promise.reject(new StoreError("too many writes are waiting"));
    return new Promise((resolve, reject) => {
      queue.push({ priority, run, readAhead, resolve: resolve as Job<B>["resolve"], reject });
      this.#draining ??= this.#drain();
    });
  }

  async idle(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    this.#progressAt = performance.now();
    do {
      await this.#gather();
      const jobs = await this.#nextBatch();
      if (jobs.length > 0) await this.#commit(jobs);
      this.#lastBatch = jobs.length;
    } while (this.waiting > 0);
    this.#draining = undefined;
  }

  /** Lets what has already arrived join the batch. Under load it waits while more keeps coming; a lone client never waits. */
  async #gather(): Promise<void> {
    await nextTurn();
    const deadline = performance.now() + MAX_GATHERING;
    let seen = this.#lastBatch > 1 ? 0 : 1;
    while (this.waiting > seen && this.waiting < WORTH_A_COMMIT && performance.now() < deadline) {
      seen = this.waiting;
      await sleep(1);
    }
  }

  async #nextBatch(): Promise<Job<B>[]> {
    const { urgent, ordinary } = this.#queues;
    if (urgent.length > 0) return urgent.splice(0, MAX_BATCH);
    if ((await this.store.reserve?.refill()) === false) {
      const full = new StoreError("the disk is full, and what is left is kept for supervisors");
      for (const job of ordinary.splice(0)) job.reject(full);
    }
    return ordinary.splice(0, MAX_BATCH);
  }

  async #commit(jobs: Job<B>[]): Promise<void> {
    try {
      for (const answer of await this.store.transact((transaction) => this.#run(jobs, transaction))) answer();
    } catch (error) {
      const cause = error instanceof Spoiled ? error.cause : storeError(error);
      if (cause instanceof SharedFailure) for (const job of jobs) job.isSuspect = true;
      const runsAgain = cause instanceof SharedFailure || (await this.#madeRoom(jobs, cause));
      const failed = runsAgain ? [] : error instanceof Spoiled ? [error.job] : jobs;
      for (const job of failed) job.reject(cause);
      this.#putBack(jobs.filter((job) => !failed.includes(job)));
    }
  }

  #putBack(jobs: Job<B>[]): void {
    for (const job of jobs.toReversed()) this.#queues[job.priority].unshift(job);
  }

  async #madeRoom(jobs: Job<B>[], cause: unknown): Promise<boolean> {
    if (!isDiskFull(cause) || jobs[0]?.priority !== "urgent") return false;
    return (await this.store.reserve?.release()) ?? false;
  }

  /** Jobs check before they write, so a refusal leaves the transaction clean and needs no savepoint. */
  async #run(jobs: Job<B>[], transaction: BatchSql): Promise<(() => void)[]> {
    if (jobs.some(({ isSuspect }) => isSuspect)) transaction.sharesRoundTrips = false;
    const batch = await this.begin(transaction);
    await transaction.readAhead(jobs.flatMap(({ readAhead }) => readAhead ?? []));
    const answers = [(): void => batch.committed()];
    const deadline = performance.now() + this.maxBatchTime;
    for (const [index, job] of jobs.entries()) {
      const writesBefore = transaction.writes;
      try {
        const result = await job.run(batch);
        answers.push(() => job.resolve(result));
      } catch (error) {
        if (transaction.writes > writesBefore || error instanceof StoreError) throw new Spoiled(job, error);
        answers.push(() => job.reject(error));
      }
      this.#progressAt = performance.now();
      if (this.#progressAt >= deadline) this.#putBack(jobs.splice(index + 1));
    }
    await batch.seal();
    return answers;
  }
}
