import { defineConfig } from "vitest/config";

const timeouts = { testTimeout: 60_000, hookTimeout: 60_000 };
const onBothDatabases = ["test/{store,ledger,gate,standing,admission,actions,supervision}/**/*.test.ts"];
const postgres = { name: "postgres", include: onBothDatabases, env: { TEST_DATABASE: "postgres" }, ...timeouts };
const hasPostgres = Boolean(process.env.TEST_POSTGRES_URL || process.env.CI);

if (!hasPostgres) console.warn("Skipping the store and ceremony tests on PostgreSQL: TEST_POSTGRES_URL is not set.");

export default defineConfig({
  test: {
    projects: [
      { test: { name: "sqlite", include: ["test/**/*.test.ts"], ...timeouts } },
      ...(hasPostgres ? [{ test: postgres }] : []),
    ],
  },
});
