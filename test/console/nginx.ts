import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Agent, fetch } from "undici";
import { vi } from "vitest";
import { afterFile } from "../support/cleanup.js";
import { scratch } from "../support/scratch.js";
import { PROGRAMS } from "./browser.js";

const MANUAL = readFileSync(new URL("../../docs/operations.md", import.meta.url), "utf8");

/** Runs the manual's nginx configuration on loopback, with a new certificate. Returns a `fetch` that trusts only that. */
export async function startNginx(port, upstream) {
  const folder = scratch();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout gate.key -out gate.pem";
  const names = ["-subj", "/CN=gate", "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync("openssl", [...request.split(" "), ...names], { cwd: folder, stdio: "ignore" });
  const server = /```nginx\n(.*?)```/s
    .exec(MANUAL)[1]
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replaceAll("/etc/ssl", folder)
    .replace("http://127.0.0.1:8080", upstream);
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((use) => `${use}_temp_path ${use};`);
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; master_process off; pid nginx.pid; events {} http { access_log off; ${temporary.join(" ")} ${server} }`,
  );

  const nginx = spawn(PROGRAMS.nginx, ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
  const exited = once(nginx, "exit");
  afterFile(() => nginx.kill() && exited);
  const dispatcher = new Agent({ connect: { ca: readFileSync(join(folder, "gate.pem")) } });
  const trusting = (url, options) => fetch(url, { ...options, dispatcher });
  await vi.waitFor(() => trusting(`https://127.0.0.1:${port}/healthz`), { timeout: 20_000 });
  return trusting;
}
