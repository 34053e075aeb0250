import type { Command } from "commander";
import { suspensionCommand } from "../supervision/suspension.js";

export function register(program: Command): void {
  suspensionCommand(program, "suspend").description(
    "Stops an agent and its delegates, or every agent under a policy, from the next decision on. Undo it with resume.",
  );
}
