import { readdirSync, readFileSync } from "node:fs";
import { relative } from "node:path";
import picomatch from "picomatch";
import { defineConfig } from "vitest/config";
import { instrument } from "./mutants.ts";

/** The code that authorises. The audit and `policy diff` only look back, and `active-agent` only shares out capacity. */
const SOURCES = [
  "src/{actions,actions/checks,actions/history,standing}/!(audit|active-agent).ts",
  "src/admission/{approve,issue,issuance-checks,offer,counter-sign,revoke,deadlines,deadline-projection}.ts",
  "src/gate/{handler,grants,open-session,sessions}.ts",
  "src/protocol/{envelope,freshness}.ts",
];

const TESTS = [
  "test/{actions,standing,admission,gate,supervision,model}/**/!(*.slow).test.ts",
  "test/protocol/freshness.test.ts",
  "test/server/{authzen,clock,envelope,stop-button}.test.ts",
];

const filesIn = (folder, patterns) =>
  readdirSync(folder, { recursive: true })
    .map((path) => `${folder}/${path}`)
    .filter((path) => picomatch.isMatch(path, patterns))
    .sort();

const sources = new Map(filesIn("src", SOURCES).map((file) => [file, instrument(file, readFileSync(file, "utf8"))]));

export default defineConfig({
  plugins: [{ name: "mutants", enforce: "pre", load: (id) => sources.get(relative(".", id))?.code }],
  test: {
    include: ["test/mutation/run.ts"],
    provide: { mutants: [...sources.values()].flatMap(({ mutants }) => mutants), testFiles: filesIn("test", TESTS) },
    disableConsoleIntercept: true,
    // Mutants throw where nothing expects it.
    onUnhandledError: () => false,
  },
});
