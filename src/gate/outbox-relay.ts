import type { Logger } from "pino";
import { isJsonObject } from "../crypto/json.js";
import type { Signer } from "../crypto/keys.js";
import { withProof } from "../crypto/proof.js";
import { type Clock, MINUTE, SECOND, timestamp } from "../crypto/time.js";
import type { Ledger } from "../ledger/ledger.js";
import { FetchFailure, fetchBytes, fetchJson } from "../net/http.js";
import type { OutboxRow } from "../store/schema.js";
import { prepared } from "../store/sql.js";
import { type Settings, WEBHOOK } from "./settings.js";

const LIMITS = { timeout: 3 * SECOND, maxBytes: 16 * 1024 };
const MAX_REF_LENGTH = 256;
const MAX_BACKOFF = 10 * MINUTE;
const DUE_AT_ONCE = 32;

const due = prepared((db, { now }: { now: number }) =>
  db.selectFrom("outbox").selectAll().where("due_at", "<=", now).orderBy("due_at").limit(DUE_AT_ONCE),
);

type Route = Pick<OutboxRow, "subject" | "destination">;

const nameOf = ({ subject, destination }: Route): string => `${subject} ${destination}`;

const isOwed = ({ due_at }: OutboxRow): boolean => due_at !== null;

const keyOf = ({ subject, destination, position }: OutboxRow): Partial<OutboxRow> => ({
  subject,
  destination,
  position,
});

/** Delivers the outbox at least once. An anchor hears `revoked` only after it has acknowledged `issued`. */
export class OutboxRelay {
  readonly #underway = new Map<string, Promise<void>>();

  constructor(
    private readonly gate: { ledger: Ledger; signer: Signer; clock: Clock; log: Logger; settings(): Settings },
  ) {}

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
          const backoff = Math.min(SECOND * 2 ** message.attempts, MAX_BACKOFF);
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
      const ref = await this.#send(message);
      await ledger.write(({ sql }) =>
        ref === undefined
          ? sql.remove("outbox", keyOf(message))
          : sql.update("outbox", keyOf(message), { due_at: null, ref }),
      );
    }
  }

  /** Resolves to the anchor's ref. A webhook has none, and leaves nothing to keep. */
  async #send({ destination, body }: OutboxRow): Promise<string | undefined> {
    const { signer, clock, settings } = this.gate;
    const signed = await withProof(JSON.parse(body), signer, {
      created: timestamp(clock()),
      proofPurpose: "assertionMethod",
    });
    const { webhook, anchors } = settings();
    if (destination === WEBHOOK) {
      if (webhook) await fetchBytes(webhook.url, { ...LIMITS, body: signed });
      return undefined;
    }
    const anchor = anchors.find(({ namespace }) => namespace === destination);
    if (!anchor) throw new FetchFailure("unreachable", "the anchor is no longer in the settings");
    const answer = await fetchJson(anchor.url, { ...LIMITS, body: signed });
    const ref = isJsonObject(answer) ? answer.ref : undefined;
    if (typeof ref === "string" && ref.length <= MAX_REF_LENGTH && !/\p{Cc}/u.test(ref)) return ref;
    throw new FetchFailure("not-json", `its answer has no "ref" of at most ${MAX_REF_LENGTH} plain characters`);
  }
}
