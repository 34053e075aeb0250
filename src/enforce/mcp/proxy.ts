import type { Readable, Writable } from "node:stream";
import { linesOf, lineWriter } from "./lines.js";
import { isId, ProtocolError, peek, readMessage } from "./messages.js";
import { Relay, type RelayOptions } from "./relay.js";

export interface ProxyOptions extends Omit<RelayOptions, "toClient"> {
  input: Readable;
  output: Writable;
  /** Resolves when the proxy is told to end. */
  interrupted: Promise<unknown>;
}

/** Serves one client on standard input and output until either side ends, and resolves to the server's exit status. */
export async function runProxy({ input, output, interrupted, ...options }: ProxyOptions): Promise<number> {
  const toClient = lineWriter(output);
  const relay = await Relay.open({ ...options, toClient });
  const fromClient = async (): Promise<void> => {
    for await (const line of linesOf(input)) {
      try {
        if (line.toString().trim() !== "") await relay.fromClient(readMessage(line));
      } catch (error) {
        if (!(error instanceof ProtocolError)) throw error;
        await toClient(errorFor(line, error, relay));
      }
    }
    await relay.decided();
  };
  let status: number;
  try {
    await Promise.race([fromClient(), relay.ended, interrupted]);
  } finally {
    input.destroy();
    status = await relay.close();
    await options.gate.close();
  }
  return status;
}

/** MCP leaves out an id that is not known, where JSON-RPC would send null. */
function errorFor(line: Buffer, { code, message }: ProtocolError, relay: Relay): string {
  const { id, method } = peek(line);
  // An id that is open belongs to another request, and a reply's id to one of the server's.
  const ownId = isId(id) && method !== undefined && !relay.isOpen(id) ? id : undefined;
  return JSON.stringify({ jsonrpc: "2.0", id: ownId, error: { code, message } });
}
