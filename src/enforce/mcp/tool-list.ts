import { isJsonObject, type JsonObject } from "../../crypto/json.js";
import { SECOND } from "../../crypto/time.js";
import type { Caller, ToolGate } from "../tools/tool-gate.js";

const WATCH_PAUSE = 5 * SECOND;

/** Narrows a server's list of tools to an agent's scope, and notices when that changes, as it does on admission. */
export class ToolList {
  /** By name, whether the client was shown the tool. Undefined where the gate did not say. */
  readonly #shown = new Map<string, boolean | undefined>();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly gate: ToolGate,
    private readonly caller: Caller,
    private readonly onChange: () => void,
  ) {}

  /** Takes one page of `tools/list`. Throws `Refused` if the gate does not answer. */
  async narrow(page: JsonObject): Promise<JsonObject> {
    const tools = (Array.isArray(page.tools) ? page.tools : []).filter(isJsonObject);
    const names = tools.map(({ name }) => String(name));
    for (const name of names) this.#shown.set(name, undefined);
    this.#timer ??= setInterval(() => this.#check(), WATCH_PAUSE).unref();
    const covered = await this.gate.covered(this.caller, names);
    for (const name of names) this.#shown.set(name, covered.has(name));
    // The list is now one agent's, as of this moment.
    const caching = "cacheScope" in page ? { cacheScope: "private", ttlMs: 0 } : {};
    return { ...page, ...caching, tools: tools.filter(({ name }) => covered.has(String(name))) };
  }

  close(): void {
    clearInterval(this.#timer);
  }

  async #check(): Promise<void> {
    const names = [...this.#shown.keys()];
    const covered = await this.gate.covered(this.caller, names).catch(() => undefined);
    if (!covered || names.every((name) => this.#shown.get(name) === covered.has(name))) return;
    for (const name of names) this.#shown.set(name, covered.has(name));
    this.onChange();
  }
}
