import { once } from "node:events";
import { createServer, type RequestListener, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE, SECOND } from "../crypto/time.js";
import { HomeError } from "./home.js";

export const CONNECTION_LIMITS = {
  headersTimeout: 10 * SECOND,
  /** For the whole request to arrive. */
  requestTimeout: 30 * SECOND,
  /** Longer than the minute that load balancers commonly keep a connection, so that they are the ones to close it. */
  keepAliveTimeout: 65 * SECOND,
  /** For a client that does not read its reply. Longer than a judge may take over an answer. */
  timeout: 11 * MINUTE,
  maxConnections: 4096,
  drainTimeout: 10 * SECOND,
};

/** The HTTP server: it drops slow clients, and can stop without cutting a request short. */
export class Listener {
  readonly #server: Server;
  readonly #inFlight = new Set<ServerResponse>();
  readonly #drainTimeout: number;
  #draining = false;

  constructor(serve: RequestListener, limits = CONNECTION_LIMITS) {
    const { timeout, maxConnections, drainTimeout, ...timeouts } = limits;
    this.#drainTimeout = drainTimeout;
    this.#server = createServer({ ...timeouts, connectionsCheckingInterval: SECOND }, (request, response) => {
      if (this.#draining) response.shouldKeepAlive = false;
      // A pipelined request has no socket yet, and would never tell of its end if the connection broke first.
      else if (response.socket) this.#inFlight.add(response.on("close", () => this.#inFlight.delete(response)));
      serve(request, response);
    });
    Object.assign(this.#server, { timeout, maxConnections });
  }

  /** Resolves to the URL that is served. */
  async listen(host: string, port: number): Promise<string> {
    try {
      await once(this.#server.listen(port, host), "listening");
    } catch (cause) {
      const { code, message } = cause as NodeJS.ErrnoException;
      const busy = `port ${port} is already in use; choose another with --port`;
      throw new HomeError(code === "EADDRINUSE" ? busy : `cannot serve on ${host}, port ${port}: ${message}`);
    }
    return `http://${host.includes(":") ? `[${host}]` : host}:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Listens on while the requests in flight finish, so that others can be told to retry. Resolves to how many did not. */
  async drain(): Promise<number> {
    this.#draining = true;
    for (const response of this.#inFlight) response.shouldKeepAlive = false;
    const deadline = performance.now() + this.#drainTimeout;
    while (this.#inFlight.size > 0 && performance.now() < deadline) await sleep(10);
    const unfinished = this.#inFlight.size;
    const closed = once(this.#server.close(), "close");
    this.#server.closeAllConnections();
    await closed;
    return unfinished;
  }
}
