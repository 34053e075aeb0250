import type { IncomingMessage } from "node:http";
import { crc32 } from "node:zlib";
import type { Gate } from "../../gate/gate.js";
import type { RateLimitSettings } from "../../gate/rate-limit-settings.js";
import { type AddressOf, addressBehind } from "./address.js";
import { Budget } from "./budget.js";
import { rateLimited, type TurnedAway, tooManyBytes } from "./refusals.js";
import type { Role } from "./roles.js";

interface Account {
  setting: keyof RateLimitSettings;
  per: "address" | "key";
  unit: "requests" | "bytes";
}

const ADDRESS: Account = { setting: "perAddress", per: "address", unit: "requests" };
const KEY: Account = { setting: "perKey", per: "key", unit: "requests" };
const ADDRESS_BYTES: Account = { setting: "bytesPerAddress", per: "address", unit: "bytes" };
const KEY_BYTES: Account = { setting: "bytesPerKey", per: "key", unit: "bytes" };

/** What a proved key is charged to. Roles share no budget, so an address has one for strangers and one for agents. */
const ACCOUNTS: Record<Role, Account[]> = {
  stranger: [KEY, KEY_BYTES, ADDRESS_BYTES],
  agent: [KEY, KEY_BYTES, ADDRESS, ADDRESS_BYTES],
  relyingParty: [
    { setting: "perRelyingParty", per: "key", unit: "requests" },
    { setting: "bytesPerRelyingParty", per: "key", unit: "bytes" },
  ],
  supervisor: [{ setting: "perSupervisor", per: "key", unit: "requests" }],
};

/** How a request stands with its address's budget for strangers. */
export interface Ticket {
  address: string;
  /** That budget is spent, and the request has not yet proved to be anyone else's. */
  over: boolean;
}

export interface Sender {
  role: Role;
  /** The key that the request has proved, if any. */
  did: string | undefined;
  signature?: string;
}

export type Cost = Record<Account["unit"], number>;

/**
 * Every request is charged to its address on arrival, and to its role's accounts once its key is proved. All but
 * strangers then have the first charge waived, so that no stranger who shares their address can lock them out.
 */
export class RateLimits {
  readonly #arrivals = new Budget();
  readonly #budgets = new Map<string, Budget>();
  readonly #documents = new Budget<number>();
  #proxies: { listed: string[]; addressOf: AddressOf } | undefined;

  constructor(private readonly gate: () => Pick<Gate, "settings" | "clock">) {}

  arrive(request: IncomingMessage): Ticket {
    const { settings, clock } = this.gate();
    const { rateLimit, trustProxy } = settings;
    if (!rateLimit) return { address: "", over: false };
    if (this.#proxies?.listed !== trustProxy)
      this.#proxies = { listed: trustProxy, addressOf: addressBehind(trustProxy) };
    const address = this.#proxies.addressOf(request);
    return { address, over: !this.#arrivals.take(address, rateLimit.perAddress, clock()) };
  }

  /** Throws when the request is over a limit. `bytes` is how much of it the gate may have to store. */
  charge(ticket: Ticket, { role, did, signature }: Sender, bytes = 0): void {
    const { settings, clock } = this.gate();
    if (!settings.rateLimit) return;
    if (ticket.over && role === "stranger") throw this.addressSpent();
    if (did === undefined) return;

    // Anyone who has seen a signed document can send it again, so a copy is charged to its address alone.
    const fingerprint = signature === undefined ? undefined : crc32(signature, crc32(did));
    if (fingerprint !== undefined && !this.#documents.take(fingerprint, 1, clock())) {
      if (ticket.over) throw this.addressSpent();
      return;
    }
    const refusal = this.#spend(role, { key: did, address: ticket.address }, { requests: 1, bytes });
    if (refusal) {
      if (fingerprint !== undefined) this.#documents.refund(fingerprint);
      throw refusal;
    }
    if (role !== "stranger" && !ticket.over) this.#arrivals.refund(ticket.address);
    ticket.over = false;
  }

  /** For what a relying party's request turns out to cost once its body has been read. */
  chargeMore(did: string, { requests, bytes }: Cost): void {
    const { rateLimit } = this.gate().settings;
    if (!rateLimit) return;
    // A batch that is larger than the whole limit takes the whole minute, or it could never be sent.
    const cost = { requests: Math.min(requests, rateLimit.perRelyingParty - 1), bytes };
    const refusal = this.#spend("relyingParty", { key: did, address: "" }, cost);
    if (refusal) throw refusal;
  }

  addressSpent(): TurnedAway {
    return rateLimited("address", this.#arrivals.renewsAt);
  }

  /** Takes from all of the role's accounts, or from none. */
  #spend(role: Role, callers: Record<Account["per"], string>, cost: Cost): TurnedAway | undefined {
    const { settings, clock } = this.gate();
    const accounts = ACCOUNTS[role];
    for (const [index, { setting, per, unit }] of accounts.entries()) {
      const budget = this.#budget(role, setting);
      if (budget.take(callers[per], settings.rateLimit?.[setting] ?? Infinity, clock(), cost[unit])) continue;
      for (const paid of accounts.slice(0, index))
        this.#budget(role, paid.setting).refund(callers[paid.per], cost[paid.unit]);
      return (unit === "bytes" ? tooManyBytes : rateLimited)(per, budget.renewsAt);
    }
    return undefined;
  }

  #budget(role: Role, setting: Account["setting"]): Budget {
    const name = `${role} ${setting}`;
    const budget = this.#budgets.get(name) ?? new Budget();
    this.#budgets.set(name, budget);
    return budget;
  }
}
