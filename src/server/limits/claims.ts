import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import type { Gate } from "../../gate/gate.js";
import { listedRole, unlistedRole } from "./roles.js";

/** From an address that is over its limit, a larger document is not read. */
export const MAX_CLAIM_BYTES = 32 * 1024;
/** In each line. */
export const MAX_CLAIMS_WAITING = 1000;
/** Milliseconds between the proof checks of one line. */
const CLAIM_PAUSE = 5;

/**
 * Documents from an address that is over its limit. Until its proof is checked, a supervisor or an admitted agent looks
 * just like a forger: to refuse would lock the one out, and to check at once would reward the other. So both wait in line.
 */
export class Claims {
  readonly #lines = { listed: pLimit(1), agents: pLimit(1), lookUps: pLimit(1) };

  constructor(private readonly gate: () => Pick<Gate, "settings" | "ledger" | "clock">) {}

  /** Resolves to true when the proof may be checked, and to false when the document is to be turned away. */
  async awaitTurn(issuer: string | undefined, transportSender: string | undefined): Promise<boolean> {
    const pause = (): Promise<boolean> => sleep(CLAIM_PAUSE, true);
    if (listedRole(this.gate().settings, issuer)) return issuer === transportSender || this.join("listed", pause);
    // One look-up at a time, so that a flood cannot take the database's connections.
    const isAgent = async (): Promise<boolean> => (await unlistedRole(this.gate(), issuer)) === "agent";
    return (await this.join("lookUps", isAgent)) && this.join("agents", pause);
  }

  /** Runs `work` when its turn comes. False if the line is full. */
  async join(name: "listed" | "agents" | "lookUps", work: () => Promise<boolean>): Promise<boolean> {
    const line = this.#lines[name];
    return line.pendingCount < MAX_CLAIMS_WAITING && line(work);
  }
}
