import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { sql } from "kysely";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { openStore } from "../../src/store/store.js";
import { scratch } from "../support/scratch.js";
import { BINARIES, newCluster } from "./postgres-programs.js";

const IS_TLS = "select case when ssl then 'tls' else 'plain' end as how from pg_stat_ssl where pid = pg_backend_pid()";

/** Each role may connect in one way only, apart from `postgres`. */
const ACCESS = `
  local all all trust
  hostssl all tls_only 127.0.0.1/32 trust
  hostnossl all plain_only 127.0.0.1/32 trust
  hostssl all certified 127.0.0.1/32 cert
  host all postgres 127.0.0.1/32 trust
`;

describe.skipIf(!BINARIES && !process.env.CI)("sslmode", () => {
  let cluster;
  const file = (name) => join(cluster.folder, name);
  const urlOf = (user, host, parameters) => `postgres://${user}@${host}:${cluster.port}/postgres?${parameters}`;
  const psql = (url, text) => promisify(execFile)(join(BINARIES, "psql"), ["-XAt", url, "-c", text]);

  const certificate = (name, subject, ...more) =>
    cluster.run(
      ...["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"],
      ...["-subj", `/CN=${subject}`, "-keyout", `${name}.key`, "-out", `${name}.crt`, ...more],
    );

  beforeAll(async () => {
    cluster = await newCluster();
    const signed = ["-CA", "ca.crt", "-CAkey", "ca.key"];
    for (const name of ["ca", "other"]) await certificate(name, name);
    await certificate("data/server", "localhost", ...signed);
    await certificate("client", "certified", ...signed);
    // libpq wants a key that belongs to whoever runs it.
    writeFileSync(file("own.key"), (await cluster.run("cat", "client.key")).stdout, { mode: 0o600 });
    writeFileSync(file("data/pg_hba.conf"), ACCESS);
    await cluster.start(`-c ssl=on -c ssl_ca_file=${file("ca.crt")}`);
    const roles = ["tls_only", "plain_only", "certified"].map((role) => `create user ${role} superuser;`);
    await psql(urlOf("postgres", "localhost", ""), roles.join(""));
  });
  afterAll(() => cluster.stop("immediate"));
  afterEach(() => vi.unstubAllEnvs());

  async function byGate(url) {
    const store = await openStore(url).catch((error) => void expect(error.code).toBe("storeUnavailable"));
    return store ? (await sql.raw(IS_TLS).execute(store.reads.db).finally(store.close)).rows[0].how : "refused";
  }

  const byLibpq = (url) =>
    psql(url, IS_TLS).then(
      ({ stdout }) => stdout.trim(),
      () => "refused",
    );

  async function expectSameAsLibpq(urls) {
    const seen = new Set();
    for (const url of urls) {
      const expected = await byLibpq(url);
      expect(await byGate(url), url).toBe(expected);
      seen.add(expected);
    }
    return [...seen].sort();
  }

  const MODES = ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"];
  const ALL = ["plain", "refused", "tls"];
  const inEachMode = (user, host, more = "") => MODES.map((mode) => urlOf(user, host, `sslmode=${mode}${more}`));

  it("means what it does to libpq, whatever the server accepts", async () => {
    vi.stubEnv("HOME", scratch());
    const users = ["postgres", "tls_only", "plain_only"];
    const urls = users.flatMap((user) => [urlOf(user, "localhost", ""), ...inEachMode(user, "localhost")]);
    expect(await expectSameAsLibpq([...urls, urlOf("postgres", "localhost", "sslmode=requier")])).toEqual(ALL);
  });

  it("checks the certificate's issuer and name as libpq does", async () => {
    const urls = ["ca.crt", "other.crt"].flatMap((root) =>
      ["localhost", "127.0.0.1"].flatMap((host) => inEachMode("postgres", host, `&sslrootcert=${file(root)}`)),
    );
    expect(await expectSameAsLibpq(urls)).toEqual(ALL);
  });

  it("presents a client certificate, and uses no TLS on a Unix socket", async () => {
    const client = `sslmode=require&sslcert=${file("client.crt")}&sslkey=${file("own.key")}`;
    const urls = [client, "sslmode=require"].map((parameters) => urlOf("certified", "localhost", parameters));
    const socket = urlOf("postgres", encodeURIComponent(cluster.folder), "sslmode=verify-full");
    expect(await expectSameAsLibpq([...urls, socket])).toEqual(ALL);
  });

  it("takes libpq's environment variables and its root certificate file", async () => {
    const home = scratch();
    mkdirSync(join(home, ".postgresql"));
    copyFileSync(file("other.crt"), join(home, ".postgresql/root.crt"));
    const url = urlOf("postgres", "localhost", "");
    vi.stubEnv("HOME", home).stubEnv("PGSSLMODE", "require");
    expect(await expectSameAsLibpq([url])).toEqual(["refused"]);
    vi.stubEnv("PGSSLROOTCERT", file("ca.crt"));
    expect(await expectSameAsLibpq([url])).toEqual(["tls"]);
  });

  it("keeps node-postgres's spellings, and never weakens them", async () => {
    const how = (parameters) => byGate(urlOf("postgres", "localhost", parameters));
    const root = (name) => `sslrootcert=${file(name)}`;
    for (const parameters of ["sslmode=no-verify", "ssl=no-verify", root("ca.crt"), `ssl=true&${root("ca.crt")}`])
      expect(await how(parameters), parameters).toBe("tls");
    for (const parameters of ["ssl=true", root("other.crt"), "sslrootcert=system&sslmode=require"])
      expect(await how(parameters), parameters).toBe("refused");
    expect(await how("ssl=0")).toBe("plain");
  });

  it("falls back only where libpq does when the server has no TLS", async () => {
    await cluster.stop("fast");
    writeFileSync(file("data/pg_hba.conf"), "host all all 127.0.0.1/32 trust");
    await cluster.start();
    expect(await expectSameAsLibpq(inEachMode("postgres", "localhost"))).toEqual(["plain", "refused"]);
  });
});
