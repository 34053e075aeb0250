import type { Command } from "commander";
import type { JsonOption } from "../output.js";
import type { CheckOptions } from "../policy/check.js";
import type { PreviewOptions } from "../policy/preview.js";

export function register(program: Command): void {
  const policy = program.command("policy").description("write, check and preview a policy");

  policy
    .command("new")
    .summary("write a starter policy")
    .description("Writes a commented policy.yaml, its prose, and a JSON Schema for editors. Overwrites nothing.")
    .argument("<folder>", "where to write them, such as policies/support; it also gives the policy its id")
    .option("--json", "print JSON")
    .action(async (folder: string, options: JsonOption) => (await import("../policy/new.js")).create(folder, options));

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
