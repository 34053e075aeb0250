import type { Command } from "commander";
import { suspensionCommand } from "../supervision/suspension.js";

export function register(program: Command): void {
  suspensionCommand(program, "resume").description(
    "Lifts a suspension, with no new exam. An agent's suspension and its policy's are lifted separately.",
  );
}
