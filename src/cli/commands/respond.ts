import type { Command } from "commander";
import { scoreText } from "../../views/wording.js";
import { connectAgent } from "../candidate/connect.js";
import { EXAM_FILE, readAnsweredExam } from "../candidate/exam-file.js";
import { bad, good, print } from "../output.js";
import { AGENT_KEY, type RemoteOptions, remote } from "../remote.js";

export function register(program: Command): void {
  const command = program
    .command("respond")
    .description("Sends your answers. One response is scored for each application. Exits 1 unless it passes.")
    .argument("[file]", "the file that apply wrote, filled in", EXAM_FILE);

  remote(command, AGENT_KEY).action(async (file: string, options: RemoteOptions) => {
    const exam = await readAnsweredExam(file);
    const result = await (await connectAgent(command, exam)).respond(exam.applicationId, exam.answers);
    const { passed } = result.understandingGate;
    print(options, result, () => [
      [
        passed ? good("Passed") : bad("Failed"),
        `, with ${scoreText(result.score ?? 0)} against a threshold of ${result.threshold}.`,
      ],
      passed
        ? `A supervisor must now approve ${exam.applicationId}. Then: admission-gate collect ${file}`
        : "Read the policy again, and apply anew.",
    ]);
    if (!passed) process.exitCode = 1;
  });
}
