import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, readdirSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { onTestFinished } from "vitest";
import { scratch } from "../support/scratch.js";
import { until } from "./processes.js";

// A PostgreSQL, a PgBouncer and a TCP relay of the test's own, each on a free loopback port.

const DEBIAN = "/usr/lib/postgresql";
export const BINARIES = (existsSync(DEBIAN) ? readdirSync(DEBIAN) : [])
  .map((version) => join(DEBIAN, version, "bin"))
  .findLast((folder) => existsSync(join(folder, "initdb")));
export const PGBOUNCER = ["/usr/sbin/pgbouncer", "/usr/bin/pgbouncer"].find(existsSync);

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** Spawn options for a new folder and its owner. Neither PostgreSQL nor PgBouncer runs as root. */
function unprivileged() {
  const cwd = scratch();
  if (process.getuid() !== 0) return { cwd };
  const [uid, gid] = ["-u", "-g"].map((flag) => Number(execFileSync("id", [flag, "postgres"])));
  chownSync(cwd, uid, gid);
  return { cwd, uid, gid };
}

const onPort = (url, port) => Object.assign(new URL(url), { host: `127.0.0.1:${port}` }).href;

export async function query(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** A new cluster in `<folder>/data`, not yet started. The caller stops it. */
export async function newCluster() {
  const owner = unprivileged();
  const run = (program, ...args) => promisify(execFile)(program, args, owner);
  const control = (program, ...args) => run(join(BINARIES, program), "--pgdata", "data", ...args);
  await control("initdb", "--username=postgres", "--auth=trust", "--no-sync");
  const port = await freePort();
  const options = `-p ${port} -c listen_addresses=127.0.0.1 -k ${owner.cwd}`;
  return {
    run,
    port,
    folder: owner.cwd,
    start: (more = "") => control("pg_ctl", "start", "--log=log", "--options", `${options} ${more}`),
    stop: (mode) => control("pg_ctl", "stop", `--mode=${mode}`),
  };
}

/** The URL of a PgBouncer in front of this database. All but its address and `settings` is left at the default. */
export async function behindPgBouncer(url, settings = "") {
  const owner = unprivileged();
  const { hostname, port, username, password } = new URL(url);
  const listenPort = await freePort();
  writeFileSync(join(owner.cwd, "users"), `"${username}" "${password}"\n`);
  writeFileSync(
    join(owner.cwd, "pgbouncer.ini"),
    `[databases]\n* = host=${hostname} port=${port || 5432}\n[pgbouncer]\nlisten_addr = 127.0.0.1\n` +
      `listen_port = ${listenPort}\nunix_socket_dir =\nauth_type = trust\nauth_file = users\n${settings}\n`,
  );
  const child = spawn(PGBOUNCER, ["pgbouncer.ini"], { ...owner, stdio: "ignore" });
  onTestFinished(() => child.kill("SIGKILL"));
  const pooled = onPort(url, listenPort);
  await until(() => query(pooled, "select").catch(() => false));
  return pooled;
}

/** A relay to this database. `silence` drops all traffic on the connections that are open, without closing them. */
export async function behindRelay(url) {
  const { hostname, port } = new URL(url);
  const sockets = [];
  const server = createServer((client) => {
    const upstream = connect(port || 5432, hostname);
    for (const socket of [client, upstream]) sockets.push(socket.setNoDelay().on("error", () => {}));
    client.pipe(upstream).pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return {
    url: onPort(url, server.address().port),
    /** With `clientPort`, only the connection that PostgreSQL sees coming from that port. */
    silence(clientPort) {
      const upstream = sockets.findIndex((socket) => socket.localPort === clientPort);
      for (const socket of clientPort ? sockets.slice(upstream - 1, upstream + 1) : sockets) socket.unpipe().pause();
    },
  };
}
