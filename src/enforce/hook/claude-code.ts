import { join } from "node:path";
import { Connection, type ConnectOptions } from "../../client/connection.js";
import { Refused } from "../../client/refusal.js";
import { digest } from "../../crypto/digest.js";
import type { JsonObject } from "../../crypto/json.js";
import type { Signer } from "../../crypto/keys.js";
import { GATE_TIMEOUT, type Result } from "../enforcer.js";
import { isFinal } from "../reports.js";
import { ToolGate } from "../tools/tool-gate.js";
import type { AfterBatch, AfterCall, BeforeCall, HookEvent, HookOutput } from "./events.js";
import { type CallId, type OpenCall, OpenCalls } from "./open-calls.js";
import { QUICK_START } from "./quick-start.js";
import { TermsOnDisk } from "./terms-on-disk.js";

export interface HookOptions {
  agent: ConnectOptions;
  relyingParty: Signer;
  prefix?: string;
  policy?: string;
  delegation?: string;
  /** Where calls are noted between the event before them and the one after, and where tools' terms are kept. */
  stateFolder: string;
  /** How long to wait for an earlier attempt at the same call to end, in milliseconds. */
  waitLimit: number;
  onError(error: Error): void;
}

/** A tool can fail after it has taken effect. A call with no event of its own was refused, or else that event's hook died. */
function resultAfter({ hook_event_name }: AfterCall | AfterBatch, call: OpenCall): Result {
  if (hook_event_name === "PostToolUse") return "succeeded";
  const wasBlocked = call.isUnanswered && hook_event_name === "PostToolBatch";
  return wasBlocked || call.isSafeToRepeat ? "failed" : "unknown";
}

/** Decides a call before Claude Code runs it, and reports it afterwards. If `handle` rejects, the call must not run. */
export class ClaudeCodeHook {
  readonly #connect: ConnectOptions;
  readonly #reporter: Connection;
  readonly #calls: OpenCalls;
  readonly #terms: TermsOnDisk;

  constructor(private readonly options: HookOptions) {
    const { agent, relyingParty, stateFolder } = options;
    this.#connect = { timeout: GATE_TIMEOUT, ...QUICK_START, ...agent };
    this.#reporter = new Connection({ ...this.#connect, signer: relyingParty });
    const folder = join(stateFolder, digest([agent.url, relyingParty.did]));
    this.#calls = new OpenCalls(folder);
    this.#terms = new TermsOnDisk(join(folder, "terms"));
  }

  async handle(event: HookEvent): Promise<HookOutput | undefined> {
    if (event.hook_event_name !== "PreToolUse") this.#end(event);
    // Before a decision too, since a rule or a hold may depend on a result that the gate has missed.
    await this.#reportEnded();
    return event.hook_event_name === "PreToolUse" ? this.#decide(event) : undefined;
  }

  async #decide({ session_id, tool_use_id, tool_name, tool_input, cwd }: BeforeCall): Promise<HookOutput | undefined> {
    const { agent, relyingParty, prefix, policy, delegation, waitLimit, onError } = this.options;
    const gate = new ToolGate({
      asker: this.#connect,
      relyingParty,
      prefix,
      root: cwd,
      keptTerms: this.#terms,
      onError,
    });
    const until = performance.now() + waitLimit;
    const hookEventName = "PreToolUse";
    const id: CallId = [session_id, tool_use_id];
    let hasAsked = false;
    // If the answer is lost or this process is killed, a later event must tell the gate that nothing ran.
    const onAsking = (decisionId: string): void => {
      this.#calls.add(id, { decisionId, isSafeToRepeat: false, isUnanswered: true });
      hasAsked = true;
    };
    try {
      const permit = await gate.authorize(
        { agent: agent.signer.did, policy, delegation },
        { name: tool_name, arguments: tool_input as JsonObject },
        { isWanted: () => performance.now() < until, onAsking },
      );
      try {
        this.#calls.add(id, { decisionId: permit.decisionId, isSafeToRepeat: permit.isSafeToRepeat });
      } catch (error) {
        await permit.finish("failed");
        throw error;
      }
      // Otherwise the tool could read a path differently, as Glob does `~`.
      const isChanged = JSON.stringify(permit.arguments) !== JSON.stringify(tool_input);
      return isChanged ? { hookSpecificOutput: { hookEventName, updatedInput: permit.arguments } } : undefined;
    } catch (error) {
      if (!(error instanceof Refused) || error.code === "gateUnavailable") {
        if (hasAsked) this.#calls.end(id, () => "failed");
        throw error;
      }
      if (hasAsked) this.#calls.forget(id);
      const permissionDecisionReason = error.message;
      return { hookSpecificOutput: { hookEventName, permissionDecision: "deny", permissionDecisionReason } };
    }
  }

  #end(event: AfterCall | AfterBatch): void {
    for (const { tool_use_id } of event.hook_event_name === "PostToolBatch" ? event.tool_calls : [event]) {
      this.#calls.end([event.session_id, tool_use_id], (call) => resultAfter(event, call));
    }
  }

  /** What the gate does not take now is sent at the next event. */
  async #reportEnded(): Promise<void> {
    const { onError } = this.options;
    const report = async ({ decisionId, isUnanswered }: OpenCall, result: Result): Promise<void> => {
      await this.#reporter
        .send("report", { decisionId, stage: "execution", result, enforced: !isUnanswered })
        .catch((cause: Error) => {
          const error = new Error(`${decisionId}: execution ${result} is not recorded. ${cause.message}`, { cause });
          if (!isFinal(cause)) throw error;
          // The gate never had that request, or refused it.
          if (!isUnanswered) onError(error);
        });
    };
    await this.#calls.drain(report).catch(onError);
  }
}
