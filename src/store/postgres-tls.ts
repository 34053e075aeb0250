import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ConnectionOptions } from "node:tls";
import { StoreError } from "./sql.js";

// `sslmode` as libpq defines it: https://www.postgresql.org/docs/current/libpq-ssl.html
// node-postgres reads every mode as verify-full, and never falls back, so it is not shown these parameters.

/** The settings for one attempt to connect. False is no TLS. */
export type Tls = ConnectionOptions | false;

const TLS_PARAMETER = /^(ssl|sslmode|sslrootcert|sslcert|sslkey|sslcrl|sslnegotiation|uselibpqcompat)(=|$)/;

/** Separates a URL's TLS parameters from the rest, which is left as it was written. */
export function splitTlsParameters(url: string): { rest: string; parameters: URLSearchParams } {
  const [base, query = ""] = url.split(/\?(.*)/s);
  const pairs = query.split("&");
  return {
    rest: `${base}?${pairs.filter((pair) => !TLS_PARAMETER.test(pair)).join("&")}`,
    parameters: new URLSearchParams(query),
  };
}

/** The ways to connect that these parameters allow, in the order to try them. */
export function tlsAttempts(parameters: URLSearchParams): Tls[] {
  const mode = modeOf(parameters);
  if (mode === "disable") return [false];
  const systemRoots = setting(parameters, "sslrootcert") === "system";
  if (systemRoots && mode !== "verify-full") throw new StoreError("sslrootcert=system needs sslmode=verify-full");
  const files = {
    ca: systemRoots ? undefined : fileFor(parameters, "sslrootcert", "root.crt"),
    crl: fileFor(parameters, "sslcrl", "root.crl"),
    cert: fileFor(parameters, "sslcert", "postgresql.crt"),
    key: fileFor(parameters, "sslkey", "postgresql.key"),
  };
  const unverified = { ...files, rejectUnauthorized: false };
  const issuerOnly = { ...files, checkServerIdentity: () => undefined };
  // Whenever it has a root certificate, libpq checks the issuer, in any mode.
  const encrypted = files.ca ? issuerOnly : unverified;

  const attempts = new Map<string, Tls[]>([
    ["allow", [false, encrypted]],
    ["prefer", [encrypted, false]],
    ["require", [encrypted]],
    // With no root certificate libpq refuses these two. Here Node's public roots apply, and then the name must match.
    ["verify-ca", [files.ca ? issuerOnly : files]],
    ["verify-full", [files]],
    ["no-verify", [unverified]],
  ]).get(mode);
  if (attempts) return attempts;
  throw new StoreError("sslmode must be disable, allow, prefer, require, verify-ca or verify-full");
}

/** A URL that asks for TLS without `sslmode`, as node-postgres lets it, must not fall back to none. */
function modeOf(parameters: URLSearchParams): string {
  const [mode, ssl] = [parameters.get("sslmode"), parameters.get("ssl")];
  if (mode) return mode;
  if (ssl) return ssl === "0" || ssl === "false" ? "disable" : ssl === "no-verify" ? ssl : "verify-full";
  if (process.env.PGSSLMODE) return process.env.PGSSLMODE;
  const impliesTls =
    ["sslrootcert", "sslcert", "sslkey"].some((name) => parameters.has(name)) ||
    setting(parameters, "sslrootcert") === "system" ||
    setting(parameters, "sslnegotiation") === "direct";
  return impliesTls ? "verify-full" : "prefer";
}

function setting(parameters: URLSearchParams, name: string): string | undefined {
  return parameters.get(name) || process.env[`PG${name.toUpperCase()}`] || undefined;
}

/** A file that is named must exist. One under ~/.postgresql is used if it does. */
function fileFor(parameters: URLSearchParams, name: string, defaultName: string): Buffer | undefined {
  const byDefault = join(homedir(), ".postgresql", defaultName);
  const path = setting(parameters, name) ?? (existsSync(byDefault) ? byDefault : undefined);
  return path === undefined ? undefined : readFileSync(path);
}
