import { LRUCache } from "lru-cache";
import { Connection, type ConnectOptions } from "../../client/connection.js";
import { type Refusal, Refused } from "../../client/refusal.js";
import { digest } from "../../crypto/digest.js";
import type { Signer } from "../../crypto/keys.js";
import { inScope } from "../../policy/scope.js";
import { type Attempt, Enforcer, GATE_TIMEOUT } from "../enforcer.js";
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

/** Reasons that an approval no longer serves, though a new one could. A supervisor's "no" is not among them. */
const WORN_OUT = new Set(["escalationLapsed", "approvalExpired", "approvalSpent", "approvalMismatch"]);

/** Decides tool calls. A model can only repeat a call, so the escalation that each one waits for is remembered here. */
export class ToolGate {
  readonly #agent: Connection;
  readonly #enforcer: Enforcer;
  readonly #escalations = new LRUCache<string, string>({ max: 1000 });

  constructor(private readonly options: ToolGateOptions) {
    const { agent, relyingParty, onError } = options;
    const connect = (signer: Signer): Connection => new Connection({ timeout: GATE_TIMEOUT, ...agent, signer });
    this.#agent = connect(agent.signer);
    this.#enforcer = new Enforcer({ asker: this.#agent, redeemer: relyingParty && connect(relyingParty), onError });
  }

  /** Resolves only when the call may run, and otherwise throws {@link Refused}. */
  async clear(call: ToolCall): Promise<Attempt> {
    const { relyingParty, reversible, prefix, policy, delegation } = this.options;
    // Before the gate is asked, so that no supervisor approves what could not run.
    if (!relyingParty && !inScope(reversible, call.name)) throw needsRelyingParty();

    const action = { agent: this.#agent.signer.did, operation: prefix + call.name, params: call.arguments ?? {} };
    const key = digest(action);
    const approval = this.#escalations.get(key);
    try {
      const attempt = await this.#enforcer.clear({ action, policy, delegation, approval }, (question) =>
        this.#agent.send("decide", question),
      );
      this.#escalations.delete(key);
      return attempt;
    } catch (error) {
      const { outcome, reason = "", decisionId }: Partial<Refusal> = error instanceof Refused ? error.refusal : {};
      if (outcome === "ESCALATE" && reason !== "approvalPending") this.#escalations.set(key, decisionId);
      if (approval === undefined || !WORN_OUT.has(reason)) throw error;
      this.#escalations.delete(key);
      return this.clear(call);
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
