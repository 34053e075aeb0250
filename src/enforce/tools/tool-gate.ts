import { setTimeout as sleep } from "node:timers/promises";
import { isTermsChanged } from "../../client/authorization.js";
import { Connection, type ConnectOptions } from "../../client/connection.js";
import { type Refusal, Refused } from "../../client/refusal.js";
import { digest } from "../../crypto/digest.js";
import type { JsonObject } from "../../crypto/json.js";
import type { Signer } from "../../crypto/keys.js";
import { MINUTE, SECOND } from "../../crypto/time.js";
import { inScope } from "../../policy/scope.js";
import { TaskError } from "../../protocol/errors.js";
import type { ScopeRequest, ScopeResponse } from "../../protocol/payloads.js";
import { type Call, Enforcer, explained, GATE_TIMEOUT, gateUnavailable, type Permit } from "../enforcer.js";
import { paramsFor } from "./arguments.js";
import { type KeptTerms, type Terms, TermsInMemory } from "./kept-terms.js";
import { resolvePaths } from "./paths.js";
import { PausedCalls } from "./paused-calls.js";

export interface ToolGateOptions {
  /** Who asks for decisions: the agent, or a relying party. */
  asker: ConnectOptions;
  /** Has each call decided and redeemed, and reports how the call ended. Without one, only reversible tools run. */
  relyingParty?: Signer;
  /** Names those tools, in place of the policy. A pattern ends in `*`. */
  reversible?: string[];
  /** Put before a tool's name, it gives the operation. */
  prefix?: string;
  /** The absolute path against which path arguments are resolved. Without it they are judged as they are written. */
  root?: string;
  /** How long an escalated call waits for a supervisor, in milliseconds. */
  wait?: number;
  /** Default: in memory. */
  keptTerms?: KeptTerms;
  onError(error: Error): void;
}

/** The agent that calls a tool, and what it acts under. */
export type Caller = Pick<ScopeRequest, "agent" | "policy" | "delegation">;

export interface ToolCall {
  name: string;
  arguments?: JsonObject;
  /** Present when the call brings the input that its tool asked for. */
  resumes?: { state: unknown };
}

export interface CallProgress extends Pick<Call, "isWanted" | "onAsking"> {
  /** Called again and again while a supervisor decides. False ends the wait. */
  keepWaiting?(escalated: Refusal): boolean;
}

export interface ToolPermit extends Permit {
  /** What the tool must be given: the arguments as they were judged. */
  arguments: JsonObject;
  /** The policy calls the tool reversible or idempotent. */
  isSafeToRepeat: boolean;
  /** Keeps the permit for the call that brings the input which the tool has asked for. */
  pause(state: unknown): void;
}

/** A tool may run for longer. Its outcome is then unknown until it answers. */
const RUN_LIMIT = 5 * MINUTE;
/** Clients commonly give up on a call after a minute. */
const WAIT_LIMIT = 30 * SECOND;
const POLL_PAUSE = SECOND;
/** The limits of one `scope` request. */
const MAX_OPERATIONS = 500;
const MAX_OPERATION_LENGTH = 200;

/** Decides tool calls. */
export class ToolGate {
  readonly #asker: Connection;
  readonly #enforcer: Enforcer;
  readonly #terms: KeptTerms;
  readonly #paused = new PausedCalls();

