import { randomUUID } from "node:crypto";
import pg from "pg";
import { afterAll, describe, it } from "vitest";

/** A PostgreSQL server on which tests may create databases. */
export const POSTGRES_URL = process.env.TEST_POSTGRES_URL;

/** Set for the suites that run a second time, on PostgreSQL. */
export const onPostgres = process.env.TEST_DATABASE === "postgres";

const created = [];
afterAll(async () => {
  for (const name of created) await administer(`drop database ${name} with (force)`);
});

async function administer(statement) {
  const client = new pg.Client(POSTGRES_URL);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** The URL of a new, empty database, which is dropped when the test file ends. */
export async function newPostgresDatabase() {
  const name = `test_${randomUUID().replaceAll("-", "")}`;
  await administer(`create database ${name}`);
  created.push(name);
  return new URL(name, POSTGRES_URL).href;
}

/** A suite that needs PostgreSQL. Without one it is skipped with a reason, or fails in CI. */
export function describePostgres(name, suite) {
  if (POSTGRES_URL || process.env.CI) describe(name, suite);
  else it(name, ({ skip }) => skip("TEST_POSTGRES_URL is not set"));
}
