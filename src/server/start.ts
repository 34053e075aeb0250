import { isLoopback } from "../net/http.js";
import { createApp } from "./app.js";
import { AuditSchedule } from "./background-audit.js";
import { startBackgroundJobs } from "./background-jobs.js";
import { HomeError } from "./home.js";
import { Listener } from "./listener.js";
import { closeGate, type GateOptions, type OpenGate, openGate } from "./open-gate.js";
import { Reloader } from "./reload.js";

export interface ServerOptions extends GateOptions {
  /** 0 takes any free port. */
  port: number;
  host?: string;
}

export interface RunningGate {
  gate: OpenGate;
  /** Where it listens, which behind a proxy is not its `publicUrl`. */
  url: string;
  /** Reads the settings and policies again. False means that a file was refused; the log says which. */
  reload(): Promise<boolean>;
  /** Stops taking requests, finishes those in flight, and closes the ledger. */
  close(): Promise<void>;
}

export async function startGate({ port, host = "127.0.0.1", ...options }: ServerOptions): Promise<RunningGate> {
  const gate = await openGate(options);
  try {
    if (!isLoopback(host) && !gate.settings.publicUrl) {
      throw new HomeError(`set publicUrl in gate.yaml to serve on ${host}: credentials carry the gate's address`);
    }
    await gate.witnessRelay.askBeforeServing();
    const audits = new AuditSchedule(gate);
    await audits.runBeforeServing();
    const listener = new Listener(createApp(gate));
    const url = await listener.listen(host, port);
    gate.url = gate.settings.publicUrl ?? url;
    const stopBackgroundJobs = startBackgroundJobs(gate, audits);
    const reloader = new Reloader(gate);
    reloader.watch();
    const close = async (): Promise<void> => {
      gate.draining = true;
      const [unfinished] = await Promise.all([listener.drain(), stopBackgroundJobs(), reloader.close()]);
      if (unfinished > 0) gate.log.warn({ unfinished }, "requests were still in flight, and were cut off");
      await closeGate(gate);
    };
    return { gate, url, close, reload: () => reloader.reload() };
  } catch (error) {
    await closeGate(gate);
    throw error;
  }
}
