import type { Command } from "commander";
import { decisionCommand } from "../supervision/decide-application.js";

export function register(program: Command): void {
  decisionCommand(program, "deny").description(
    "Signs a denial. It is final for this application; the agent may apply again.",
  );
}
