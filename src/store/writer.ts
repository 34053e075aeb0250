import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { Sql, StoreError, storeError } from "./sql.js";

export const MAX_BATCH = 256;
export const MAX_WAITING = 2048;
/** A commit costs as much as several requests, so a batch smaller than this is worth a few milliseconds' wait. */
const WORTH_A_COMMIT = 32;
const MAX_GATHERING = 10;

/** What the jobs of one transaction share. */
export interface Batch {
  /** Runs after the last job, before the commit. */
  seal(): Promise<void>;
  committed(): void;
}

interface Job<B> {
  run(batch: B): Promise<unknown>;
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
  readonly #waiting: Job<B>[] = [];
  #draining: Promise<void> | undefined;
  #lastBatch = 0;

  constructor(
    private readonly sql: Sql,
    private readonly begin: (transaction: Sql) => Promise<B>,
  ) {}

  get waiting(): number {
    return this.#waiting.length;
  }

  write<Result>(run: (batch: B) => Promise<Result>): Promise<Result> {
    if (this.#waiting.length >= MAX_WAITING) return Promise.reject(new StoreError("too many writes are waiting"));
    return new Promise((resolve, reject) => {
      this.#waiting.push({ run, resolve: resolve as Job<B>["resolve"], reject });
      this.#draining ??= this.#drain();
    });
  }

  async idle(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    do {
      await this.#gather();
      const jobs = this.#waiting.splice(0, MAX_BATCH);
      await this.#commit(jobs);
      this.#lastBatch = jobs.length;
    } while (this.#waiting.length > 0);
    this.#draining = undefined;
  }

  /** Lets what has already arrived join the batch. Under load it waits while more keeps coming; a lone client never waits. */
  async #gather(): Promise<void> {
    await nextTurn();
    const deadline = performance.now() + MAX_GATHERING;
    let seen = this.#lastBatch > 1 ? 0 : 1;
    while (this.#waiting.length > seen && this.#waiting.length < WORTH_A_COMMIT && performance.now() < deadline) {
      seen = this.#waiting.length;
      await sleep(1);
    }
  }

  async #commit(jobs: Job<B>[]): Promise<void> {
    try {
      const answers = await this.sql.db.transaction().execute((db) => this.#run(jobs, new Sql(db, this.sql.dialect)));
      for (const answer of answers) answer();
    } catch (error) {
      if (error instanceof Spoiled) {
        error.job.reject(error.cause);
        this.#waiting.unshift(...jobs.filter((job) => job !== error.job));
      } else {
        for (const job of jobs) job.reject(storeError(error));
      }
    }
  }

  /** Jobs check before they write, so a refusal leaves the transaction clean and needs no savepoint. */
  async #run(jobs: Job<B>[], transaction: Sql): Promise<(() => void)[]> {
    const batch = await this.begin(transaction);
    const answers = [(): void => batch.committed()];
    for (const job of jobs) {
      const writesBefore = transaction.writes;
      try {
        const result = await job.run(batch);
        answers.push(() => job.resolve(result));
      } catch (error) {
        if (transaction.writes > writesBefore || error instanceof StoreError) throw new Spoiled(job, error);
        answers.push(() => job.reject(error));
      }
    }
    await batch.seal();
    return answers;
  }
}
