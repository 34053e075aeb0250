import type { Permit } from "../enforcer.js";

/** A permit for an exchange in which the tool may ask for more input. */
export interface Exchange {
  permit: Permit;
  isSafeToRepeat: boolean;
  /** On the clock of `performance.now()`. Asking for input again does not move it. */
  until: number;
}

interface Paused {
  exchange: Exchange;
  state: unknown;
  timer: NodeJS.Timeout;
}

/** Calls whose tool has asked for more input. Each keeps its permit, so that one decision covers the whole exchange. */
export class PausedCalls {
  readonly #paused = new Map<string, Paused>();

  /** `state` is what the tool wants back with the input. */
  pause(key: string, exchange: Exchange, state: unknown): void {
    void this.#abandon(key);
    const timer = setTimeout(() => this.#abandon(key), Math.max(exchange.until - performance.now(), 0)).unref();
    this.#paused.set(key, { exchange, state, timer });
  }

  /** Gives the permit once, to the call that goes on from there. A call that starts afresh ends the paused one. */
  async resume(key: string, from: { state: unknown } | undefined): Promise<Exchange | undefined> {
    if (from && this.#paused.get(key)?.state === from.state) return this.#take(key);
    await this.#abandon(key);
    return undefined;
  }

  async endAll(): Promise<void> {
    await Promise.all([...this.#paused.keys()].map((key) => this.#abandon(key)));
  }

  /** A tool may have acted before it asked. */
  async #abandon(key: string): Promise<void> {
    const exchange = this.#take(key);
    await exchange?.permit.finish(exchange.isSafeToRepeat ? "failed" : "unknown");
  }

  #take(key: string): Exchange | undefined {
    const paused = this.#paused.get(key);
    clearTimeout(paused?.timer);
    this.#paused.delete(key);
    return paused?.exchange;
  }
}
