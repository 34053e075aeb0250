import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { loadPolicy } from "../../policy/load.js";
import { adviceOf, InvalidFile } from "../../policy/problems.js";
import { policyJsonSchema } from "../../policy/schema.js";
import { type JsonOption, print, UsageError } from "../output.js";
import { actionsOf } from "./mcp-actions.js";
import { listTools, McpServerError } from "./mcp-server.js";
import { MCP_STARTER_PROSE, MCP_STARTER_TESTS, mcpStarterPolicy } from "./mcp-starter.js";
import { STARTER_PROSE, STARTER_TESTS, starterPolicy } from "./starter.js";

export interface FromMcpOptions extends JsonOption {
  prefix?: string;
  /** In milliseconds. */
  timeout: number;
}

export async function create(folder: string, options: JsonOption): Promise<void> {
  const id = idFrom(basename(resolve(folder)));
  const files = await writeStarter(folder, starterPolicy(id), STARTER_PROSE, STARTER_TESTS);
  print(options, { id, files }, () => nextSteps(files));
}

/** With no folder, the server's name gives one. */
export async function createFromMcp(
  folder: string | undefined,
  command: string[],
  options: FromMcpOptions,
): Promise<void> {
  if (/[\s*]/.test(options.prefix ?? "")) throw new UsageError('--prefix must have no spaces and no "*"');
  const { name, tools } = await listTools(command, options.timeout);
  const { actions, leftOut } = actionsOf(tools, options.prefix ?? "");
  if (actions.length === 0)
    throw new McpServerError(`Nothing was written: a policy cannot declare ${leftOut[0]}, nor any other.`);
  const id = idFrom(folder === undefined ? name : basename(resolve(folder)));
  const policy = mcpStarterPolicy(id, actions, leftOut);
  await refuseUnlessValid(policy);
  const files = await writeStarter(folder ?? id, policy, MCP_STARTER_PROSE, MCP_STARTER_TESTS);

  const operations = actions.map(({ operation }) => operation);
  const omissions = [
    ...leftOut,
    ...actions.flatMap((action) => action.leftOut.map((what) => `${action.operation}: ${what}`)),
  ];
  print(options, { id, files, operations, leftOut: omissions }, () => [
    `Declared ${actions.length} of ${tools.length} tools. The policy has no rules yet.`,
    ...(omissions.length > 0 ? ['Search it for "Left out" to see what it could not hold.'] : []),
    ...nextSteps(files),
  ]);
}

async function writeStarter(folder: string, policy: string, prose: string, tests: string): Promise<string[]> {
  const contents = new Map([
    [join(folder, "policy.yaml"), policy],
    [join(folder, "policy.md"), prose],
    [join(folder, "policy.schema.json"), `${JSON.stringify(policyJsonSchema(), null, 2)}\n`],
    [join(folder, "tests.yaml"), tests],
  ]);
  const files = [...contents.keys()];
  const taken = files.find((file) => existsSync(file));
  if (taken) throw new UsageError(`${taken} already exists. Nothing was written; name another folder.`);

  await mkdir(folder, { recursive: true });
  for (const [file, content] of contents) await writeFile(file, content, { flag: "wx" });
  return files;
}

/** One invalid policy in a home stops its gate from starting, so the starter is first loaded somewhere else. */
async function refuseUnlessValid(policy: string): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "admission-gate-"));
  try {
    await writeStarter(folder, policy, MCP_STARTER_PROSE, MCP_STARTER_TESTS);
    await loadPolicy(join(folder, "policy.yaml"));
  } catch (cause) {
    if (!(cause instanceof InvalidFile)) throw cause;
    const why = cause.problems.slice(0, 1).map(adviceOf);
    throw new McpServerError(`Nothing was written: the server's tools do not fit in a policy: ${why}.`, { cause });
  } finally {
    await rm(folder, { recursive: true });
  }
}

function nextSteps(files: string[]): string[] {
  const check = `admission-gate policy check ${files[0]}`;
  return [...files.map((file) => `Wrote ${file}`), "", `Edit the first two, then run: ${check}`];
}

function idFrom(name: string): string {
  const words = name.toLowerCase().match(/[a-z0-9]+/g);
  return words?.join("-").slice(0, 64) ?? "my-policy";
}
