import { canonicalJson } from "../crypto/json.js";
import { sha256Hex } from "../crypto/sha256.js";
import type { Gate } from "../gate/gate.js";
import type { Command, Request, Write } from "../gate/handler.js";
import type { KeptRequest } from "../ledger/batch.js";
import { withReadAhead } from "../ledger/ledger.js";
import type { TaskName } from "../protocol/catalogue.js";
import { newStamp, type Stamp } from "../protocol/document.js";
import { type ErrorPayload, TaskError } from "../protocol/errors.js";
import { CONSEQUENTIAL, expired } from "../protocol/freshness.js";
import type { ReadAhead } from "../store/batch-sql.js";
import { findReply, type Pruned, replyKey } from "../store/replies.js";
import type { ReplyRow } from "../store/schema.js";
import type { Priority } from "../store/writer.js";

/** How a document was answered. It is all that is needed to give the same reply again. */
export interface TaskResult {
  stamp: Stamp;
  result?: unknown;
  error?: TaskError;
  repeated: boolean;
}

interface Delivery {
  request: Request;
  kept: KeptRequest;
  key: string;
  keepUntil: number;
  priority: Priority;
}

/** Another server recorded the same id while this one prepared. */
class Overtaken extends Error {}

/** Runs commands so that each document takes effect once: across copies in flight, restarts, and servers. */
export class Once {
  readonly #inFlight = new Map<string, { digest: string; outcome: Promise<TaskResult> }>();

  readonly #turns = new Map<string, Promise<TaskResult>>();

  constructor(private readonly gate: Gate) {}

  async run(
    command: Command<TaskName, unknown>,
    request: Request,
    keepUntil: number,
    priority: Priority,
  ): Promise<TaskResult> {
    const text = canonicalJson(request.document);
    const delivery = {
      request,
      keepUntil,
      priority,
      kept: { text, digest: sha256Hex(text) },
      key: replyKey(request.document.id),
    };
    const { key, kept } = delivery;
    for (let first = this.#inFlight.get(key); first; first = this.#inFlight.get(key)) {
      if (first.digest === kept.digest) return { ...(await first.outcome), repeated: true };
      await Promise.allSettled([first.outcome]);
    }
    const outcome = this.#firstOrStored(command, delivery).finally(() => this.#inFlight.delete(key));
    this.#inFlight.set(key, { digest: kept.digest, outcome });
    return outcome;
  }

  async #firstOrStored(command: Command<TaskName, unknown>, delivery: Delivery): Promise<TaskResult> {
    const stored = await findReply(this.gate.ledger.sql, delivery.key);
    if (stored) return repeat(stored, delivery);
    try {
      return await this.#inTurn(command.oneAtATime?.(delivery.request), () => this.#perform(command, delivery));
    } catch (error) {
      // What another server did with a copy may be the very reason that this one was refused.
      const mayHaveLost = error instanceof Overtaken || error instanceof TaskError;
      const winner = mayHaveLost && (await findReply(this.gate.ledger.sql, delivery.key));
      if (winner) return repeat(winner, delivery);
      throw error;
    }
  }

  #inTurn(key: string | undefined, perform: () => Promise<TaskResult>): Promise<TaskResult> {
    if (key === undefined) return perform();
    const turn: Promise<TaskResult> = (this.#turns.get(key)?.then(perform, perform) ?? perform()).finally(
      () => this.#turns.get(key) === turn && this.#turns.delete(key),
    );
    this.#turns.set(key, turn);
    return turn;
  }

  async #perform(command: Command<TaskName, unknown>, delivery: Delivery): Promise<TaskResult> {
    try {
      return await this.#write(await command.prepare(delivery.request, this.gate), delivery);
    } catch (error) {
      if (!isKept(error)) throw error;
      // A final refusal is remembered too, so that the document cannot be replayed once it would succeed.
      return this.#write(async () => error, delivery);
    }
  }

  #write(write: Write<unknown>, { request, kept, key, keepUntil, priority }: Delivery): Promise<TaskResult> {
    const readAhead: ReadAhead = (sql) => findReply(sql, key).then(() => write.readAhead?.(sql));
    const job = withReadAhead(readAhead, async (transaction) => {
      const { sql, now } = transaction;
      if (await findReply(sql, key)) throw new Overtaken();
      if (mayBeForgotten(request, keepUntil, transaction.pruned)) throw expired();
      const written = await write(transaction);
      const stamp = newStamp(now);
      const [result, error] = written instanceof TaskError ? [undefined, written] : [written, undefined];
      if (!error?.retryable) {
        const reply = JSON.stringify({ stamp, result, error: error?.payload });
        await sql.insert("replies", { id: key, digest: kept.digest, reply, given_at: now, keep_until: keepUntil });
      }
      return { stamp, result, error, repeated: false };
    });
    return this.gate.ledger.write(job, kept, priority);
  }
}

/** Only a clock that has been set back lets in a document whose first copy could have been answered and pruned. */
function mayBeForgotten({ document }: Request, keepUntil: number, { until, givenBy }: Pruned): boolean {
  return keepUntil <= until && Date.parse(document.issuedAt ?? "") <= givenBy + CONSEQUENTIAL.skewMs;
}

/** The framework's own codes come from its checks, which leave no trace. A task's final refusal is its answer. */
function isKept(error: unknown): error is TaskError {
  return error instanceof TaskError && !error.retryable && error.code.includes(":");
}

function repeat({ digest, reply }: ReplyRow, { kept }: Delivery): TaskResult {
  if (digest !== kept.digest)
    throw new TaskError("idConflict", "Another document has this id. Give each document a new one.");
  const { stamp, result, error }: { stamp: Stamp; result?: unknown; error?: ErrorPayload } = JSON.parse(reply);
  return { stamp, result, error: error && TaskError.fromPayload(error), repeated: true };
}
