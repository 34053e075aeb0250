import type { Command } from "commander";
import { decisionCommand } from "../supervision/decide-application.js";

export function register(program: Command): void {
  decisionCommand(program, "approve")
    .option(
      "--accept <items>",
      "the referred answers that you have read and find right, by id, with commas; may be repeated",
      (list, lists: string[] = []) => [...lists, list],
    )
    .option("--tier <number>", "the tier that you mean to grant; nothing is signed if it would be another")
    .description("Signs an approval, after which the agent can collect its credential. Read it first with show.");
}
