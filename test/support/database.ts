import { randomUUID } from "node:crypto";
import pg from "pg";
import { describe, it } from "vitest";
import { afterFile } from "./cleanup.js";

/** A PostgreSQL server on which tests may create databases. */
export const POSTGRES_URL = process.env.TEST_POSTGRES_URL;

/** Set for the suites that run a second time, on PostgreSQL. */
export const onPostgres = process.env.TEST_DATABASE === "postgres";

async function administer(statement) {
  const client = new pg.Client(POSTGRES_URL);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** The URL of a new, empty database, which is dropped when the test file ends. */
export async function newPostgresDatabase() {
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await administer(`create database ${name}`);
  afterFile(() => administer(`drop database ${name} with (force)`));
  return new URL(name, POSTGRES_URL).href;
}

/** A suite that needs PostgreSQL, and so runs in `npm run test:slow`. With no server it is skipped, or fails in CI. */
export function describePostgres(name, suite) {
  if (!process.env.TEST_SLOW) it(name, ({ skip }) => skip("npm run test:slow runs this"));
  else if (POSTGRES_URL || process.env.CI) describe(name, suite);
  else it(name, ({ skip }) => skip("TEST_POSTGRES_URL is not set"));
}
