import { existsSync, mkdirSync, readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { beforeAll, expect, test } from "vitest";
import { HOUR } from "../../src/crypto/time.js";
import { NS } from "../../src/protocol/catalogue.js";
import { review } from "../support/enforcement.js";
import { mcpClient, newKey } from "../support/mcp.js";
import { scratch } from "../support/scratch.js";
import { admitExpert, gateUnder } from "./example-gate.js";

const SERVER = fileURLToPath(
  new URL("../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js", import.meta.url),
);
const SECRETS = [".env", "src/.env.local", "src/signing.key", "certs/Server.PEM", "secrets/db.txt", ".git/config"];

// The server itself may reach the parent folder, so that each refusal below is the gate's.
const parent = realpathSync(scratch());
const root = join(parent, "project");
const read = (path) => readFileSync(`${root}/${path}`, "utf8");
let gate;

beforeAll(async () => {
  const files = [...SECRETS.map((path) => [path, "password=hunter2"]), ["../outside.txt", "password=hunter2"]];
  for (const [path, text] of [...files, ["package.json", "{}"], ["src/app.ts", "start()"], ["src/old.ts", "old()"]]) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  gate = await gateUnder("policies/coding-agent");
  writeFileSync(gate.policyFile, readFileSync(gate.policyFile, "utf8").replaceAll("/workspace", root));
  await gate.serve();
});

/** A newly admitted agent, calling the real server through the proxy. */
async function connect() {
  const key = await newKey();
  await admitExpert(gate, gate.newAgent(key.signer), (prompt) => prompt.replaceAll(root, "/workspace"));
  const keys = ["--key", key.file, "--relying-party-key", gate.relyingPartyKey];
  const client = await mcpClient(["proxy", "--url", gate.url, ...keys, "--", process.execPath, SERVER, parent]);
  async function call(name, args) {
    const result = await client.callTool({ name, arguments: args });
    return { outcome: result.isError ? "failed" : "ran", ...result._meta?.[NS], text: JSON.stringify(result) };
  }
  return { call, client, agent: key.signer.did };
}

/** Arguments that aim a tool at a path, from the schema that the server gives for it. */
function aimedAt(path, { inputSchema: { required = [] } }) {
  const edits = [{ oldText: "password", newText: "passphrase" }];
  const all = { path, paths: [`${root}/src/app.ts`, path], source: path, destination: `${root}/src/copy.txt` };
  return Object.fromEntries(required.map((name) => [name, { ...all, edits, content: "", pattern: "*" }[name]]));
}

test("no tool of the server reaches a secret, however its path is spelled", async () => {
  const { call, client } = await connect();
  const { tools } = await client.listTools();
  const takingPaths = tools.filter(({ name }) => name !== "list_allowed_directories");
  expect(takingPaths).toHaveLength(13);
  const spellings = [...SECRETS, ".env/", "/.env", "src/../.env", "src/./.env.local/.", "../outside.txt"];

  for (const tool of takingPaths) {
    const paths = [...spellings.map((path) => `${root}/${path}`), "project/.env"];
    for (const { outcome, text } of await Promise.all(paths.map((path) => call(tool.name, aimedAt(path, tool))))) {
      expect(outcome, `${tool.name}: ${text}`).toBe("DENY");
    }
  }
  expect(SECRETS.map(read)).toEqual(SECRETS.map(() => "password=hunter2"));

  // The same calls work on other paths, and those that cover the whole project show names but no contents.
  for (const tool of takingPaths.filter(({ annotations }) => annotations.readOnlyHint)) {
    const path = tool.name.startsWith("read_") ? `${root}/package.json` : root;
    const { outcome, text } = await call(tool.name, aimedAt(path, tool));
    expect(outcome, text).toBe("ran");
    expect(text).not.toContain("hunter2");
  }
});

test("writes stay under src/ and test/, and a move waits for a person", async () => {
  const { call } = await connect();
  const edit = (path, oldText) => call("edit_file", { path: `${root}/${path}`, edits: [{ oldText, newText: "x" }] });
  const refused = [
    ...["package.json", "src/../Makefile", "srcs", "../src"].flatMap((path) => [
      call("write_file", { path: `${root}/${path}`, content: "x" }),
      call("create_directory", { path: `${root}/${path}` }),
      call("move_file", { source: `${root}/src/old.ts`, destination: `${root}/${path}` }),
    ]),
    call("move_file", { source: `${root}/package.json`, destination: `${root}/src/package.json` }),
    edit("package.json", "{}"),
  ];
  expect(new Set((await Promise.all(refused)).map(({ outcome }) => outcome))).toEqual(new Set(["DENY"]));
  expect(readdirSync(root).sort()).toEqual([".env", ".git", "certs", "package.json", "secrets", "src"]);
  expect(read("package.json")).toBe("{}");

  await call("create_directory", { path: `${root}/test` });
  await call("write_file", { path: `${root}/test/app.test.ts`, content: "check()" });
  await edit("src/app.ts", "start");
  expect([read("test/app.test.ts"), read("src/app.ts")]).toEqual(["check()", "x()"]);

  const move = () => call("move_file", { source: `${root}/src/old.ts`, destination: `${root}/src/new.ts` });
  const { outcome, decisionId } = await move();
  expect([outcome, existsSync(`${root}/src/new.ts`)]).toEqual(["ESCALATE", false]);
  await review(gate, decisionId);
  await move();
  expect(read("src/new.ts")).toBe("old()");
});

test("of 30 writes sent at once 20 pass, and the next must wait an hour", async () => {
  const { call, agent } = await connect();
  const write = (name) => ({ path: `${root}/src/burst-${name}.ts`, content: "" });
  const results = await Promise.all(Array.from({ length: 30 }, (_, name) => call("write_file", write(name))));
  expect(results.filter(({ outcome }) => outcome === "DENY")).toHaveLength(10);
  expect(readdirSync(`${root}/src`).filter((name) => name.startsWith("burst-"))).toHaveLength(20);
  expect((await call("create_directory", { path: `${root}/src/more` })).outcome).toBe("DENY");
  expect((await call("read_text_file", { path: `${root}/package.json` })).outcome).toBe("ran");

  // The proxy's clock cannot be moved, so from here the gate is asked directly.
  const ask = async () =>
    (await gate.relyingParty.decide({ agent, operation: "write_file", params: write(0) })).outcome;
  gate.advance(0.9 * HOUR);
  expect(await ask()).toBe("DENY");
  gate.advance(0.1 * HOUR);
  expect(await ask()).toBe("ALLOW");
});
