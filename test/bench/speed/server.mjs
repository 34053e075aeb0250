import { fork } from "node:child_process";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const CONNECTIONS = 32;

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** A server under test, in a process of its own. It prints `{url, did}` when it is ready. */
export class Server {
  #agent = new Agent({ keepAlive: true, timeout: 60_000 });

  static async start(script, ...args) {
    const started = performance.now();
    const execArgv = ["--import", here("probe.mjs"), ...(process.env.BENCH_NODE_OPTIONS?.split(" ") ?? [])];
    const child = fork(here(script), args, {
      execArgv,
      stdio: ["ignore", "pipe", "inherit", "ipc"],
      env: { ...process.env, LOG_LEVEL: "warn" },
    });
    const [line] = await once(createInterface(child.stdout), "line");
    return Object.assign(new Server(), JSON.parse(line), { child, startUp: performance.now() - started });
  }

  async usage() {
    this.child.send("usage");
    return (await once(this.child, "message"))[0];
  }

  /** Posts documents that were signed beforehand. Resolves to the replies' payloads. */
  async send(documents, tally, connections) {
    return (await this.post("/trust-tasks", documents, tally, {}, connections)).map((reply) => reply?.payload);
  }

  /** Posts each value as JSON. */
  async post(path, values, tally, headers = {}, connections) {
    const bodies = values.map((value) => Buffer.from(JSON.stringify(value)));
    const exchange = (i) => post(this.url + path, this.#agent, headers, bodies[i]);
    const replies = await this.measure(tally, bodies.length, exchange, connections);
    return replies.map((reply) => (reply.length > 0 ? JSON.parse(reply) : undefined));
  }

  /** Runs `request` this many times, on so many callers at once, and adds what that cost the server to `tally`. */
  async measure(tally, count, request, callers = CONNECTIONS) {
    const results = [];
    let next = 0;
    const work = async (_, caller) => {
      for (let i = next++; i < count; i = next++) {
        const sent = performance.now();
        results[i] = await request(i, caller);
        tally.latencies.push(performance.now() - sent);
      }
    };
    const [before, started] = [await this.usage(), performance.now()];
    await Promise.all(Array.from({ length: callers }, work));
    tally.elapsed += performance.now() - started;
    tally.cpu += (await this.usage()).cpu - before.cpu;
    return results;
  }

  async stop() {
    this.#agent.destroy();
    this.child.disconnect?.();
    this.child.kill();
    await once(this.child, "exit");
  }
}

function post(url, agent, headers, body) {
  return new Promise((resolve, reject) => {
    const options = {
      method: "POST",
      agent,
      headers: { "content-type": "application/json", "content-length": body.length, ...headers },
    };
    const sent = request(url, options, (response) => {
      const chunks = [];
      response.on("data", (chunk) => chunks.push(chunk));
      response.on("end", () =>
        response.statusCode < 300 ? resolve(Buffer.concat(chunks)) : reject(new Error(`${Buffer.concat(chunks)}`)),
      );
    });
    sent.on("error", reject).end(body);
  });
}
