import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE, SECOND } from "../../crypto/time.js";
import { readHead } from "../../ledger/checkpoints.js";
import type { Sql } from "../../store/sql.js";
import { backoffAfter, type Sender } from "../delivery.js";
import { type Answer, addCheckpoint } from "./add-checkpoint.js";
import { CHECKPOINT_SUBJECT, messageTo } from "./messages.js";
import type { Witness } from "./settings.js";
import { lastAnswerOf } from "./stored.js";

/** Entries other than an admission wait this long after the last answer, so that a busy gate does not flood a witness. */
const PAUSE_WHEN_GROWN = 5 * SECOND;
/** An unchanged head is sent again, so that an old co-signature means a witness that is not being reached. */
const PAUSE_WHEN_UNCHANGED = 10 * MINUTE;
const MAX_BACKOFF = MINUTE;
const WAIT_AT_START = 2 * SECOND;

/** Delivers the outbox's checkpoints. Each witness has its own turn, so that no slow witness or hook holds up another. */
export class WitnessRelay {
  readonly #underway = new Map<string, Promise<void>>();
  /** The others are asked whatever the database says, since it may be an older copy. */
  readonly #askedSinceStart = new Set<string>();
  readonly #closing = new AbortController();
  #tidiedFor: readonly Witness[] | undefined;

  constructor(
    private readonly sender: Sender,
    private readonly reportFault: (fault: string) => Promise<void>,
  ) {}

  /** Gives a healthy witness the time to show a rollback before anything is allowed on the older copy. */
  async askBeforeServing(): Promise<void> {
    await this.startDue();
    await Promise.race([this.idle(), sleep(WAIT_AT_START, undefined, { ref: false })]);
  }

  /** Starts the deliveries that are due, and does not wait for them. */
  async startDue(): Promise<void> {
    const { settings, log } = this.sender;
    const { witnesses } = settings();
    for (const witness of witnesses.filter(({ key }) => !this.#underway.has(key))) {
      const { destination, subject } = messageTo(witness);
      const turn = this.#deliver(witness)
        .catch(({ message: problem }: Error) => {
          if (!this.#closing.signal.aborted) log.warn({ destination, subject, problem }, "delivery failed");
        })
        .finally(() => this.#underway.delete(witness.key));
      this.#underway.set(witness.key, turn);
    }
    if (witnesses !== this.#tidiedFor) await this.#dropUnlisted(witnesses);
  }

  async idle(): Promise<void> {
    await Promise.all(this.#underway.values());
  }

  /** What is cut short stays in the outbox. */
  close(): Promise<void> {
    this.#closing.abort();
    return this.idle();
  }

  async #deliver(witness: Witness): Promise<void> {
    const { ledger, clock } = this.sender;
    const last = await lastAnswerOf(ledger.sql, witness);
    const { fault } = await ledger.head();
    if (last?.objection && !fault) await this.reportFault(last.objection);
    // A witness that took a faulty history would refuse the true one once that was restored.
    if (fault && !last?.objection) return;
    if (!(await this.#isDue(ledger.sql, witness, clock())) || !(await this.#claim(witness))) return;
    this.#askedSinceStart.add(witness.key);
    const answer = await addCheckpoint(ledger, witness, last?.size ?? 0, this.#closing.signal);
    if ("objection" in answer && !ledger.fault) await this.reportFault(answer.objection);
    await this.#keep(witness, answer);
  }

  async #isDue(sql: Sql, witness: Witness, now: number): Promise<boolean> {
    if (!this.#askedSinceStart.has(witness.key)) return true;
    const message = await sql.find("outbox", messageTo(witness));
    if (message) return (message.due_at ?? now) <= now;
    const last = await lastAnswerOf(sql, witness);
    const pause = last?.size === (await readHead(sql)).size ? PAUSE_WHEN_UNCHANGED : PAUSE_WHEN_GROWN;
    // A clock that was set back must not hold a checkpoint up.
    return !last || Math.abs(now - last.answered_at) >= pause;
  }

  /** Putting the message off in a write keeps other servers from sending it too. */
  #claim(witness: Witness): Promise<boolean> {
    return this.sender.ledger.write(async ({ sql, now }) => {
      if (!(await this.#isDue(sql, witness, now))) return false;
      const { attempts = 0 } = (await sql.find("outbox", messageTo(witness))) ?? {};
      const due_at = now + Math.min(backoffAfter(attempts), MAX_BACKOFF);
      await sql.put("outbox", messageTo(witness), { body: "", attempts: attempts + 1, due_at });
      return true;
    });
  }

  #keep(witness: Witness, answer: Answer): Promise<void> {
    return this.sender.ledger.write(async ({ sql, now }) => {
      const { size = 0, checkpoint = null } = (await lastAnswerOf(sql, witness)) ?? {};
      const key = { verifier_key: witness.key };
      if ("objection" in answer) return sql.put("witnesses", key, { size, checkpoint, answered_at: now, ...answer });
      // Another server may have stored a later answer first.
      if (answer.size >= size) await sql.put("witnesses", key, { answered_at: now, objection: null, ...answer });
      // An admission since the claim has set the attempts back, and is still owed its checkpoint.
      if ((await sql.find("outbox", messageTo(witness)))?.attempts) await sql.remove("outbox", messageTo(witness));
    });
  }

  async #dropUnlisted(witnesses: readonly Witness[]): Promise<void> {
    const { ledger } = this.sender;
    const listed = witnesses.map((witness) => messageTo(witness).destination);
    for (const { subject, destination } of await ledger.sql.list("outbox", { subject: CHECKPOINT_SUBJECT })) {
      if (!listed.includes(destination))
        await ledger.write(({ sql }) => sql.remove("outbox", { subject, destination }));
    }
    this.#tidiedFor = witnesses;
  }
}
