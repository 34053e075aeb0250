import { isJsonObject } from "../crypto/json.js";
import { FetchFailure, fetchJson } from "../net/http.js";
import type { OutboxRow } from "../store/schema.js";
import { prepared } from "../store/sql.js";
import { backoffAfter, DELIVERY_LIMITS, type Sender, signed } from "./delivery.js";
import { deliverNotice } from "./notices/deliver.js";
import { isHook } from "./notices/hooks.js";
import { CHECKPOINT_SUBJECT } from "./witnesses/messages.js";

const MAX_REF_LENGTH = 256;
const DUE_AT_ONCE = 32;

const due = prepared((db, { now }: { now: number }) =>
  db
    .selectFrom("outbox")
    .selectAll()
    .where("due_at", "<=", now)
    .where("subject", "!=", CHECKPOINT_SUBJECT)
    .orderBy("due_at")
    .limit(DUE_AT_ONCE),
);

type Route = Pick<OutboxRow, "subject" | "destination">;

const nameOf = ({ subject, destination }: Route): string => `${subject} ${destination}`;

const isOwed = ({ due_at }: OutboxRow): boolean => due_at !== null;

const keyOf = ({ subject, destination, position }: OutboxRow): Partial<OutboxRow> => ({
  subject,
  destination,
  position,
});

/** Delivers marks and notices at least once. An anchor hears `revoked` only after it has acknowledged `issued`. */
export class OutboxRelay {
  readonly #underway = new Map<string, Promise<void>>();

  constructor(private readonly gate: Sender) {}

  /** Sends one subject's pending messages now, ignoring backoff. Returns all its messages, with their new state. */
  async deliver(subject: string): Promise<OutboxRow[]> {
    const { sql } = this.gate.ledger;
    await this.#tryRoutesOf((await sql.list("outbox", { subject })).filter(isOwed));
    return sql.list("outbox", { subject });
  }

  /** Sends the messages that are due. Claiming them in a write keeps other servers from sending them too. */
  async deliverDue(): Promise<void> {
    const { ledger, clock } = this.gate;
    while (await ledger.sql.first(due, { now: clock() })) {
      const claimed = await ledger.write(async ({ sql, now }) => {
        const messages = await sql.all(due, { now });
        for (const message of messages) {
          const backoff = backoffAfter(message.attempts);
          await sql.update("outbox", keyOf(message), { attempts: message.attempts + 1, due_at: now + backoff });
        }
        return messages;
      });
      await this.#tryRoutesOf(claimed);
      if (claimed.length < DUE_AT_ONCE) return;
    }
  }

  async idle(): Promise<void> {
    await Promise.allSettled(this.#underway.values());
  }

  /** Tries each route once, however many messages wait on it. */
  async #tryRoutesOf(messages: readonly OutboxRow[]): Promise<void> {
    const routes = new Map(messages.map((message) => [nameOf(message), message]));
    await Promise.all([...routes.values()].map((route) => this.#inTurn(route)));
  }

  /** One delivery at a time on each route, so that an earlier message cannot overtake a later one. */
  #inTurn({ subject, destination }: Route): Promise<void> {
    const key = nameOf({ subject, destination });
    const turn: Promise<void> = Promise.resolve(this.#underway.get(key))
      .then(() => this.#drain({ subject, destination }))
      .catch((error: Error) => this.gate.log.warn({ destination, subject, problem: error.message }, "delivery failed"))
      .finally(() => this.#underway.get(key) === turn && this.#underway.delete(key));
    this.#underway.set(key, turn);
    return turn;
  }

  async #drain(route: Route): Promise<void> {
    const { ledger } = this.gate;
    const owed = (await ledger.sql.list("outbox", route)).filter(isOwed);
    for (const message of owed.sort((a, b) => a.position - b.position)) {
      if (isHook(route.destination)) await deliverNotice(message, this.gate);
      else await this.#mark(message);
    }
  }

  /** Sends a message to an anchor, and keeps the ref that it answers with. */
  async #mark(message: OutboxRow): Promise<void> {
    const { ledger, settings } = this.gate;
    const anchor = settings().anchors.find(({ namespace }) => namespace === message.destination);
    if (!anchor) throw new FetchFailure("unreachable", "the anchor is no longer in the settings");
    const body = await signed(JSON.parse(message.body), this.gate);
    const answer = await fetchJson(anchor.url, { ...DELIVERY_LIMITS, body });
    const ref = isJsonObject(answer) ? answer.ref : undefined;
    if (typeof ref !== "string" || ref.length > MAX_REF_LENGTH || /\p{Cc}/u.test(ref))
      throw new FetchFailure("not-json", `its answer has no "ref" of at most ${MAX_REF_LENGTH} plain characters`);
    await ledger.write(({ sql }) => sql.update("outbox", keyOf(message), { due_at: null, ref }));
  }
}
