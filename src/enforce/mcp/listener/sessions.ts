import { Refused } from "../../../client/refusal.js";
import { digest } from "../../../crypto/digest.js";
import { MINUTE, SECOND } from "../../../crypto/time.js";
import type { Caller } from "../../tools/tool-gate.js";
import type { Session } from "./session.js";
import type { Bearer } from "./token.js";

/** Each may be a process. */
const MAX_SESSIONS = 256;
const MAX_SESSIONS_PER_AGENT = 16;
const IDLE_LIMIT = 30 * MINUTE;
const SWEEP_PAUSE = 10 * SECOND;

/** In place of an id, for the session that an agent's stateless requests share. No header can spell it. */
export const STATELESS = "\n";

export class TooManySessions extends Error {}

interface Held {
  agent: string;
  opening: Promise<Session>;
  session?: Session;
  usedAt: number;
  /** When the longest-lived token that it has been used with expires. */
  expiresAt: number;
}

/** The caller is part of the key, so a session's id is of no use to another agent. */
const keyOf = (caller: Caller, id: string): string => digest([caller, id]);

/** The listener's sessions. One ends when its server does, when its token expires, or when it is long unused. */
export class Sessions {
  readonly #held = new Map<string, Held>();
  readonly #closing = new Set<Promise<void>>();
  readonly #sweeper = setInterval(() => this.#sweep(), SWEEP_PAUSE).unref();
  #isClosed = false;

  constructor(private readonly start: (caller: Caller) => Promise<Session>) {}

  find({ caller, expiresAt }: Bearer, id: string): Promise<Session> | undefined {
    const held = this.#held.get(keyOf(caller, id));
    if (held) Object.assign(held, { usedAt: Date.now(), expiresAt: Math.max(held.expiresAt, expiresAt) });
    return held?.opening;
  }

  open({ caller, expiresAt }: Bearer, id: string): Promise<Session> {
    if (this.#isClosed) throw new Refused("gateUnavailable", "The listener is stopping. Try later.");
    this.#makeRoom(caller.agent);
    const key = keyOf(caller, id);
    const held: Held = { agent: caller.agent, opening: this.start(caller), usedAt: Date.now(), expiresAt };
    this.#held.set(key, held);
    const ended = held.opening.then((session) => {
      held.session = session;
      return session.relay.ended;
    });
    void Promise.allSettled([ended]).then(() => this.#held.get(key) === held && this.#end(key));
    return held.opening;
  }

  end({ caller }: Bearer, id: string): void {
    this.#end(keyOf(caller, id));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#sweeper);
    for (const key of this.#held.keys()) this.#end(key);
    await Promise.all(this.#closing);
  }

  /** Clients often leave without ending their session, so an agent's least used one gives way. */
  #makeRoom(agent: string): void {
    const own = [...this.#held].filter(([, held]) => held.agent === agent);
    if (own.length >= MAX_SESSIONS_PER_AGENT) {
      const [oldest] = own.filter(([, { session }]) => session?.isIdle).sort(([, a], [, b]) => a.usedAt - b.usedAt);
      if (!oldest) throw new TooManySessions(`You have ${MAX_SESSIONS_PER_AGENT} sessions in use. End one first.`);
      this.#end(oldest[0]);
    }
    if (this.#held.size + this.#closing.size >= MAX_SESSIONS)
      throw new TooManySessions("The listener is full. Try later.");
  }

  #sweep(): void {
    const now = Date.now();
    for (const [key, { session, usedAt, expiresAt }] of this.#held) {
      // A tool that is running is left to finish, or its outcome would be unknown.
      const isOver = now >= expiresAt && !session?.relay.isRunningTool;
      if (isOver || (session?.isIdle && now - usedAt > IDLE_LIMIT)) this.#end(key);
    }
  }

  #end(key: string): void {
    const opening = this.#held.get(key)?.opening;
    if (!opening) return;
    this.#held.delete(key);
    const closing = opening
      .then(
        (session) => session.close(),
        () => {},
      )
      .finally(() => this.#closing.delete(closing));
    this.#closing.add(closing);
  }
}
