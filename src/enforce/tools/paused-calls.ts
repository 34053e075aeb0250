import type { Permit } from "../enforcer.js";

interface Paused {
  permit: Permit;
  state: unknown;
  timer: NodeJS.Timeout;
}

/** Calls whose tool has asked for more input. Each keeps its permit, so that one decision covers the whole exchange. */
export class PausedCalls {
  readonly #paused = new Map<string, Paused>();

  /** `limit` is how long a call may stay paused, in milliseconds. */
  constructor(private readonly limit: number) {}

  /** `state` is what the tool wants back with the input. */
  pause(key: string, permit: Permit, state: unknown): void {
    void this.#take(key)?.permit.finish("failed");
    const timer = setTimeout(() => this.#take(key)?.permit.finish("failed"), this.limit).unref();
    this.#paused.set(key, { permit, state, timer });
  }

  /** Gives the permit once, to the call that goes on from there. A call that starts afresh ends the paused one. */
  async resume(key: string, from: { state: unknown } | undefined): Promise<Permit | undefined> {
    const paused = this.#take(key);
    if (from && paused?.state === from.state) return paused?.permit;
    await paused?.permit.finish("failed");
    return undefined;
  }

  async endAll(): Promise<void> {
    await Promise.all([...this.#paused.keys()].map((key) => this.#take(key)?.permit.finish("failed")));
  }

  #take(key: string): Paused | undefined {
    const paused = this.#paused.get(key);
    clearTimeout(paused?.timer);
    this.#paused.delete(key);
    return paused;
  }
}
