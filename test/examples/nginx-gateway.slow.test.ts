import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import express from "express";
import { expect, onTestFinished, test, vi } from "vitest";
import { answerOf, expectReports, lastAttempt, review, serveApp } from "../support/enforcement.js";
import { scratch } from "../support/scratch.js";
import { admitExpert, gateUnder } from "./example-gate.js";

const NGINX = "/usr/sbin/nginx";
const isInstalled = [NGINX, "/usr/lib/nginx/modules/ngx_http_js_module.so"].every(existsSync);
const MISSING = "Debian's nginx and libnginx-mod-http-js are not installed";
const TOKEN = "gateway-".repeat(4);

const manual = readFileSync(new URL("../../docs/enforcement.md", import.meta.url), "utf8");
const fileInManual = (name) => new RegExp(`^(#|//) ${name}\\n[^]*?(?=^\`\`\`)`, "m").exec(manual)[0];

/** Runs the manual's two files, with only their addresses changed. Resolves to the gateway's URL. */
async function startNginx(gateUrl, serviceUrl) {
  const probe = createServer();
  await once(probe.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${probe.address().port}`;
  await once(probe.close(), "close");

  const folder = scratch();
  const settings = fileInManual("nginx.conf")
    .replace("127.0.0.1:8000", address)
    .replace("http://127.0.0.1:8080", gateUrl)
    .replace("http://127.0.0.1:9000", serviceUrl);
  writeFileSync(join(folder, "nginx.conf"), settings);
  writeFileSync(join(folder, "authzen.js"), fileInManual("authzen.js"));
  writeFileSync(join(folder, "agents.htpasswd"), "billing-bot:{PLAIN}secret\nstranger:{PLAIN}secret\n");
  // Under root, nginx's workers run as another user.
  chmodSync(folder, 0o755);
  const args = ["-p", folder, "-c", join(folder, "nginx.conf"), "-e", "stderr", "-g", "daemon off;"];
  const nginx = spawn(NGINX, args, { env: { GATEWAY_TOKEN: TOKEN }, stdio: ["ignore", "ignore", "inherit"] });
  const ended = once(nginx, "close");
  onTestFinished(async () => {
    nginx.kill();
    await ended;
  });
  await vi.waitFor(() => fetch(`http://${address}/`), 20_000);
  return `http://${address}`;
}

test("the manual's gateway lets through only what the gate allows, and reports how it ended", async ({ skip }) => {
  if (!isInstalled && process.env.CI) throw new Error(MISSING);
  if (!isInstalled) skip(MISSING);
  vi.stubEnv("GATEWAY_TOKEN", TOKEN);
  onTestFinished(() => vi.unstubAllEnvs());
  const gate = await (await gateUnder("payments-service/policy")).serve();
  const { agent } = await admitExpert(gate);
  const gateway = { did: gate.relyingPartySigner.did, tokenEnv: "GATEWAY_TOKEN", subjects: { "billing-bot": agent } };
  gate.writeSettings({ relyingParties: [gateway] });
  await gate.running.reload();

  const paid = [];
  const service = express().use(express.json(), ({ path, body }, response) => {
    paid.push([path, body]);
    response.status(body.amount === 13 ? 504 : 201).json({ paid: body.amount });
  });
  const url = await startNginx(gate.url, await serveApp(() => service));
  const post = (path, body, user = "billing-bot:secret") =>
    answerOf(fetch(url + path, { method: "POST", headers: { authorization: `Basic ${btoa(user)}` }, body }));
  const pay = (invoice, amount, user) =>
    post(`/invoices/${invoice}/payments`, JSON.stringify({ amount, to: "x" }), user);

  expect(await pay(1, 900)).toMatchObject({ status: 201, paid: 900 });
  await expectReports(gate, await lastAttempt(gate, agent), { execution: "succeeded" });
  expect(await pay(2, 12_000)).toMatchObject({ status: 403, outcome: "DENY" });
  expect(await pay(2, 900, "stranger:secret")).toMatchObject({ status: 403, reason: "notAdmitted" });
  expect((await pay(2, 900, "billing-bot:wrong")).status).toBe(401);
  expect((await post("/invoices/2/payments", "{")).status).toBe(400);
  for (const path of ["/service/invoices/2/payments", "/gate/report"])
    expect((await post(path, "{}")).status).toBe(404);

  await review(gate, (await pay(3, 6000)).decisionId);
  expect([(await pay(999, 6000)).outcome, (await pay(3, 6000)).status]).toEqual(["ESCALATE", 201]);
  expect([(await pay(4, 13)).status, (await pay(4, 13)).reason]).toEqual([504, "outcomeUnknown"]);

  await gate.stop();
  expect((await pay(5, 900)).status).toBe(503);
  expect(paid).toEqual([
    ["/invoices/1/payments", { amount: 900 }],
    ["/invoices/3/payments", { amount: 6000 }],
    ["/invoices/4/payments", { amount: 13 }],
  ]);
});
