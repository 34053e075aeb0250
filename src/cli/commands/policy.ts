import { type Command, InvalidArgumentError, Option } from "commander";
import { SECOND } from "../../crypto/time.js";
import { durationArgument } from "../duration.js";
import { homeOption, jsonOption } from "../options.js";
import type { JsonOption } from "../output.js";
import type { CheckOptions } from "../policy/check.js";
import type { DiffOptions } from "../policy/diff.js";
import type { FromMcpOptions } from "../policy/new.js";
import type { PreviewOptions } from "../policy/preview.js";

interface NewOptions extends FromMcpOptions {
  fromMcp?: boolean;
}

export function register(program: Command): void {
  const policy = program.command("policy").description("write, check, test and preview a policy");

  policy
    .command("new")
    .summary("write a starter policy")
    .description(
      "Writes a commented policy.yaml, its prose, test cases and a JSON Schema for editors. Overwrites nothing. " +
        "With --from-mcp it starts a stdio MCP server, declares its tools as actions, and stops it. No tool is called.",
    )
    .usage("[options] <folder>\n       admission-gate policy new [options] [folder] --from-mcp -- <command> [args...]")
    .argument("[folder]", "where to write them, such as policies/support; it also gives the policy its id")
    .argument("[command...]", "the MCP server and its arguments; with no folder, its name gives one")
    .option("--from-mcp", "take the actions from the server's tools")
    .option("--prefix <text>", "goes before a tool's name to give the operation, as in the proxy")
    .addOption(
      new Option("--timeout <duration>", "how long the server may take to list its tools")
        .argParser(durationArgument)
        .default(30 * SECOND, "30s"),
    )
    .option("--json", "print JSON")
    .action((_folder, _command, options: NewOptions, command: Command) => startPolicy(options, command));

  policy
    .command("check")
    .summary("find mistakes in a policy")
    .description("Finds mistakes in a policy. Exits 0 if it is sound, warnings or not, and 1 if it has errors.")
    .argument("<policy.yaml>", "the policy file")
    .option("--home <dir>", "the gate whose gate.yaml says whether a judge is set")
    .option("--judge", "suppose that a judge is set")
    .option("--json", "print JSON")
    .action(async (file: string, options: CheckOptions) => (await import("../policy/check.js")).check(file, options));

  policy
    .command("test")
    .summary("run a policy's test cases")
    .description("Decides each case by the policy's rules. Exits 0 if all come out as expected, and 1 if not.")
    .argument("<policy.yaml>", "the policy file")
    .argument("[cases.yaml]", "the list of cases; default: tests.yaml beside the policy")
    .addOption(jsonOption())
    .action(async (file: string, cases: string | undefined, options: JsonOption) =>
      (await import("../policy/test.js")).test(file, cases, options),
    );

  policy
    .command("diff")
    .summary("show what a changed policy would do to past actions")
    .description(
      "Decides the ledger's past actions again under this file, from their recorded inputs, and lists what would " +
        "change. It writes nothing and asks no authority, and the gate may be running.",
    )
    .argument("<policy.yaml>", "the changed policy file")
    .addOption(homeOption())
    .option("--since <duration>", "how far back to go, such as 7d; default: the whole ledger", durationArgument)
    .option("--show <n>", "how many actions to list for each kind of change", countArgument, 5)
    .addOption(jsonOption())
    .action(async (file: string, options: DiffOptions) => (await import("../policy/diff.js")).diff(file, options));

  policy
    .command("preview")
    .summary("show sample exams with their right answers")
    .description("Shows sample exams with their right answers. No gate's salt is used, so no real draw is revealed.")
    .argument("<policy.yaml>", "the policy file")
    .option("--count <n>", "how many exams", "1")
    .option("--seed <text>", "show the same exams every time")
    .option("--json", "print JSON")
    .action(async (file: string, options: PreviewOptions) =>
      (await import("../policy/preview.js")).preview(file, options),
    );
}

async function startPolicy(options: NewOptions, command: Command): Promise<void> {
  const { create, createFromMcp } = await import("../policy/new.js");
  const { args } = command;
  if (!options.fromMcp) {
    if (args[0] === undefined) command.error("error: missing required argument 'folder'");
    if (args.length > 1 || options.prefix) command.error("error: name one folder, or use --from-mcp");
    return create(args[0], options);
  }
  // Commander drops the "--", and only that tells a folder from the server's command.
  const typed = command.parent?.args ?? [];
  const server = typed.includes("--") ? typed.slice(typed.indexOf("--") + 1) : [];
  const [folder, ...others] = args.slice(0, args.length - server.length);
  if (!server[0] || others.length > 0) {
    command.error(`error: put the server's command after "--", as in: policy new --from-mcp -- node server.js`);
  }
  return createFromMcp(folder, server, options);
}

function countArgument(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It must be a whole number.");
}
