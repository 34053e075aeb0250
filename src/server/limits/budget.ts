import { MINUTE } from "../../crypto/time.js";

/** Callers counted in one minute. Any more go uncounted, so that many addresses cannot exhaust the memory. */
export const MAX_CALLERS = 100_000;

/** What each caller has spent in the current minute, which starts with the first request after the last one ended. */
export class Budget<Caller = string> {
  renewsAt = 0;
  readonly #spent = new Map<Caller, number>();

  /** Spends `amount`, unless that would take the caller past the limit. */
  take(caller: Caller, limit: number, now: number, amount = 1): boolean {
    // A clock that is set back must not stretch the minute.
    if (now >= this.renewsAt || now < this.renewsAt - MINUTE) {
      this.#spent.clear();
      this.renewsAt = now + MINUTE;
    }
    const spent = this.#spent.get(caller) ?? 0;
    if (spent + amount > limit) return false;
    if (spent > 0 || this.#spent.size < MAX_CALLERS) this.#spent.set(caller, spent + amount);
    return true;
  }

  refund(caller: Caller, amount = 1): void {
    const spent = this.#spent.get(caller);
    if (spent) this.#spent.set(caller, Math.max(0, spent - amount));
  }
}
