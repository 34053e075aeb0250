import { once } from "node:events";
import { createServer } from "node:http";
import { beforeEach, expect, it } from "vitest";
import { DAY } from "../../src/crypto/time.js";
import { verify } from "../../src/evidence/verify.js";
import { afterFile } from "../support/cleanup.js";
import { cli } from "../support/cli.js";
import { TestGate } from "../support/gate.js";

const gate = await TestGate.start();

// The gate, except that `alter` may change what it shows a supervisor. `signed` holds the approvals that it was sent.
let alter;
let signed;
const front = createServer(async (request, response) => {
  const body = request.method === "POST" ? String(Buffer.concat(await request.toArray())) : undefined;
  if (body?.includes("agent-admission/approve")) signed.push(body);
  const headers = { "content-type": "application/json", authorization: request.headers.authorization ?? "" };
  const reply = await fetch(gate.url + request.url, { method: request.method, headers, body });
  const value = await reply.json();
  const shown = request.url.startsWith("/supervisor/applications/") ? await alter(value) : value;
  response.writeHead(reply.status, { "content-type": "application/json" }).end(JSON.stringify(shown));
});
await once(front.listen(0, "127.0.0.1"), "listening");
afterFile(() => front.close().closeAllConnections());
beforeEach(() => {
  [alter, signed] = [(view) => view, []];
});

const approve = (...args) =>
  cli(["approve", ...args, "--url", `http://127.0.0.1:${front.address().port}`], { cwd: gate.home });

const waiting = await gate.answered();
const other = await gate.answered();
const id = waiting.applicationId;
const termsNow = async () => JSON.parse((await approve(id, "--dry-run", "--json")).stdout).termsDigest;

it("signs nothing when the gate shows other terms than those that were read", async () => {
  const terms = await termsNow();
  for (const change of [
    () => ({ agent: other.agent }),
    ({ scope }) => ({ scope: [...scope, "*"] }),
    (view) => ({ terms: { ...view.terms, credentialLifetime: 9999 * DAY } }),
  ]) {
    alter = (view) => ({ ...view, ...change(view) });
    const stderr = expect.stringContaining("not those that you gave");
    expect(await approve(id, "--terms", terms)).toMatchObject({ status: 2, stderr });
  }
  expect(signed).toEqual([]);
});

it("signs nothing for another application than the one named", async () => {
  alter = () => gate.supervisor.application(other.applicationId);
  expect(await approve(id)).toMatchObject({ status: 2, stderr: expect.stringContaining(other.applicationId) });
  expect(signed).toEqual([]);
});

it("shows the terms without signing, and then signs those", async () => {
  alter = (view) => ({ ...view, policy: "treasury\nLasts  1 day" });
  const { stdout } = await approve(id, "--dry-run");
  expect(stdout).toContain(waiting.agent);
  expect(stdout.match(/^Lasts.*/gm)).toEqual([expect.stringContaining("30 days")]);
  alter = (view) => view;
  const terms = await termsNow();
  expect((await approve(id, "--dry-run")).stdout).toContain(`--terms ${terms}`);
  expect(signed).toEqual([]);

  expect((await approve(id, "--terms", terms)).status).toBe(0);
  const bundle = await gate.relyingParty.evidence((await waiting.client.collect(id)).credentialId);
  expect((await verify(bundle, { gate: gate.did, supervisor: gate.supervisor.did })).outcome).toBe("admitted");
});
