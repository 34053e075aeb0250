import { closeSync } from "node:fs";
import { isatty } from "node:tty";
import { setFlagsFromString } from "node:v8";
import { SECOND } from "../crypto/time.js";
import { CONNECTION_LIMITS } from "../server/listener.js";
import { createLog } from "../server/log.js";
import { type RunningGate, type ServerOptions, startGate } from "../server/start.js";
import { UsageError } from "./output.js";

const LEVELS = ["debug", "info", "warn", "error", "fatal", "silent"];

/** Serves a home as this process's one job: it logs to standard error, reloads on SIGHUP and drains on SIGTERM or SIGINT. */
export async function serveUntilStopped(
  { home, port, host, newLedger }: Pick<ServerOptions, "home" | "port" | "host" | "newLedger">,
  announce: (running: RunningGate) => void | Promise<void>,
): Promise<void> {
  // Left alone on a large machine, V8 lets the heap grow to four times what is live before it collects.
  setFlagsFromString("--heap-growing-percent=50");
  const log = createLog(process.stderr, logLevel());
  const running = await startGate({ home, port, host, newLedger, log });
  const stopped = obeySignals(running);
  try {
    log.info({ url: running.url, did: running.gate.did }, "serving");
    await announce(running);
    log.info({ signal: await stopped }, "stopping");
  } finally {
    // Neither a database that hangs, nor an outside call, nor a log that nobody reads may keep the process alive.
    setTimeout(() => process.exit(1), CONNECTION_LIMITS.drainTimeout + 5 * SECOND).unref();
    await running.close();
    setTimeout(() => process.exit(), 2 * SECOND).unref();
  }
}

/** At a terminal, only what needs attention, so that what was announced stays in view. */
function logLevel(): string {
  const level = process.env.LOG_LEVEL?.trim().toLowerCase() || (process.stderr.isTTY ? "warn" : "info");
  if (!LEVELS.includes(level)) throw new UsageError(`LOG_LEVEL must be one of ${LEVELS.join(", ")}`);
  return level;
}

/** Resolves to the signal that asks for a stop. A repeat changes nothing: npm passes on a Ctrl-C that has already arrived. */
function obeySignals({ reload }: RunningGate): Promise<NodeJS.Signals> {
  return new Promise((stop) => {
    process.on("SIGTERM", stop).on("SIGINT", stop);
    process.on("SIGHUP", (signal) => {
      const terminalClosed = process.stderr.isTTY && !isatty(process.stderr.fd);
      if (!terminalClosed) return void reload();
      // Node aborts if it cannot restore a terminal's modes on exit.
      process.removeListener("exit", closeStdio).once("exit", closeStdio);
      stop(signal);
    });
  });
}

function closeStdio(): void {
  for (const descriptor of [0, 1, 2]) closeSync(descriptor);
}
