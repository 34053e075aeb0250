import { readdirSync, readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";
import { common, maxWorkers, SLOW } from "./vitest.config.ts";

/** The folders whose tests run a second time, on PostgreSQL. */
const ON_BOTH_DATABASES = ["test/{store,ledger,gate,standing,admission,actions,supervision}/**/*.test.ts"];

/** `npm test` skips `describePostgres` suites, so any file that has one runs here too. */
const withPostgresSuites = readdirSync(import.meta.dirname, { recursive: true })
  .map((path) => `test/${path}`)
  .filter((path) => path.endsWith(".test.ts") && readFileSync(path, "utf8").includes("describePostgres("));

const project = (name, include, env) => ({ test: { ...common, name, include, env: { TEST_SLOW: "1", ...env } } });
const projects = [project("slow", [...SLOW, ...withPostgresSuites])];

if (process.env.TEST_POSTGRES_URL || process.env.CI) {
  projects.push(project("postgres", ON_BOTH_DATABASES, { TEST_DATABASE: "postgres" }));
} else {
  console.warn("Skipping the tests on PostgreSQL: TEST_POSTGRES_URL is not set.");
}

export default defineConfig({ test: { maxWorkers, projects } });
