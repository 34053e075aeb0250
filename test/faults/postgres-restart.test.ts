import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it, onTestFinished } from "vitest";
import { TestGate } from "../support/gate.js";
import { scratch } from "../support/scratch.js";
import { Load } from "./load.js";
import { publicUrl, serve } from "./processes.js";

const DEBIAN = "/usr/lib/postgresql";
const binaries = (existsSync(DEBIAN) ? readdirSync(DEBIAN) : [])
  .map((version) => join(DEBIAN, version, "bin"))
  .findLast((folder) => existsSync(join(folder, "initdb")));

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** A PostgreSQL of the test's own, since others use the shared one. */
async function ownPostgres() {
  const folder = scratch();
  const idOf = (flag) => Number(execFileSync("id", [flag, "postgres"]));
  // PostgreSQL does not run as root.
  const user = process.getuid() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const run = (program, ...args) =>
    promisify(execFile)(join(binaries, program), ["--pgdata", "data", ...args], { cwd: folder, ...user });

  await run("initdb", "--username=postgres", "--auth=trust", "--no-sync");
  const port = await freePort();
  const options = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''`;
  const postgres = {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    start: () => run("pg_ctl", "start", "--log=log", "--options", options),
    stop: (mode) => run("pg_ctl", "stop", `--mode=${mode}`),
  };
  await postgres.start();
  onTestFinished(() => Promise.allSettled([postgres.stop("immediate")]));
  return postgres;
}

it("rides out a restart and a crash of PostgreSQL under load", { timeout: 240_000 }, async ({ skip }) => {
  skip(!binaries && !process.env.CI, `PostgreSQL is not installed under ${DEBIAN}`);
  const postgres = await ownPostgres();
  const gate = await TestGate.prepare({ settings: { publicUrl, database: postgres.url } });
  const server = await serve(gate);
  const load = new Load(gate, server);
  const readiness = async () => (await fetch(`${server.url}/readyz`)).status;

  // `immediate` skips the checkpoint, so the next start recovers as it would from a crash.
  for (const mode of ["fast", "immediate"]) {
    await load.progress(60);
    await load.saveCheckpoint();
    const setbacks = load.setbacks.length;
    await postgres.stop(mode);
    await load.until(() => load.setbacks.length > setbacks + 16);
    expect(await readiness()).toBe(503);
    await postgres.start();
  }

  await load.expectNothingLost();
  expect(await readiness()).toBe(200);
  expect(new Set(load.setbacks)).toEqual(new Set([503]));
});
