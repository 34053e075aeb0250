import { LRUCache } from "lru-cache";
import { Connection, type ConnectOptions } from "../../client/connection.js";
import { type Refusal, Refused } from "../../client/refusal.js";
import { digest } from "../../crypto/digest.js";
import type { Signer } from "../../crypto/keys.js";
import { MINUTE, SECOND } from "../../crypto/time.js";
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

/** Reasons that an approval no longer serves, though a new one could. A supervisor's "no" is not among them. */
const NEEDS_NEW_APPROVAL = new Set(["escalationLapsed", "approvalExpired", "approvalSpent", "approvalMismatch"]);

/** Decides tool calls. A model can only repeat a call, so the escalation that each one waits for is remembered here. */
export class ToolGate {
  readonly #agent: Connection;
  readonly #enforcer: Enforcer;
  readonly #escalations = new LRUCache<string, string>({ max: 1000 });

  constructor(private readonly options: ToolGateOptions) {
    const { agent, relyingParty, onError } = options;
    const connect = (signer: Signer): Connection => new Connection({ timeout: GATE_TIMEOUT, ...agent, signer });
    this.#agent = connect(agent.signer);
    this.#enforcer = new Enforcer({
      asker: this.#agent,
      redeemer: relyingParty && connect(relyingParty),
      runLimit: RUN_LIMIT,
      waitLimit: WAIT_LIMIT,
      onError,
    });
  }

  /** Resolves only when the call may run, and otherwise throws {@link Refused}. */
  async authorize(call: ToolCall, isWanted: () => boolean): Promise<Permit> {
    const { relyingParty, reversible, prefix, policy, delegation } = this.options;
    // Before the gate is asked, so that no supervisor approves what could not run.
    if (!relyingParty && !inScope(reversible, call.name)) throw needsRelyingParty();

    const action = { agent: this.#agent.signer.did, operation: prefix + call.name, params: call.arguments ?? {} };
    const key = digest(action);
    const approval = this.#escalations.get(key);
    try {
      const permit = await this.#enforcer.authorize({ action, policy, delegation, approval }, { isWanted });
      this.#escalations.delete(key);
      return permit;
    } catch (error) {
      const { outcome, reason = "", decisionId }: Partial<Refusal> = error instanceof Refused ? error.refusal : {};
      if (outcome === "ESCALATE" && reason !== "approvalPending") this.#escalations.set(key, decisionId);
      if (approval === undefined || !NEEDS_NEW_APPROVAL.has(reason)) throw error;
      this.#escalations.delete(key);
      return this.authorize(call, isWanted);
    }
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
