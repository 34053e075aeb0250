import { open, rm } from "node:fs/promises";
import type { Command } from "commander";
import { AgentClient } from "../../client/agent.js";
import { UsageError } from "../output.js";
import { connectOptions, type RemoteOptions } from "../remote.js";
import type { ExamHeader } from "./exam-file.js";

/** An exam file remembers its gate, so that only the first command has to name it. */
export async function connectAgent(command: Command, exam?: ExamHeader): Promise<AgentClient> {
  const options = command.opts<RemoteOptions>();
  const url = exam && command.getOptionValueSource("url") === "default" ? exam.url : options.url;
  return new AgentClient(await connectOptions({ ...options, url, gate: options.gate ?? exam?.gate }));
}

/** Creates the output file before asking the gate, so that a result which is given only once is not lost. */
export async function intoNewFile<Result>(
  file: string,
  obtain: () => Promise<{ text: string; result: Result }>,
): Promise<Result> {
  const handle = await open(file, "wx").catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EEXIST" ? new UsageError(`${file} exists; move it, or name another with --out`) : error;
  });
  try {
    const { text, result } = await obtain();
    await handle.writeFile(text);
    return result;
  } catch (error) {
    await rm(file);
    throw error;
  } finally {
    await handle.close();
  }
}