  constructor(private readonly options: ToolGateOptions) {
    const { asker, relyingParty, keptTerms = new TermsInMemory(), onError } = options;
    this.#terms = keptTerms;
    this.#asker = new Connection({ timeout: GATE_TIMEOUT, ...asker });
    const isOneKey = relyingParty?.did === asker.signer.did;
    this.#enforcer = new Enforcer({
      asker: this.#asker,
      redeemer: isOneKey
        ? this.#asker
        : relyingParty && new Connection({ timeout: GATE_TIMEOUT, ...asker, signer: relyingParty }),
      runLimit: RUN_LIMIT,
      waitLimit: WAIT_LIMIT,
      onError,
    });
  }

  /** Resolves only when the call may run, and otherwise throws {@link Refused}. */
  async authorize(caller: Caller, call: ToolCall, progress: CallProgress = {}): Promise<ToolPermit> {
    const until = performance.now() + (this.options.wait ?? 0);
    for (;;) {
      try {
        return await this.#authorizeNow(caller, call, progress);
      } catch (error) {
        const isEscalated = error instanceof Refused && error.code === "approvalRequired";
        if (!isEscalated || !(await this.#isDecidedBy(until, error.refusal, progress))) throw error;
      }
    }
  }

  /** Those of the tools that the agent's scope covers. Throws {@link Refused} if the gate does not say. */
  async covered(caller: Caller, tools: string[]): Promise<Set<string>> {
    const operations = new Set<string>();
    for (let start = 0; start < tools.length; start += MAX_OPERATIONS) {
      const { covered } = await this.#scope(caller, tools.slice(start, start + MAX_OPERATIONS));
      for (const { operation } of covered) operations.add(operation);
    }
    return new Set(tools.filter((name) => operations.has(this.#operationOf(name))));
  }

  /** Whether the agent is admitted and not suspended. Throws {@link Refused} if the gate does not say. */
  async isActive(caller: Caller): Promise<boolean> {
    return (await this.#scope(caller, [])).active;
  }

  /** Ends the calls that are paused, and resolves when no report is on its way. */
  async close(): Promise<void> {
    await this.#paused.endAll();
    await this.#enforcer.idle();
  }

  /** Tries the terms that were kept, and asks for the scope only if those do not serve. */
  async #authorizeNow(caller: Caller, call: ToolCall, progress: CallProgress): Promise<ToolPermit> {
    // A paused call goes on with no new decision, so only the scope can show that the agent is still active.
    const kept = call.resumes ? undefined : this.#terms.get(termsKey(caller, this.#operationOf(call.name)));
    try {
      if (kept) return await this.#authorizeUnder(kept, caller, call, progress);
    } catch (error) {
      if (!mayBeDueToTerms(error)) throw error;
    }
    const { active, covered } = await this.#scope(caller, [call.name]);
    const [terms] = covered;
    try {
      return await this.#authorizeUnder(
        terms,
        caller,
        active && terms ? call : { ...call, resumes: undefined },
        progress,
      );
    } catch (error) {
      if (!isTermsChanged(error)) throw error;
      throw new Refused("gateUnavailable", "Your scope changed while this was decided. Make the call again.");
    }
  }

  /** With no terms the operation is out of scope. The gate is still asked, so that it records the attempt. */
  async #authorizeUnder(
    terms: Terms | undefined,
    { agent, policy, delegation }: Caller,
    call: ToolCall,
    { isWanted, onAsking }: CallProgress,
  ): Promise<ToolPermit> {
    const { relyingParty, reversible, root } = this.options;
    // Before a decision is asked for, so that no supervisor approves what could not run.
    if (terms && !relyingParty && !(reversible ? inScope(reversible, call.name) : terms.reversible))
      throw new NeedsRelyingParty();

    const declared = terms?.params ?? {};
    const given = root ? resolvePaths(call.arguments ?? {}, declared, root) : (call.arguments ?? {});
    const action = { agent, operation: this.#operationOf(call.name), params: paramsFor(given, declared) };
    const key = digest({ action, policy, delegation });
    const isSafeToRepeat = !!terms && (terms.reversible || terms.idempotent);
    // A model can only repeat a call, so the gate finds the approval. That also outlasts a restart.
    const question = { action, policy, delegation, approval: "any", termsDigest: digest(terms ?? null) };
    const exchange = (await this.#paused.resume(key, call.resumes)) ?? {
      permit: await this.#enforcer.authorize(question, { isWanted, onAsking }),
      until: performance.now() + RUN_LIMIT,
      isSafeToRepeat,
    };
    const { permit } = exchange;
    return { ...permit, arguments: given, isSafeToRepeat, pause: (state) => this.#paused.pause(key, exchange, state) };
  }

  async #isDecidedBy(until: number, escalated: Refusal, { keepWaiting }: CallProgress): Promise<boolean> {
    const { decisionId = "" } = escalated;
    while (performance.now() < until && keepWaiting?.(escalated) !== false) {
      await sleep(Math.min(POLL_PAUSE, until - performance.now()));
      // The escalation outlasts a restart of the gate, and so does the wait.
      const reply = await this.#asker.send("poll", { decisionId }).catch(() => undefined);
      if (reply?.waiting === false) return keepWaiting?.(escalated) !== false;
    }
    return false;
  }

  async #scope(caller: Caller, tools: string[]): Promise<ScopeResponse> {
    const operations = tools
      .map((name) => this.#operationOf(name))
      .filter(({ length }) => length <= MAX_OPERATION_LENGTH);
    try {
      const scope = await this.#asker.send("scope", { ...caller, operations });
      const covered = new Map(scope.covered.map((terms) => [terms.operation, terms]));
      for (const operation of operations) this.#terms.set(termsKey(caller, operation), covered.get(operation));
      return scope;
    } catch (error) {
      this.options.onError(explained(error as Error));
      if (!(error instanceof TaskError && error.code === "permissionDenied")) throw gateUnavailable();
      const message = "The gate does not list this proxy's key as a relying party of your policy. Tell your operator.";
      throw new Refused("gateUnavailable", message, { retryable: false });
    }
  }

  #operationOf(tool: string): string {
    return (this.options.prefix ?? "") + tool;
  }
}

const termsKey = ({ agent, policy, delegation }: Caller, operation: string): string =>
  JSON.stringify([agent, policy, delegation, operation]);

/** True for the gate's `termsChanged`, for a refusal that was made here, and for an error that damaged terms may cause. */
function mayBeDueToTerms(error: unknown): boolean {
  return !(error instanceof Refused) || error.code === "invalidRequest" || error instanceof NeedsRelyingParty;
}

class NeedsRelyingParty extends Refused {
  constructor() {
    const message =
      "It counts as costly, and nothing here can redeem a grant. Ask your operator for a relying party's key: the option --relying-party-key or relyingParty.";
    super("gateUnavailable", message, { retryable: false });
  }
}
