// Cerbos and OPA, each with the rule of one-rule/policy.yaml. Both listen on loopback only, and call nobody.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Server } from "./server.mjs";

const MICROSECONDS_A_TICK = 10_000;

/** A program that cannot be asked for its CPU time, which is read from Linux instead. */
class Peer extends Server {
  static async start(program, args, url) {
    const child = spawn(program, args, { stdio: ["ignore", "ignore", "inherit"] });
    await once(child, "spawn");
    while (!(await fetch(url).catch(() => undefined))) {
      if (child.exitCode !== null) throw new Error(`${program} did not start`);
      await sleep(100);
    }
    return Object.assign(new Peer(), { child, url });
  }

  async usage() {
    const [user, system] = readFileSync(`/proc/${this.child.pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11);
    return { cpu: (Number(user) + Number(system)) * MICROSECONDS_A_TICK };
  }
}

async function freeAddress() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `127.0.0.1:${port}`;
}

/** Its audit log records each decision, in a file that it does not sync. */
export async function startCerbos(program, folder) {
  const directory = join(folder, "policies");
  mkdirSync(directory, { recursive: true });
  const condition = { match: { expr: "request.resource.attr.amount <= 1000" } };
  const rules = [{ actions: ["payment.quote"], effect: "EFFECT_ALLOW", roles: ["agent"], condition }];
  const policy = {
    apiVersion: "api.cerbos.dev/v1",
    resourcePolicy: { version: "default", resource: "invoice", rules },
  };
  writeFileSync(join(directory, "invoice.json"), JSON.stringify(policy));

  const address = await freeAddress();
  const file = { path: join(folder, "audit.log") };
  const settings = {
    server: { httpListenAddr: address, grpcListenAddr: await freeAddress() },
    storage: { driver: "disk", disk: { directory } },
    audit: { enabled: true, accessLogsEnabled: false, decisionLogsEnabled: true, backend: "file", file },
    telemetry: { disabled: true },
  };
  const config = join(folder, "cerbos.yaml");
  writeFileSync(config, JSON.stringify(settings));
  return Peer.start(program, ["server", "--config", config, "--log-level", "warn"], `http://${address}`);
}

/** It keeps no record. */
export async function startOpa(program, folder) {
  mkdirSync(folder, { recursive: true });
  const policy = join(folder, "payments.rego");
  writeFileSync(
    policy,
    "package payments\n\ndefault allow := false\n\nallow if input.action.properties.amount <= 1000\n",
  );
  const address = await freeAddress();
  const args = ["run", "--server", "--addr", address, "--log-level", "error", "--skip-version-check", policy];
  return Peer.start(program, args, `http://${address}`);
}
