import type { Command } from "commander";
import { decisionCommand } from "../supervision/decide-application.js";

export function register(program: Command): void {
  decisionCommand(program, "approve")
    .option(
      "--accept <items>",
      "the referred answers that you have read and find right, by id, with commas; may be repeated",
      (list, lists: string[] = []) => [...lists, list],
    )
    .option("--dry-run", "print the terms that you would sign, and their digest, and sign nothing")
    .option("--terms <digest>", "from --dry-run; nothing is signed if the gate now shows other terms")
    .description("Signs an approval, after which the agent can collect its credential. Read it first with show.");
}
