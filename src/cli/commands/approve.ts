import type { Command } from "commander";
import { decisionCommand } from "../supervision/decide-application.js";

export function register(program: Command): void {
  decisionCommand(program, "approve").description(
    "Signs an approval, after which the agent can collect its credential. Read it first with show.",
  );
}
