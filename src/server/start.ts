import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { isLoopback } from "../evaluation/http.js";
import { createApp } from "./app.js";
import { startChores } from "./chores.js";
import { HomeError } from "./home.js";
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
  /** Reads the settings and policies again. False means that a file was bad, and that nothing changed. */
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
    const server = createServer(createApp(gate));
    const url = await listen(server, host, port);
    gate.url = gate.settings.publicUrl ?? url;
    const stopChores = startChores(gate);
    const reloader = new Reloader(gate);
    reloader.watch();
    const close = async (): Promise<void> => {
      await Promise.all([once(server.close(), "close"), stopChores(), reloader.close()]);
      await closeGate(gate);
    };
    return { gate, url, close, reload: () => reloader.reload() };
  } catch (error) {
    await closeGate(gate);
    throw error;
  }
}

async function listen(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    throw new HomeError(code === "EADDRINUSE" ? `port ${port} is already in use; choose another with --port` : message);
  }
  return `http://${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}
