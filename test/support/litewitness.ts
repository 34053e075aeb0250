import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { freePort } from "../faults/postgres-programs.js";
import { afterFile } from "./cleanup.js";
import { cli } from "./cli.js";
import { scratch } from "./scratch.js";
import { eventually } from "./witness.js";

/** The litewitness program, with witnessctl beside it. */
const LITEWITNESS = process.env.TEST_LITEWITNESS;

/** With no litewitness the suite is skipped, or fails in CI. */
export function describeLitewitness(name, suite) {
  if (LITEWITNESS || process.env.CI) describe(name, suite);
  else it(name, ({ skip }) => skip("TEST_LITEWITNESS is not set"));
}

function background(program, args) {
  const child = spawn(program, args, { stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(child, "close");
  afterFile(() => {
    child.kill();
    return closed;
  });
  return child;
}

/** A stock witness on loopback, with a new key in an ssh-agent of its own. It has no bastion, so it calls nothing. */
export async function litewitness(name = "witness.example.com") {
  expect(LITEWITNESS, "TEST_LITEWITNESS").toBeTruthy();
  const folder = scratch();
  const [pem, socket, db] = ["key", "agent", "witness.db"].map((file) => join(folder, file));
  const run = (program, ...args) =>
    execFileSync(program, args, { encoding: "utf8", stdio: "pipe", env: { ...process.env, SSH_AUTH_SOCK: socket } });
  run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", pem);
  background("ssh-agent", ["-D", "-a", socket]);
  await eventually(() => expect(existsSync(socket)).toBe(true));
  await eventually(() => run("ssh-add", pem));
  const [, fingerprint] = run("ssh-keygen", "-l", "-f", pem).split(" ");

  const address = `127.0.0.1:${await freePort()}`;
  const flags = { name, db, key: fingerprint, "ssh-agent": socket, listen: address };
  let log = "";
  background(
    LITEWITNESS,
    Object.entries(flags).map(([flag, value]) => `-${flag}=${value}`),
  ).stderr.on("data", (text) => {
    log += text;
  });
  await eventually(() => expect(log).toContain("listening"));
  await eventually(() => fetch(`http://${address}/`, { method: "HEAD" }));
  const [, key] = /vkey="?([^\s"]+)/.exec(log);

  const witnessctl = (command, ...args) => run(join(dirname(LITEWITNESS), "witnessctl"), command, "-db", db, ...args);
  const origins = new Set();
  /** Does what docs/witnesses.md asks of a witness's operator. Resolves to the ledger's key. */
  async function follow({ home }) {
    const ledgerKey = (await cli(["ledger", "key", "--home", home])).stdout.trim();
    const [origin] = ledgerKey.split("+");
    if (!origins.has(origin)) witnessctl("add-log", "-origin", origin);
    origins.add(origin);
    witnessctl("add-key", "-origin", origin, "-key", ledgerKey);
    return ledgerKey;
  }
  return { name, key, setting: { url: `http://${address}`, key }, follow, witnessctl };
}
