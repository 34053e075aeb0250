import type { Command } from "commander";
import { applicationCommand } from "../candidate/open-application.js";

export function register(program: Command): void {
  applicationCommand(program, "apply").description(
    "Opens an application, and writes its exam to a file to fill in. It closes your last one.",
  );
}
