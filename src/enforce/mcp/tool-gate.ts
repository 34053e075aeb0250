import { LRUCache } from "lru-cache";
import { AgentClient } from "../../client/agent.js";
import { Connection, type ConnectOptions } from "../../client/connection.js";
import { Refused } from "../../client/refusal.js";
import type { Signer } from "../../crypto/keys.js";
import { MINUTE, SECOND } from "../../crypto/time.js";
import type { PublishedPolicy } from "../../policy/published.js";
import { inScope } from "../../policy/scope.js";
import { Enforcer, GATE_TIMEOUT, type Permit } from "../enforcer.js";
import type { ToolCall } from "./messages.js";

export interface ToolGateOptions {
  agent: ConnectOptions;
  /** Redeems each grant, and reports how the call ended. */
  relyingParty?: Signer;
  /** The tools that may run with no relying party, by name or by a pattern that ends in `*`. */
  reversible: string[];
  /** Put before a tool's name, it gives the operation. */
  prefix: string;
  policy?: string;
  delegation?: string;
  onError(error: Error): void;
}

/** A tool may run for longer. Its outcome is then unknown until it answers. */
const RUN_LIMIT = 5 * MINUTE;
/** Clients commonly give up on a call after a minute. */
const WAIT_LIMIT = 30 * SECOND;

export interface ToolPermit extends Permit {
  /** The policy calls the tool reversible or idempotent. */
  isSafeToRepeat: boolean;
}

/** Decides tool calls. */
export class ToolGate {
  readonly #agent: Connection;
  readonly #enforcer: Enforcer;
  readonly #published: LRUCache<"policy", PublishedPolicy>;

  constructor(private readonly options: ToolGateOptions) {
    const { agent, relyingParty, onError } = options;
    const client = new AgentClient({ timeout: GATE_TIMEOUT, ...agent });
    this.#agent = client.connection;
    this.#published = new LRUCache({ max: 1, ttl: MINUTE, fetchMethod: () => client.policy(options.policy) });
    this.#enforcer = new Enforcer({
      asker: this.#agent,
      redeemer: relyingParty && new Connection({ timeout: GATE_TIMEOUT, ...agent, signer: relyingParty }),
      runLimit: RUN_LIMIT,
      waitLimit: WAIT_LIMIT,
      onError,
    });
  }

  /** Resolves only when the call may run, and otherwise throws {@link Refused}. */
  async authorize(call: ToolCall, isWanted: () => boolean): Promise<ToolPermit> {
    const { relyingParty, reversible, prefix, policy, delegation } = this.options;
    // Before the gate is asked, so that no supervisor approves what could not run.
    if (!relyingParty && !inScope(reversible, call.name)) throw needsRelyingParty();

    const action = { agent: this.#agent.signer.did, operation: prefix + call.name, params: call.arguments ?? {} };
    const safeToRepeat = this.#isSafeToRepeat(action.operation);
    // A model can only repeat a call, so the gate finds the approval. That also outlasts a restart of the proxy.
    const permit = await this.#enforcer.authorize({ action, policy, delegation, approval: "any" }, { isWanted });
    return { ...permit, isSafeToRepeat: await safeToRepeat };
  }

  /** False when the policy cannot be had. */
  async #isSafeToRepeat(operation: string): Promise<boolean> {
    const declared = (await this.#published.fetch("policy").catch(() => undefined))?.actions?.[operation];
    return declared?.reversible === true || declared?.idempotent === true;
  }

  idle(): Promise<void> {
    return this.#enforcer.idle();
  }
}

function needsRelyingParty(): Refused {
  const message =
    "It counts as costly, and this proxy cannot redeem a grant. Ask your operator to start the proxy with " +
    "--relying-party-key or, if the policy marks the tool reversible, to name it in --reversible.";
  return new Refused("gateUnavailable", message, { retryable: false });
}
