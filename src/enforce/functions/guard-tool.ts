import { resolve } from "node:path";
import { types } from "node:util";
import type { ConnectOptions } from "../../client/connection.js";
import type { Signer } from "../../crypto/keys.js";
import { ToolGate } from "../tools/tool-gate.js";
import { copyOfArguments } from "./plain-arguments.js";

/** `signer` is the agent's key. */
export interface GuardToolOptions extends ConnectOptions {
  /** Redeems each call, and reports how it ended. Without it, only a reversible tool runs. */
  relyingParty?: Signer;
  /** Needed when the agent holds several. */
  policy?: string;
  delegation?: string;
  /** The folder against which `format: path` arguments are resolved, through symbolic links. */
  root?: string;
  /** How long an escalated call waits for a supervisor, in milliseconds. Default: it is refused at once. */
  wait?: number;
  /** Whether an error of the tool shows that it took no effect. Otherwise a costly tool's outcome is unknown. */
  tookNoEffect?(error: unknown): boolean | Promise<boolean>;
  /** Told why the gate could not be asked, or did not take a report. Default: a process warning. */
  onError?(error: Error): void;
}

/**
 * Wraps a tool function, so that each call is decided, run only on ALLOW, and reported. The first argument is the
 * action's parameters, and any others are passed on. A call that may not run rejects with a `Refused`.
 *
 * @example
 * const pay = guardTool("payment.release", ({ amount }) => bank.pay(amount), { url, gate, signer, relyingParty });
 * await pay({ amount: 900 });
 */
export function guardTool<Input, Rest extends unknown[], Output>(
  operation: string,
  tool: (input: Input, ...rest: Rest) => Output,
  options: GuardToolOptions,
): (input: Input, ...rest: Rest) => Promise<Awaited<Output>> {
  // A generator returns before it does its work, so that would be reported as done.
  if (typeof tool !== "function" || types.isGeneratorFunction(tool))
    throw new TypeError(`The tool for ${operation} must be a function, and not a generator.`);
  const { relyingParty, policy, delegation, root, wait, tookNoEffect, onError = warn, ...asker } = options;
  const gate = new ToolGate({ asker, relyingParty, root: root && resolve(root), wait, onError });
  const caller = { agent: asker.signer.did, policy, delegation };

  return async (input, ...rest): Promise<Awaited<Output>> => {
    const signal = abortSignalIn(rest);
    const isWanted = (): boolean => !signal?.aborted;
    const call = { name: operation, arguments: copyOfArguments(input) };
    const permit = await gate.authorize(caller, call, { isWanted, keepWaiting: isWanted });
    if (signal?.aborted) {
      await permit.finish("failed");
      throw signal.reason;
    }
    try {
      const output = await tool(permit.arguments as Input, ...rest);
      if (types.isGeneratorObject(output))
        throw new TypeError(`The tool for ${operation} must not return a generator.`);
      await permit.finish("succeeded");
      return output;
    } catch (error) {
      const isHarmless = await (async () => tookNoEffect?.(error))().catch(onError);
      await permit.finish(permit.isSafeToRepeat || isHarmless === true ? "failed" : "unknown");
      throw error;
    }
  };
}

const warn = (error: Error): void => process.emitWarning(error);

/** Frameworks pass it in a later argument, under one of two names. */
function abortSignalIn(rest: unknown[]): AbortSignal | undefined {
  return (rest as ({ signal?: unknown; abortSignal?: unknown } | undefined)[])
    .flatMap((context) => [context?.signal, context?.abortSignal])
    .find((each) => each instanceof AbortSignal);
}
