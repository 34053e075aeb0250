import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { SECOND } from "../../crypto/time.js";
import { linesOf } from "./lines.js";
import { Relay } from "./relay.js";
import type { ToolGate } from "./tool-gate.js";

/** Shorter than the two seconds that a client gives the proxy at each step, so that no server is left behind. */
const GRACE = 1.5 * SECOND;

export interface ProxyOptions {
  command: string;
  args: string[];
  gate: ToolGate;
  input: Readable;
  output: Writable;
  /** Resolves when the proxy is told to end. */
  interrupted: Promise<unknown>;
}

/** Runs an MCP server behind the gate until either side ends, and resolves to the server's exit status. */
export async function runProxy({ command, args, gate, input, output, interrupted }: ProxyOptions): Promise<number> {
  const server = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"], env: withoutOurSettings(process.env) });
  await once(server, "spawn").catch(({ code }: NodeJS.ErrnoException) => {
    throw Object.assign(new Error(`${command} could not be started (${code})`), { code });
  });
  const exited = once(server, "exit");
  // A server that has stopped reading is noticed when it exits.
  server.stdin.on("error", () => {});

  const relay = new Relay(gate, { toClient: lineWriter(output), toServer: lineWriter(server.stdin) });
  const fromClient = pump(input, server.stdin, (line) => relay.fromClient(line)).then(() => relay.decided());
  const fromServer = pump(server.stdout, output, (line) => relay.fromServer(line));
  try {
    await Promise.race([fromClient, fromServer, exited, interrupted]);
  } finally {
    input.destroy();
    await stop(server, exited);
    // The server's last answers may still be in the pipe, which a process of its own may hold open.
    await within(GRACE, fromServer);
    server.stdout.destroy();
    await relay.close();
  }
  return server.exitCode ?? (server.killed ? 0 : 1);
}

/** The server is not told where the keys are, nor which gate they open. */
function withoutOurSettings(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !/^ADMISSION_GATE_/i.test(name)));
}

function lineWriter(stream: Writable): (line: string | Buffer) => void {
  return (line) => stream.write(Buffer.concat([Buffer.from(line), Buffer.from("\n")]));
}

/** Reads no faster than the other side does. */
async function pump(source: Readable, sink: Writable, handle: (line: Buffer) => void): Promise<void> {
  for await (const line of linesOf(source)) {
    handle(line);
    if (sink.writableNeedDrain) await once(sink, "drain");
  }
}

/** The order that MCP asks for: close its input, then SIGTERM, then SIGKILL. */
async function stop(server: ChildProcess, exited: Promise<unknown>): Promise<void> {
  server.stdin?.end();
  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    if (await within(GRACE, exited)) return;
    server.kill(signal);
  }
  await exited;
}

/** Whether the work ends, well or badly, in this time. */
function within(milliseconds: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, false);
    void Promise.allSettled([work]).then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}
