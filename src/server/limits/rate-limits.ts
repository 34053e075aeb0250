import type { IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { crc32 } from "node:zlib";
import pLimit from "p-limit";
import type { Gate } from "../../gate/gate.js";
import { type AddressOf, addressBehind } from "./address.js";
import { Budget } from "./budget.js";
import { rateLimited, type TurnedAway } from "./refusals.js";
import { type Role, roleOf } from "./roles.js";

/** From an address that is over its limit, only a listed party's document is read, and only up to this size. */
export const MAX_CLAIM_BYTES = 32 * 1024;
export const MAX_CLAIMS_WAITING = 1000;
/** Milliseconds between the proof checks of such claims. */
export const CLAIM_PAUSE = 5;

const LIMIT_OF = { stranger: "perKey", relyingParty: "perRelyingParty", supervisor: "perSupervisor" } as const;

/** How a request stands with its address's budget. */
export interface Ticket {
  address: string;
  /** The address has nothing left, and the request has not yet proved to be a listed party's. */
  over: boolean;
}

/**
 * Every request is charged to its address on arrival, and to its key once the key is proved. A supervisor or a relying
 * party then has the first charge waived, so that nobody who shares their address can lock them out.
 */
export class RateLimits {
  readonly #addresses = new Budget();
  readonly #keys = { stranger: new Budget(), relyingParty: new Budget(), supervisor: new Budget() };
  readonly #documents = new Budget<number>();
  readonly #claims = pLimit(1);
  #proxies: { listed: string[]; addressOf: AddressOf } | undefined;

  constructor(private readonly gate: () => Pick<Gate, "settings" | "clock">) {}

  arrive(request: IncomingMessage): Ticket {
    const { settings, clock } = this.gate();
    const { rateLimit, trustProxy } = settings;
    if (!rateLimit) return { address: "", over: false };
    if (this.#proxies?.listed !== trustProxy)
      this.#proxies = { listed: trustProxy, addressOf: addressBehind(trustProxy) };
    const address = this.#proxies.addressOf(request);
    return { address, over: !this.#addresses.take(address, rateLimit.perAddress, clock()) };
  }

  /**
   * For a document from an address that is over its limit. Until its proof is checked, a supervisor looks just like
   * a forger: to refuse would lock the one out, and to check at once would reward the other. So both wait their turn.
   */
  async awaitTurn(issuer: string | undefined, transportSender: string | undefined): Promise<void> {
    if (roleOf(this.gate().settings, issuer) === "stranger") throw this.addressSpent();
    if (issuer === transportSender) return;
    if (this.#claims.pendingCount >= MAX_CLAIMS_WAITING) throw this.addressSpent();
    await this.#claims(() => sleep(CLAIM_PAUSE));
  }

  /** `did` is the key that the request has proved, if any. Throws when the request is over a limit. */
  charge(ticket: Ticket, role: Role, did: string | undefined, signature?: string): void {
    const { settings, clock } = this.gate();
    if (!settings.rateLimit) return;
    if (ticket.over && role === "stranger") throw this.addressSpent();
    if (did === undefined) return;

    // Anyone who has seen a signed document can send it again, so a copy is charged to its address alone.
    const now = clock();
    const fingerprint = signature === undefined ? undefined : crc32(signature, crc32(did));
    if (fingerprint !== undefined && !this.#documents.take(fingerprint, 1, now)) {
      if (ticket.over) throw this.addressSpent();
      return;
    }
    const budget = this.#keys[role];
    if (!budget.take(did, settings.rateLimit[LIMIT_OF[role]], now)) {
      if (fingerprint !== undefined) this.#documents.refund(fingerprint);
      throw rateLimited("key", budget.renewsAt);
    }
    if (role !== "stranger" && !ticket.over) this.#addresses.refund(ticket.address);
    ticket.over = false;
  }

  addressSpent(): TurnedAway {
    return rateLimited("address", this.#addresses.renewsAt);
  }
}
