import type { Command } from "commander";
import { applicationCommand } from "../candidate/open-application.js";

export function register(program: Command): void {
  applicationCommand(program, "renew").description(
    "Applies again while you are admitted. Each credential in force earns one application that uses no daily attempt.",
  );
}
